import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { type AnyNode, type Program, parse } from "acorn";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import type { Transformed } from "./transform.ts";

const MAX_PER_FILE = 50;

export type Place = Pick<Diagnostic, "line" | "column">;

/** What a rule says of one node of a compiled file. */
export interface Use {
  node: AnyNode;
  message: string;
}

/** A compiled file's syntax, and where each node is in the source. The type checker explains a file that has none. */
export function parseCompiled({ code, mappings = "" }: Transformed) {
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

/** Remembers what `read` gives for as long as a file's text stays the same. */
export function perFile<Result>(read: (file: Transformed) => Result[]): (file: Transformed) => Result[] {
  const known = new WeakMap<Transformed, Result[]>();
  return (file) => {
    try {
      const found = known.get(file) ?? read(file);
      known.set(file, found);
      return found;
    } catch (error) {
      // The type checker says that the file is nested too deeply.
      if (error instanceof RangeError) return [];
      throw error;
    }
  };
}

/** Makes a rule of `find`. A file whose code does not match `mentions` is not parsed. */
export const cachedScan = (find: (program: Program) => Use[], mentions = /./) =>
  perFile((file) => {
    const parsed = mentions.test(file.code) ? parseCompiled(file) : undefined;
    if (!parsed) return [];
    const uses = find(parsed.program).slice(0, MAX_PER_FILE);
    return uses.map(({ node, message }) => ({ ...parsed.placeOf(node), message }));
  });
