import { LRUCache } from "lru-cache";
import type * as ts from "typescript-isolate";
import { droppable, keepCache, type Lease, MIB, withMemoryInTurn } from "../lib/memory.ts";
import { Pace } from "../lib/pace.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { type Findings, findingsAfterEdit, sizeOf } from "./affected.ts";
import { Checker, convert, unchecked } from "./checker.ts";
import { isOwn, NestedTooDeeply, type Parsed, pathsOf, programOf } from "./program.ts";
import { NESTED_TOO_DEEPLY, type TypeCheck, type TypeCheckInput, typesUnchecked } from "./type-check.ts";

const LIBRARY_BYTES = 18 * MIB;
/** A file's tree, with its symbols. */
const BYTES_PER_NODE = 130;
const CHARACTERS_PER_NODE = 5;
const USUAL_CHECKER_BYTES = 4 * MIB;

/** Parsed once, and shared by all programs. A check takes them, and its lease counts them meanwhile. */
let libraries: Parsed | undefined;
/** Each project's last program, without its checker. */
const programs = new LRUCache<string, ts.Program>({ max: 2 });
/** Far smaller than a program, and enough to check no more than an edit affects. */
const lastFindings = droppable(new LRUCache<string, Findings>({ maxSize: 2 * MIB, sizeCalculation: sizeOf }));

const bytesOf = (program: ts.Program) =>
  program
    .getSourceFiles()
    .filter(isOwn)
    .reduce((sum, { nodeCount, text }) => sum + nodeCount * BYTES_PER_NODE + text.length, 0);

const programBytes = new WeakMap<ts.Program, number>();

keepCache({
  bytes: () => [...programs.values()].reduce((sum, program) => sum + (programBytes.get(program) ?? 0), 0),
  drop: () => programs.clear(),
});
keepCache({
  bytes: () => (libraries ? LIBRARY_BYTES : 0),
  drop() {
    libraries = undefined;
    programs.clear();
  },
});

async function typeErrors(files: ts.SourceFile[], checker: Checker, findings: Findings): Promise<Diagnostic[]> {
  const left: ts.SourceFile[] = [];
  for (const file of files) {
    const finding = findings.get(file.path);
    if (!finding || finding.diagnostics) continue;
    if (checker.isSpent) left.push(file);
    else finding.diagnostics = await checker.diagnosticsOf(file);
  }
  const found = files.flatMap(({ path }) => findings.get(path)?.diagnostics ?? []);
  const others = left.length > 1 ? ` and ${left.length - 1} more` : "";
  return left[0]
    ? [...found, unchecked(left[0], `The type checker's budget ran out before this file${others}`)]
    : found;
}

async function check(key: string, input: TypeCheckInput, program: ts.Program, lease: Lease, pace: Pace) {
  const bytes = bytesOf(program);
  const resize = (checkerBytes: number) =>
    lease.resize(LIBRARY_BYTES + bytes + Math.max(checkerBytes, USUAL_CHECKER_BYTES));
  resize(0);

  // As tsc does: while a file of the app has a syntax error, type errors would be noise.
  const own = program.getSourceFiles().filter(isOwn);
  const syntax = own
    .filter(({ fileName }) => /\.tsx?$/.test(fileName))
    .flatMap((file) => program.getSyntacticDiagnostics(file).flatMap((found) => convert(found)));
  const broken = new Set(syntax.map(({ path }) => path));
  let types: Diagnostic[] = [];
  if ([...broken].every((path) => input.outsideApp?.has(path))) {
    const checker = new Checker(program, pace, resize);
    const findings = await findingsAfterEdit(program, checker, lastFindings.get(key) ?? new Map());
    types = await typeErrors(own, checker, findings);
    checker.drop();
    lastFindings.set(key, findings);
  }
  programBytes.set(program, bytes);
  programs.set(key, program);
  return [...syntax, ...types.filter(({ path }) => !broken.has(path))];
}

/** TypeScript 6, for one project at a time. `owner` names the project whose last check is reused. */
export const typeCheckFor =
  (owner: string, signal?: AbortSignal): TypeCheck =>
  (input) => {
    const key = JSON.stringify([owner, input.dialect, input.root]);
    const characters = pathsOf(input).reduce((sum, path) => sum + (input.files.get(path)?.text.length ?? 0), 0);
    const bytes = LIBRARY_BYTES + (characters / CHARACTERS_PER_NODE) * BYTES_PER_NODE + USUAL_CHECKER_BYTES;
    async function run(lease: Lease): Promise<Diagnostic[]> {
      const pace = new Pace(signal);
      const taken: Parsed = libraries ?? new Map();
      libraries = undefined;
      const earlier = programs.get(key);
      programs.delete(key);
      lease.resize(bytes);
      try {
        return await check(key, input, await programOf(input, taken, earlier, pace), lease, pace);
      } catch (error) {
        if (error instanceof NestedTooDeeply) return typesUnchecked(input, NESTED_TOO_DEEPLY, error.path);
        if (error instanceof RangeError) return typesUnchecked(input, NESTED_TOO_DEEPLY);
        throw error;
      } finally {
        libraries = taken;
      }
    }
    return withMemoryInTurn("type check", bytes, run, signal);
  };
