import { LRUCache } from "lru-cache";
import type * as ts from "typescript-isolate";
import { droppable, keepCache, type Lease, MIB, withMemoryInTurn } from "../lib/memory.ts";
import { Pace } from "../lib/pace.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { type Findings, findingsAfterEdit, sizeOf } from "./affected.ts";
import { Checker, convert } from "./checker.ts";
import { CHECKER_BYTES } from "./meter.ts";
import {
  APP,
  AppProgram,
  bytesOf,
  declaredBytesOf,
  isOwn,
  likelyBytesOf,
  NestedTooDeeply,
  type Parsed,
} from "./program.ts";
import { NESTED_TOO_DEEPLY, type TypeCheck, type TypeCheckInput, typesUnchecked } from "./type-check.ts";

const LIBRARY_BYTES = 18 * MIB;
const USUAL_CHECKER_BYTES = 4 * MIB;
/** A package's component has hundreds of props, so a checker may also have what the program's trees leave of this. */
const WITH_PACKAGES_BYTES = 40 * MIB;
/** What a cold check reserves for each byte of packages' trees, so that caches are dropped before its checker grows. */
const CHECKER_BYTES_PER_DECLARED = 4;

/** Parsed once, and shared by all programs. A check takes them, and its lease counts them meanwhile. */
let libraries: Parsed | undefined;
/** Each project's last program, without its checker. */
const programs = new LRUCache<string, ts.Program>({ max: 2 });
/** Far smaller than a program, and enough to check no more than an edit affects. */
const lastFindings = droppable(new LRUCache<string, Findings>({ maxSize: 2 * MIB, sizeCalculation: sizeOf }));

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

/** Is told what the checker holds. */
type Resize = (checkerBytes: number) => void;

function syntaxErrors(program: ts.Program): Diagnostic[] {
  return program
    .getSourceFiles()
    .filter((file) => isOwn(file) && /\.tsx?$/.test(file.fileName))
    .flatMap((file) => program.getSyntacticDiagnostics(file).flatMap((found) => convert(found)));
}

/** Any file may be affected when packages' declarations change. */
const findingsKeyOf = (key: string, { packages }: TypeCheckInput) => `${key} ${packages?.hash}`;

function likelyCheckerBytes(key: string, input: TypeCheckInput): number {
  const isWarm = programs.has(key) && lastFindings.has(findingsKeyOf(key, input));
  const declared = isWarm ? 0 : declaredBytesOf(input);
  return Math.max(USUAL_CHECKER_BYTES, Math.min(CHECKER_BYTES_PER_DECLARED * declared, WITH_PACKAGES_BYTES - declared));
}

async function typeErrors(key: string, input: TypeCheckInput, app: AppProgram, resize: Resize, pace: Pace) {
  const room = input.packages ? WITH_PACKAGES_BYTES - bytesOf(app.current) : 0;
  const checker = new Checker(app, pace, resize, Math.max(CHECKER_BYTES, room));
  const findingsKey = findingsKeyOf(key, input);
  const findings = await findingsAfterEdit(app.current, checker, lastFindings.get(findingsKey) ?? new Map());
  const left = () => [...findings.values()].filter(({ diagnostics }) => !diagnostics);
  for (const finding of left()) {
    if (checker.isSpent) break;
    if (!app.wholeFile(finding.name)) {
      checker.drop();
      await app.loadBatch(left().map(({ name }) => name));
    }
    const file = app.wholeFile(finding.name);
    if (file) finding.diagnostics = await checker.diagnosticsOf(file);
  }
  checker.drop();
  lastFindings.set(findingsKey, findings);

  const found = [...findings.values()].flatMap(({ diagnostics = [] }) => diagnostics);
  const [first, ...others] = left();
  if (!first) return found;
  const message = `The type checker's budget ran out before this file${others.length > 0 ? ` and ${others.length} more` : ""}`;
  return [...found, ...typesUnchecked(input, message, first.name.slice(APP.length))];
}

async function check(key: string, input: TypeCheckInput, app: AppProgram, resize: Resize, pace: Pace) {
  await app.load([]);
  const syntax = syntaxErrors(app.current);
  const broken = new Set(syntax.map(({ path }) => path));
  // As tsc does: while a file of the app has a syntax error, type errors would be noise.
  const isSound = [...broken].every((path) => input.outsideApp?.has(path));
  const types = isSound ? await typeErrors(key, input, app, resize, pace) : [];
  programBytes.set(app.current, bytesOf(app.current));
  programs.set(key, app.current);
  return [...syntax, ...types.filter(({ path }) => !broken.has(path))];
}

/** TypeScript 6, for one project at a time. `owner` names the project whose last check is reused. */
export const typeCheckFor =
  (owner: string, signal?: AbortSignal): TypeCheck =>
  (input) => {
    const key = JSON.stringify([owner, input.dialect, input.root]);
    const reserved = likelyCheckerBytes(key, input);
    const bytes = LIBRARY_BYTES + likelyBytesOf(input) + reserved;
    async function run(lease: Lease): Promise<Diagnostic[]> {
      const pace = new Pace(signal);
      const taken: Parsed = libraries ?? new Map();
      const app = new AppProgram(input, taken, programs.get(key), pace);
      libraries = undefined;
      programs.delete(key);
      lease.resize(bytes);
      const resize: Resize = (checkerBytes) =>
        lease.resize(LIBRARY_BYTES + bytesOf(app.current) + Math.max(checkerBytes, reserved));
      try {
        return await check(key, input, app, resize, pace);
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
