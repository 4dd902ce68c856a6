import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { type AnyNode, type Program, parse } from "acorn";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import type { Transformed } from "./transform.ts";
import { overWholeFile } from "./whole-file.ts";

const MAX_PER_FILE = 50;

export type Place = Pick<Diagnostic, "line" | "column">;

/** What a rule says of one node of a compiled file. */
export interface Use {
  node: AnyNode;
  message: string;
}

/** A compiled file's syntax, and where each node is in the source. The type checker explains a file that has none. */
export function parseCompiled({ code, mappings = "" }: { code: string; mappings?: string }) {
  let program: Program;
  try {
    program = parse(code, { ecmaVersion: "latest", sourceType: "module", locations: true });
  } catch {
    return undefined;
  }
  const map = new TraceMap({ version: 3, sources: [""], names: [], mappings });
  function placeOf(node: AnyNode): Place {
    const compiled = node.loc?.start ?? { line: 1, column: 0 };
    const found = originalPositionFor(map, compiled);
    const { line, column } = found.line === null ? compiled : found;
    return { line, column: column + 1 };
  }
  return { program, placeOf };
}

/** Remembers what `read` gives for as long as a file's text stays the same. Code that does not match `mentions` is not read. */
export function perFile<Result>(read: (file: Transformed) => Result[], mentions = /./) {
  const known = new WeakMap<Transformed, Result[]>();
  return async (file: Transformed): Promise<Result[]> => {
    try {
      const found =
        known.get(file) ?? (mentions.test(file.code) ? await overWholeFile(file.code, () => read(file)) : []);
      known.set(file, found);
      return found;
    } catch (error) {
      // The type checker says that the file is nested too deeply.
      if (error instanceof RangeError) return [];
      throw error;
    }
  };
}

/** What `scan` finds in each file, one file after another. */
export async function inEachFile(
  compiled: Map<string, Transformed>,
  scan: (file: Transformed, path: string) => Promise<Omit<Diagnostic, "path">[]>,
): Promise<Diagnostic[]> {
  const found: Diagnostic[] = [];
  for (const [path, file] of compiled) for (const one of await scan(file, path)) found.push({ path, ...one });
  return found;
}

/** Makes a rule of `find`. */
export const cachedScan = (find: (program: Program) => Use[], mentions?: RegExp) =>
  perFile((file) => {
    const parsed = parseCompiled(file);
    if (!parsed) return [];
    const uses = find(parsed.program).slice(0, MAX_PER_FILE);
    return uses.map(({ node, message }) => ({ ...parsed.placeOf(node), message }));
  }, mentions);
