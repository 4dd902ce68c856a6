import { findCapsuleRoot } from "../../compiler/layout.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { redact } from "../../lib/redact.ts";
import { clip } from "../../lib/words.ts";
import { Candidate } from "../../operations/candidate.ts";
import { firstOf } from "../../operations/format.ts";
import { sentNotes } from "../../operations/outside.ts";
import { privacyWarnings } from "../../operations/privacy.ts";
import { splitProblems, withoutPositions } from "../../operations/problems.ts";
import type { Project } from "../../operations/project.ts";
import { perform } from "../../operations/report.ts";
import { titleOf } from "../../operations/run-tests.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import type { CheckResult, Run } from "../../protocol/chat.ts";
import { storedValue } from "../../storage/values.ts";
import { changedPaths } from "../../workspace/diff.ts";
import type { Notice } from "../records/runs.ts";
import { newWarnings } from "./advice.ts";
import { askBrowser, digestOf, recallBrowser } from "./browser-gate.ts";
import { BROWSER_CHECK, type CheckProblem, runChecks } from "./run-checks.ts";
import { rememberTests, weakenedTests } from "./weakened-tests.ts";

const MAX_REPAIRS = 3;
/** In a digest's place, for the one round in which the model is told of warnings. */
const ADVICE = "advice";
const MAX_PROBLEMS_SENT = 20;
const MAX_PROBLEM_CHARACTERS = 1500;
const MAX_FEEDBACK_CHARACTERS = 8000;

/** The files that last passed, so that a run that changes nothing need not check them again. */
const lastVerified = storedValue<{ files: string } & Pick<Run, "evidence">>("last_verified_1");

export interface Verdict extends Pick<Run, "verified" | "error" | "checks" | "warnings" | "evidence"> {
  /** Present when the model should have another go. `digest` tells these failures from others. */
  repair?: { notice: Notice; digest: string };
}

type Listed = Pick<CheckProblem, "check" | "text">;

const from = (check: string, texts: string[] = []): Listed[] => texts.map((text) => ({ check, text }));

function listed(problems: Listed[]): string {
  const lines = problems
    .slice(0, MAX_PROBLEMS_SENT)
    .map(({ check, text }) => `[${check}] ${clip(text, MAX_PROBLEM_CHARACTERS)}`);
  const more = problems.length - lines.length;
  return redact(clip(lines.join("\n"), MAX_FEEDBACK_CHARACTERS)) + (more > 0 ? `\n… and ${more} more` : "");
}

function repairNotice(fresh: CheckProblem[], old: CheckProblem[], warnings: Listed[], round: number): Notice {
  const earlier = old.length > 0 ? `\n\nThese were there before your changes:\n${listed(old.slice(0, 5))}` : "";
  const lesser = warnings.length > 0 ? `\n\nThese fail nothing. Mend each that is a fault:\n${listed(warnings)}` : "";
  const detail = listed(fresh) + earlier + lesser;
  return {
    text: `The checks failed, so the agent is repairing the app (round ${round} of at most ${MAX_REPAIRS})`,
    detail,
    prompt: `The builder checked your changes, and they fail. Fix the causes; do not weaken or delete a test to pass.\n\n${detail}`,
  };
}

function adviceNotice(warnings: Listed[]): Notice {
  const detail = listed(warnings);
  return {
    text: "The checks pass, with warnings that the agent is looking at",
    detail,
    prompt: `Your changes pass the checks, with these warnings. Mend each that is a fault, then answer the person again.\n\n${detail}`,
  };
}

/** An old type error does not keep an app from working. An old failure of its tests, page or queries may. */
const showsItWorks = ({ name, caveat }: CheckResult) =>
  caveat !== "unchecked" && (caveat !== "inherited" || name === "lint");

async function isTested(candidate: Candidate): Promise<boolean> {
  // The gate has told of a refusal.
  const tests = await candidate.allTests().catch(() => []);
  return tests.some(({ status, reach }) => status !== "skipped" && reach !== undefined);
}

async function missingFakes(candidate: Candidate): Promise<string[]> {
  const tests = await candidate.allTests().catch(() => []);
  return tests.flatMap((test) => (test.lacksFake ? `${titleOf(test)}\n${test.message}` : []));
}

/** The real browser is asked only where it has a problem to excuse. */
async function problemsBefore(original: Candidate | undefined, now: CheckProblem[]): Promise<CheckProblem[]> {
  if (!original) return [];
  const recallOrAsk = async (candidate: Candidate) => (await recallBrowser(candidate)) ?? askBrowser(candidate);
  const browser = now.some(({ check }) => check === BROWSER_CHECK) ? recallOrAsk : undefined;
  return (await runChecks(original, { refreshPreview: false, browser })).problems;
}

/** Judges the files as a run has left them. `repairs` holds the digests of its earlier rounds. */
export async function verify(
  project: Project,
  before: SourceTree,
  repairs: string[],
  signal: AbortSignal,
): Promise<Verdict> {
  const candidate = await project.inTurn(() => Candidate.of(project, signal));
  const after = candidate.source;
  const unchanged = changedPaths(before, after).length === 0;
  const unchecked = { verified: false, checks: [], warnings: [] };
  // A repair that only undid the run's changes still needs a build, since Preview may show them.
  const last = await lastVerified.get(project.sql);
  if (last?.files === digestOf(after)) {
    if (unchanged && repairs.length === 0) return { ...unchecked, verified: true, evidence: last.evidence };
    // The same files can pass one day and fail the next, as when a browser has been installed since.
    await lastVerified.delete(project.sql);
  }
  const wasCapsule = findCapsuleRoot(before) !== undefined;
  if (!wasCapsule && findCapsuleRoot(after) === undefined) {
    return { ...unchecked, error: "This project is not a capsule, so its files were not checked." };
  }

  const options = { refreshPreview: true, browser: unchanged ? recallBrowser : askBrowser };
  const { results: checks, problems, caveats, browser: seen } = await runChecks(candidate, options);
  const builds = problems.every(({ check }) => check !== "build");
  const leaks = builds ? await project.inTurn(() => perform(project, signal, () => privacyWarnings(candidate))) : [];
  const weakened = await weakenedTests(project.sql, before, after, repairs);
  const evidence = builds
    ? { browser: seen?.browser ?? null, screenshots: seen?.screenshots ?? [], hasTests: await isTested(candidate) }
    : undefined;
  const original = wasCapsule ? candidate.withSource(before) : undefined;
  const habits = unchanged || !builds ? [] : await newWarnings(candidate, original);
  const notes = [...caveats.map(({ warning }) => warning), ...firstOf(habits, 5), ...(seen?.warnings ?? [])];
  const warnings = [...notes.map((note) => redact(note)), ...weakened, ...leaks];
  const advice = [
    ...from("lint", habits),
    ...from("tests", builds ? await missingFakes(candidate) : []),
    ...from(BROWSER_CHECK, seen?.doubts),
  ];
  signal.throwIfAborted();
  const noteSentCalls = () => warnings.push(...sentNotes(candidate.takeSentCalls()));
  if (problems.length === 0) {
    noteSentCalls();
    if (caveats.length === 0) await lastVerified.set(project.sql, { files: digestOf(after), evidence });
    // A caveat is not this run's error, so it starts no repair.
    const passing = { verified: checks.every(showsItWorks), checks, warnings, evidence };
    if (unchanged || advice.length === 0 || repairs.includes(ADVICE)) return passing;
    return { ...passing, repair: { notice: adviceNotice(advice), digest: ADVICE } };
  }

  const { fresh, old } = splitProblems(problems, unchanged ? problems : await problemsBefore(original, problems));
  noteSentCalls();
  const rounds = repairs.filter((digest) => digest !== ADVICE).length;
  const digest = sha256Hex(JSON.stringify(fresh.map(({ text }) => withoutPositions(text)).sort()));
  const names = checks.flatMap(({ name, ok }) => (ok ? [] : name)).join(", ");
  const failing = (why: string) => ({
    verified: false,
    checks,
    warnings,
    evidence,
    error: `Checks fail (${names})${why}.\n${listed([...fresh, ...old].slice(0, 3))}`,
  });
  if (fresh.length === 0) return failing(", as they did before this run");
  if (repairs.includes(digest)) return failing(", and a repair brought the same failures again");
  if (rounds >= MAX_REPAIRS) return failing(` after ${MAX_REPAIRS} rounds of repair`);
  await rememberTests(project.sql, after, [...repairs, digest]);
  const notice = repairNotice(fresh, old, [...advice, ...from(BROWSER_CHECK, seen?.warnings)], rounds + 1);
  return { ...failing(""), repair: { notice, digest } };
}
