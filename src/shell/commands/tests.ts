import { capsuleFiles, isTestFile } from "../../compiler/layout.ts";
import { buildTestGraph } from "../../compiler/test-graph.ts";
import { clip } from "../../lib/words.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import type { Caveat } from "../../protocol/caveats.ts";
import { formatDiagnostic } from "../../protocol/diagnostics.ts";
import { explain } from "../../runtime/explain.ts";
import { projectCommand, type Report } from "../command.ts";
import { firstOf, indented, logLine } from "../format.ts";
import type { Project } from "../project.ts";
import { type Loaded, loadCapsule } from "../verify-build.ts";
import { reportBuild } from "./build.ts";

interface TestResult {
  file: string;
  /** Empty when the result is the whole file's. */
  name: string;
  status: "passed" | "failed" | "skipped";
  /** Why it failed or was skipped. */
  message?: string;
  logs: string[];
}

const NEEDS_NODE = /^ReferenceError: '(?:process|require|Buffer|__dirname|__filename|Bun|Deno)' is not defined/;
const MARKS = { passed: "ok  ", failed: "FAIL", skipped: "skip" };

async function resultsOf(project: Project, loaded: Loaded, file: string, filter: string): Promise<TestResult[]> {
  const { source, capsule, code, manifest } = loaded;
  const whole = (status: TestResult["status"], message: string) => [{ file, name: "", status, message, logs: [] }];
  const matches = (text: string) => text.toLowerCase().includes(filter.toLowerCase());
  const { graph, diagnostics, nodeImports } = await buildTestGraph(source, capsule.root, file, capsule.server.dialect);
  if (nodeImports.length > 0 && !matches(file)) return [];
  if (diagnostics.length > 0) return whole("failed", diagnostics.map(formatDiagnostic).join("\n"));
  if (nodeImports.length > 0) return whole("skipped", `It needs Node, to import ${nodeImports.join(", ")}`);

  const { runTestFile } = await import("../../checks/test-runner.ts");
  const { address } = await project.profile(source);
  const app = { sql: project.sql, code, manifest, client: capsule.client, address };
  const results: TestResult[] = [];
  for (const { name, status, error, reason, logs } of await runTestFile(app, graph, (name) =>
    matches(`${file} > ${name}`),
  )) {
    const [cause] = error ? await explain(error, graph, source) : [];
    if (cause && name === "" && NEEDS_NODE.test(cause.message))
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

export async function tests(
  project: Project,
  source: SourceTree,
  filter: string,
  signal?: AbortSignal,
): Promise<Report> {
  const attempt = await loadCapsule(project, source, signal);
  const { loaded } = attempt;
  if (!loaded) return reportBuild(attempt, "The app does not build, so no test was run.");
  const results: TestResult[] = [];
  for (const file of capsuleFiles(source, loaded.capsule.root).filter(isTestFile))
    results.push(...(await resultsOf(project, loaded, file, filter)));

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
  const ok = totals.failed === 0 && (results.length > 0 || filter === "");
  const text = results.length > 0 ? [...lines, summary].join("\n") : none;
  return { ok, text, data: { ...totals, tests: results }, caveats: skipCaveats(results) };
}

export const testsCommand = projectCommand({
  name: "tests",
  usage: "[filter]",
  help: "Runs *.test.ts and *.test.tsx, each test on an empty scratch database.\nWith a filter, it runs the tests whose file or name holds that text.",
  flags: {},
  maxArguments: 1,
  run: async ({ project, args, signal }) => tests(project, await project.source(), args._[0] ?? "", signal),
});
