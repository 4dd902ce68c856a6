import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { SERVER_MODULES } from "../generated/guest.ts";
import { MODULE_PREFIX, type ModuleGraph } from "../protocol/capsule.ts";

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

/** The package that a chunk is named after. */
export const packageOf = (module: string): string | undefined =>
  /^capsule\/(?:.*\/)?node_modules\/((?:@[^/]+\/)?[^/@]+)/.exec(module)?.[1];

/** The package in whose code a stack starts, before it reaches the project's files. */
export function packageIn(stack: string): string | undefined {
  const first = /(?:\(|at )(capsule\/.+?):\d+/.exec(stack)?.[1] ?? "";
  return packageOf(first);
}

export function withPackage(message: string, stack = ""): string {
  const name = packageIn(stack);
  return name ? `${message} (in the package ${name})` : message;
}

const formatPosition = ({ path, line, column }: Position): string => `${path}:${line}:${column}`;

/** A message, after the place in the project's files that a stack names, if it names one. */
export function withPlace(message: string, stack: string | undefined, graph: ModuleGraph): string {
  const position = stack && locate(stack, graph);
  return withPackage(position ? `${formatPosition(position)}: ${message}` : message, stack);
}
