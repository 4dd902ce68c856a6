import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { SERVER_MODULES } from "../generated/guest.ts";
import { type Chunk, MODULE_PREFIX, type ModuleGraph } from "../protocol/capsule.ts";

/** A guest's module loader: the graph's own modules, then the SDK's. */
export function loaderOf(graph: ModuleGraph, sdk: Record<string, string> = {}): (name: string) => string | undefined {
  return (name) =>
    graph.modules.find((module) => module.name === name)?.code ??
    [sdk, SERVER_MODULES].find((modules) => Object.hasOwn(modules, name))?.[name];
}

export interface Position {
  path: string;
  line: number;
  column: number;
}

/** Where a QuickJS stack first passes through the project's own files, as they were written. */
export function locate(stack: string, graph: ModuleGraph): Position | undefined {
  for (const [, name, line, column = "1"] of stack.matchAll(/(?:\(|at )(capsule\/.+?):(\d+)(?::(\d+))?\)?$/gm)) {
    const module = graph.modules.find((candidate) => candidate.name === name);
    if (!module) continue;
    const position = { line: Number(line), column: Math.max(0, Number(column) - 1) };
    const map = new TraceMap({ version: 3, sources: [""], names: [], mappings: module.mappings ?? "" });
    const found = originalPositionFor(map, position);
    const original = found.line === null ? position : found;
    return { path: module.name.slice(MODULE_PREFIX.length), line: original.line, column: original.column + 1 };
  }
  return undefined;
}

const CHUNK_PREFIX = `${MODULE_PREFIX}node_modules/`;

/** The packages that the app imports, and that a chunk is named after or else is loaded for. There may be none. */
export function packagesOf(chunk: string, chunks: Chunk[] = []): string[] {
  const namedBy = (name: string) =>
    /^(?:@[^/]+\/)?[^/_][^/]*/.exec(name.slice(CHUNK_PREFIX.length, -".js".length)) ?? [];
  const own = namedBy(chunk);
  if (own.length > 0) return [...own];
  return [...new Set(chunks.flatMap(({ name, imports }) => (imports.includes(chunk) ? [...namedBy(name)] : [])))];
}

/** The same, for the chunk in which a stack starts, if it starts in one. */
export function packagesIn(stack: string | undefined, { chunks }: ModuleGraph): string[] | undefined {
  const first = /(?:\(|at )(capsule\/.+?):\d+/.exec(stack ?? "")?.[1];
  return first?.startsWith(CHUNK_PREFIX) ? packagesOf(first, chunks) : undefined;
}

export const namePackages = (names: string[]): string =>
  names.length > 0 && names.length <= 3 ? `the package ${names.join(" or ")}` : "a package";

export function withPackage(message: string, stack: string | undefined, graph: ModuleGraph): string {
  const names = packagesIn(stack, graph);
  return names ? `${message} (in ${namePackages(names)})` : message;
}

const formatPosition = ({ path, line, column }: Position): string => `${path}:${line}:${column}`;

/** A message, after the place in the project's files that a stack names, if it names one. */
export function withPlace(message: string, stack: string | undefined, graph: ModuleGraph): string {
  const position = stack && locate(stack, graph);
  return withPackage(position ? `${formatPosition(position)}: ${message}` : message, stack, graph);
}
