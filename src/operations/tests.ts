import { clip } from "../lib/words.ts";
import type { Caveat } from "../protocol/caveats.ts";
import type { TestResult, TestsResult } from "../protocol/operations.ts";
import { type BuildFailure, buildFailure } from "./build.ts";
import type { Candidate } from "./candidate.ts";
import { firstOf, indented } from "./format.ts";
import { sentLines } from "./outside.ts";
import { type Problem, problem } from "./problems.ts";
import { judged, type Report } from "./report.ts";
import { type RanTest, runTests, titleOf } from "./run-tests.ts";

const MARKS = { passed: "ok  ", failed: "FAIL", skipped: "skip" };

function skipCaveats(results: RanTest[]): Caveat[] {
  const skipped = results
    .filter(({ status }) => status === "skipped")
    .map((result) => titleOf(result) + (result.message ? ` (${result.message})` : ""));
  const warning = clip(`These tests were skipped, so they have not passed: ${firstOf(skipped, 3).join(", ")}`, 1000);
  const kind = results.some(({ doubt, lacksPackage, lacksFake }) => doubt || lacksPackage || lacksFake)
    ? "unchecked"
    : "skipped";
  return skipped.length > 0 ? [{ kind, warning }] : [];
}

/** A test is known by its name, since its message may hold an id or a time. */
function problemOf(result: TestResult): Problem {
  const text = `${titleOf(result)}\n${result.message}`;
  return result.name ? problem(text, titleOf(result)) : problem(text);
}

/** Runs the tests whose file or name holds `filter`. */
export async function tests(
  candidate: Candidate,
  filter = "",
): Promise<Report<TestsResult, "tests_failed" | "no_test_matches"> | BuildFailure> {
  const attempt = await candidate.load();
  const { loaded } = attempt;
  if (!loaded) return buildFailure(attempt, "The app does not build, so no test was run.");
  const wanted = (file: string, name: string) => titleOf({ file, name }).toLowerCase().includes(filter.toLowerCase());
  const ran = await (filter ? runTests(candidate, loaded, wanted) : candidate.allTests());
  const results = ran.map(
    ({
      reach: _reach,
      ranOutOfTime: _time,
      doubt: _doubt,
      lacksPackage: _lacks,
      lacksFake: _fake,
      ...result
    }): TestResult => result,
  );

  const count = (wanted: string) => results.filter(({ status }) => status === wanted).length;
  const totals = { passed: count("passed"), failed: count("failed"), skipped: count("skipped") };
  const lines = results.flatMap((result) => [
    `${MARKS[result.status]} ${titleOf(result)}`,
    ...[result.message ?? [], result.logs, sentLines(result.outsideCalls ?? [])].flat().map(indented),
  ]);
  const summary = Object.entries(totals)
    .map(([status, total]) => `${total} ${status}`)
    .join(", ");
  const none = filter
    ? `No test matches "${filter}".`
    : "There are no tests. Write them in *.test.ts or *.test.tsx files.";
  const text = results.length > 0 ? [...lines, summary].join("\n") : none;
  const told = { text, data: { ...totals, tests: results }, caveats: skipCaveats(ran) };
  if (results.length === 0 && filter) return judged(told, "no_test_matches", [problem(text)]);
  return judged(told, "tests_failed", results.filter(({ status }) => status === "failed").map(problemOf));
}
