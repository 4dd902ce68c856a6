import { capsuleFiles, isTestFile } from "../compiler/layout.ts";
import { buildTestGraph } from "../compiler/test-graph.ts";
import { clip } from "../lib/words.ts";
import type { Caveat } from "../protocol/caveats.ts";
import { formatDiagnostic } from "../protocol/diagnostics.ts";
import type { TestResult, TestsResult } from "../protocol/operations.ts";
import { explain } from "../runtime/explain.ts";
import { undefinedNameIn } from "../sandbox/errors.ts";
import { type BuildFailure, buildFailure } from "./build.ts";
import type { Candidate, Loaded } from "./candidate.ts";
import { firstOf, indented, logLine } from "./format.ts";
import { type Problem, problem } from "./problems.ts";
import { judged, type Report } from "./report.ts";

const NODE_GLOBALS = ["process", "require", "Buffer", "__dirname", "__filename", "Bun", "Deno"];
const MARKS = { passed: "ok  ", failed: "FAIL", skipped: "skip" };

async function resultsOf(candidate: Candidate, loaded: Loaded, file: string, filter: string): Promise<TestResult[]> {
  const { source, capsule, code, manifest } = loaded;
  const whole = (status: TestResult["status"], message: string) => [{ file, name: "", status, message, logs: [] }];
  const matches = (text: string) => text.toLowerCase().includes(filter.toLowerCase());
  const { graph, diagnostics, nodeImports } = await buildTestGraph(source, capsule.root, file, capsule.server.dialect);
  if (nodeImports.length > 0 && !matches(file)) return [];
  if (diagnostics.length > 0) return whole("failed", diagnostics.map(formatDiagnostic).join("\n"));
  if (nodeImports.length > 0) return whole("skipped", `It needs Node, to import ${nodeImports.join(", ")}`);

  const { runTestFile } = await import("../checks/test-runner.ts");
  const { address } = await candidate.profile();
  const app = { sql: candidate.project.sql, code, manifest, client: capsule.client, address };
  const results: TestResult[] = [];
  for (const { name, status, error, reason, logs } of await runTestFile(app, graph, (name) =>
    matches(`${file} > ${name}`),
  )) {
    const [cause] = error ? await explain(error, graph, source) : [];
    if (cause && name === "" && NODE_GLOBALS.includes(undefinedNameIn(error) ?? ""))
      return whole("skipped", `It needs Node: ${cause.message}`);
    // A handler that fails is often what a test is about.
    const shown = logs.filter(({ failure }) => !failure || error);
    results.push({
      file,
      name,
      status,
      message: cause ? formatDiagnostic(cause) : reason,
      logs: firstOf(shown.map(logLine), 20),
    });
  }
  return results;
}

const titleOf = ({ file, name }: TestResult) => `${file}${name && ` > ${name}`}`;

function skipCaveats(results: TestResult[]): Caveat[] {
  const skipped = results
    .filter(({ status }) => status === "skipped")
    .map((result) => titleOf(result) + (result.message ? ` (${result.message})` : ""));
  const warning = clip(`These tests were skipped, so they have not passed: ${firstOf(skipped, 3).join(", ")}`, 1000);
  return skipped.length > 0 ? [{ kind: "skipped", warning }] : [];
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
  const results: TestResult[] = [];
  for (const file of capsuleFiles(loaded.source, loaded.capsule.root).filter(isTestFile))
    results.push(...(await resultsOf(candidate, loaded, file, filter)));

  const count = (wanted: string) => results.filter(({ status }) => status === wanted).length;
  const totals = { passed: count("passed"), failed: count("failed"), skipped: count("skipped") };
  const lines = results.flatMap((result) => [
    `${MARKS[result.status]} ${titleOf(result)}`,
    ...[result.message ?? [], result.logs].flat().map(indented),
  ]);
  const summary = Object.entries(totals)
    .map(([status, total]) => `${total} ${status}`)
    .join(", ");
  const none = filter
    ? `No test matches "${filter}".`
    : "There are no tests. Write them in *.test.ts or *.test.tsx files.";
  const text = results.length > 0 ? [...lines, summary].join("\n") : none;
  const told = { text, data: { ...totals, tests: results }, caveats: skipCaveats(results) };
  if (results.length === 0 && filter) return judged(told, "no_test_matches", [problem(text)]);
  return judged(told, "tests_failed", results.filter(({ status }) => status === "failed").map(problemOf));
}
