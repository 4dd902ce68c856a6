// What was already wrong in the files that a project was created with, as by an import, is only a warning.

import { LRUCache } from "lru-cache";
import { compileCapsule } from "../compiler/compile.ts";
import { findCapsuleRoot } from "../compiler/layout.ts";
import { droppable } from "../lib/memory.ts";
import { clip, counted } from "../lib/words.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import type { Caveat } from "../protocol/caveats.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { changedPaths } from "../workspace/diff.ts";
import { firstSource } from "../workspace/versions.ts";
import type { Candidate } from "./candidate.ts";
import { splitOffOld, splitProblems } from "./problems.ts";
import type { Passed, Report } from "./report.ts";

const MAX_EXAMPLE_CHARACTERS = 300;

/** As JSON, what each check found in a project's first files, which never change. */
const firstResults = droppable(
  new LRUCache<string, string>({ maxSize: 2_000_000, sizeCalculation: ({ length }) => length }),
);

/** What `find` gives for the project's first files. It has given `now` for the candidate. */
async function foundAtFirst<Item>(
  candidate: Candidate,
  check: string,
  now: Item[],
  find: (first: Candidate) => Promise<Item[]>,
): Promise<Item[]> {
  const { project, source } = candidate;
  const first = await firstSource(project.sql);
  if (changedPaths(first, source).length === 0) return now;
  if (findCapsuleRoot(first) === undefined) return [];
  const original = candidate.withSource(first);
  const key = JSON.stringify([project.id, check, await original.profile()]);
  const json = firstResults.get(key) ?? JSON.stringify(await find(original));
  firstResults.set(key, json);
  return JSON.parse(json);
}

export function inheritedCaveat(what: string, problems: string[], effect = "which will not stop a deploy"): Caveat {
  const example = clip((problems[0] ?? "").replace(/\s+/g, " "), MAX_EXAMPLE_CHARACTERS);
  const more = problems.length > 1 ? `, and ${problems.length - 1} more` : "";
  return {
    kind: "inherited",
    warning: `The project came with ${counted(problems.length, "problem")} in ${what}, ${effect}: ${example}${more}`,
  };
}

const problemsIn = (report: Report) => (report.ok ? [] : report.problems);

/** The same check, but it fails only for what the project's first files did not fail with too. */
export const excusingInherited =
  <Found extends Report>(what: string, check: (candidate: Candidate) => Promise<Found>, effect?: string) =>
  async (candidate: Candidate): Promise<Found | Passed<Found["data"]>> => {
    const found = await check(candidate);
    const report: Report<Found["data"]> = found;
    if (report.ok) return found;
    const { text, data, problems, caveats = [] } = report;
    const earlier = await foundAtFirst(candidate, what, problems, async (first) => problemsIn(await check(first)));
    const { fresh, old } = splitProblems(problems, earlier);
    if (fresh.length > 0) return found;
    const excused = old.map((problem) => problem.text);
    return { ok: true, text, data, caveats: [...caveats, inheritedCaveat(what, excused, effect)] };
  };

/** An error with the code of its own line and of those beside it, apart from formatting. */
type Placed = Diagnostic & Record<"above" | "own" | "below", string>;

/** Lakebed's rules are left out, since Lakebed refuses an old breach too. */
async function placedErrors(source: SourceTree, diagnostics: Diagnostic[]): Promise<Placed[]> {
  const errors = diagnostics.filter(({ severity, code }) => severity === "error" && code !== "deploy");
  const placed: Placed[] = [];
  for (const [path, inFile] of Map.groupBy(errors, ({ path }) => path)) {
    const lines = source.files.has(path) ? new TextDecoder().decode(await source.read(path)).split("\n") : [];
    const at = (line: number) => clip(lines[line - 1]?.replace(/[\s"';]/g, "") ?? "", MAX_EXAMPLE_CHARACTERS);
    for (const error of inFile)
      placed.push({ ...error, above: at(error.line - 1), own: at(error.line), below: at(error.line + 1) });
  }
  return placed;
}

/** An old error is still itself in a renamed file, with other types in its message, or on a line that was edited. */
const SAME_ERROR = (
  [
    ["path", "message", "own", "above"],
    ["path", "message", "own"],
    ["message", "own"],
    ["path", "own"],
    ["path", "message", "above", "below"],
  ] as const
).map((parts) => (error: Placed) => JSON.stringify([error.code, ...parts.map((part) => error[part])]));

/** Makes warnings of the errors that the project came with. `lint` gives the diagnostics of its first files. */
export async function demoteInherited(
  candidate: Candidate,
  diagnostics: Diagnostic[],
  lint: (first: Candidate) => Promise<Diagnostic[]>,
): Promise<{ rest: Diagnostic[]; inherited: Diagnostic[] }> {
  const { source } = candidate;
  const errors = await placedErrors(source, diagnostics);
  const find = async (first: Candidate) => placedErrors(first.source, await lint(first));
  const earlier = errors.length > 0 ? await foundAtFirst(candidate, "lint", errors, find) : [];
  const { old } = splitOffOld(errors, earlier, SAME_ERROR);
  // What keeps the app from building is never just a warning.
  const unbuilt =
    old.length > 0 ? (await compileCapsule(source, await candidate.profile())).diagnostics.map(({ path }) => path) : [];
  const keyOf = ({ path, line, column, message }: Diagnostic) => `${path}:${line}:${column} ${message}`;
  const excused = new Set(old.filter(({ path }) => !unbuilt.includes(path)).map(keyOf));
  return {
    rest: diagnostics.filter((found) => !excused.has(keyOf(found))),
    inherited: diagnostics
      .filter((found) => excused.has(keyOf(found)))
      .map((found) => ({ ...found, severity: "warning" })),
  };
}
