import { findCapsuleRoot } from "../../compiler/layout.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { redact } from "../../lib/redact.ts";
import { clip } from "../../lib/words.ts";
import { Candidate } from "../../operations/candidate.ts";
import { privacyWarnings } from "../../operations/privacy.ts";
import { splitProblems, withoutPositions } from "../../operations/problems.ts";
import type { Project } from "../../operations/project.ts";
import { perform } from "../../operations/report.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import type { CheckResult, Run } from "../../protocol/chat.ts";
import { storedValue } from "../../storage/values.ts";
import { changedPaths } from "../../workspace/diff.ts";
import type { Notice } from "../records/runs.ts";
import { type CheckProblem, runChecks } from "./run-checks.ts";
import { rememberTests, weakenedTests } from "./weakened-tests.ts";

const MAX_REPAIRS = 3;
const MAX_PROBLEMS_SENT = 20;
const MAX_PROBLEM_CHARACTERS = 1500;
const MAX_FEEDBACK_CHARACTERS = 8000;

/** The files that last passed, so that a run that changes nothing need not check them again. */
const lastVerified = storedValue<string>("last_verified_files");

const digestOf = ({ files }: SourceTree) => sha256Hex(JSON.stringify([...files]));

export interface Verdict extends Pick<Run, "verified" | "error" | "checks" | "warnings"> {
  /** Present when the model should have another go. `digest` tells these failures from others. */
  repair?: { notice: Notice; digest: string };
}

function listed(problems: CheckProblem[]): string {
  const lines = problems
    .slice(0, MAX_PROBLEMS_SENT)
    .map(({ check, text }) => `[${check}] ${clip(text, MAX_PROBLEM_CHARACTERS)}`);
  const more = problems.length - lines.length;
  return redact(clip(lines.join("\n"), MAX_FEEDBACK_CHARACTERS)) + (more > 0 ? `\n… and ${more} more` : "");
}

function repairNotice(fresh: CheckProblem[], old: CheckProblem[], round: number): Notice {
  const earlier = old.length > 0 ? `\n\nThese were there before your changes:\n${listed(old.slice(0, 5))}` : "";
  const detail = listed(fresh) + earlier;
  return {
    text: `The checks failed, so the agent is repairing the app (round ${round} of at most ${MAX_REPAIRS})`,
    detail,
    prompt: `The builder checked your changes, and they fail. Fix the causes; do not weaken or delete a test to pass.\n\n${detail}`,
  };
}

/** An old type error does not keep an app from working. An old failure of its tests, page or queries may. */
const showsItWorks = ({ name, caveat }: CheckResult) =>
  caveat !== "unchecked" && (caveat !== "inherited" || name === "lint");

/** Judges the files as a run has left them. `repairs` holds the digests of its earlier rounds. */
export async function verify(
  project: Project,
  before: SourceTree,
  repairs: string[],
  signal: AbortSignal,
): Promise<Verdict> {
  const after = await project.source();
  const unchanged = changedPaths(before, after).length === 0;
  const unchecked = { verified: false, checks: [], warnings: [] };
  // A repair that only undid the run's changes still needs a build, since Preview may show them.
  if (unchanged && repairs.length === 0 && (await lastVerified.get(project.sql)) === digestOf(after)) {
    return { ...unchecked, verified: true };
  }
  const wasCapsule = findCapsuleRoot(before) !== undefined;
  if (!wasCapsule && findCapsuleRoot(after) === undefined) {
    return { ...unchecked, error: "This project is not a capsule, so its files were not checked." };
  }

  const candidate = new Candidate(project, after, signal);
  const { results: checks, problems, caveats } = await runChecks(candidate, { refreshPreview: true });
  const builds = problems.every(({ check }) => check !== "build");
  const leaks = builds ? await project.inTurn(() => perform(project, signal, () => privacyWarnings(candidate))) : [];
  const weakened = await weakenedTests(project.sql, before, after, repairs);
  const warnings = [...caveats.map(({ warning }) => redact(warning)), ...weakened, ...leaks];
  signal.throwIfAborted();
  if (problems.length === 0) {
    if (caveats.length === 0) await lastVerified.set(project.sql, digestOf(after));
    // A caveat is not this run's error, so it starts no repair.
    return { verified: checks.every(showsItWorks), checks, warnings };
  }

  const earlier = async () => (await runChecks(candidate.withSource(before), { refreshPreview: false })).problems;
  const { fresh, old } = splitProblems(problems, unchanged ? problems : wasCapsule ? await earlier() : []);
  const digest = sha256Hex(JSON.stringify(fresh.map(({ text }) => withoutPositions(text)).sort()));
  const names = checks.flatMap(({ name, ok }) => (ok ? [] : name)).join(", ");
  const failing = (why: string) => ({
    verified: false,
    checks,
    warnings,
    error: `Checks fail (${names})${why}.\n${listed([...fresh, ...old].slice(0, 3))}`,
  });
  if (fresh.length === 0) return failing(", as they did before this run");
  if (repairs.includes(digest)) return failing(", and a repair brought the same failures again");
  if (repairs.length >= MAX_REPAIRS) return failing(` after ${MAX_REPAIRS} rounds of repair`);
  await rememberTests(project.sql, after, [...repairs, digest]);
  return { ...failing(""), repair: { notice: repairNotice(fresh, old, repairs.length + 1), digest } };
}
