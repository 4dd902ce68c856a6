import type { RealApp } from "../checks/browser/real-app.ts";
import type { TestedApp, TestOutcome } from "../checks/test-runner.ts";
import { readerOf } from "../compiler/compile.ts";
import { capsuleFiles, isTestFile } from "../compiler/layout.ts";
import { buildTestGraph } from "../compiler/test-graph.ts";
import { formatDiagnostic } from "../protocol/diagnostics.ts";
import type { TestResult } from "../protocol/operations.ts";
import { explain } from "../runtime/explain.ts";
import { undefinedNameIn } from "../sandbox/errors.ts";
import type { Candidate, Loaded } from "./candidate.ts";
import { firstOf, logLine } from "./format.ts";
import { withRealApp } from "./real-browser.ts";
import { refusalOf } from "./report.ts";

const NODE_GLOBALS = ["process", "require", "Buffer", "__dirname", "__filename", "Bun", "Deno"];

export interface RanTest extends TestResult {
  /** `code` is for one that called nothing through the test kit, in a file that imports the app's own code. */
  reach?: TestOutcome["reach"] | "code";
  ranOutOfTime?: boolean;
  /** Why only a real browser can judge it. */
  doubt?: string;
  /** It was skipped because a package could not be had, and it may well fail. */
  lacksPackage?: boolean;
  /** It was skipped because it called another host with no fake. */
  lacksFake?: boolean;
}

interface Selection {
  /** The name is empty where the question is of a whole file. */
  wanted(file: string, name: string): boolean;
  use: TestedApp["use"];
}

export const titleOf = ({ file, name }: Pick<TestResult, "file" | "name">): string => `${file}${name && ` > ${name}`}`;

export async function simulatedAppOf(
  candidate: Candidate,
  { code, manifest, capsule, newOutsideCalls }: Loaded,
): Promise<TestedApp["use"]> {
  const { withSimulatedApp } = await import("../checks/simulated-app.ts");
  const { address } = await candidate.profile();
  const { sql } = candidate.project;
  return (onLog, work) =>
    withSimulatedApp(
      { sql, code: { ...code, onLog }, manifest, client: capsule.client, address, outside: newOutsideCalls() },
      work,
    );
}

async function resultsOf(loaded: Loaded, file: string, { wanted, use }: Selection): Promise<RanTest[]> {
  const { source, capsule, code, manifest } = loaded;
  const whole = (status: TestResult["status"], message: string) => [{ file, name: "", status, message, logs: [] }];
  const { graph, contents, diagnostics, nodeImports, obstacle } = await buildTestGraph(
    source,
    capsule.root,
    file,
    capsule.server.dialect,
  );
  if (nodeImports.length > 0 && !wanted(file, "")) return [];
  if (diagnostics.length > 0) return whole("failed", diagnostics.map(formatDiagnostic).join("\n"));
  if (obstacle)
    return whole("skipped", obstacle.refusal).map((test) => ({
      ...test,
      lacksPackage: obstacle.cause === "unavailable",
    }));
  if (nodeImports.length > 0) return whole("skipped", `It needs Node, to import ${nodeImports.join(", ")}`);

  const { runTestFile } = await import("../checks/test-runner.ts");
  const outcomes = await runTestFile(
    { code, manifest, client: capsule.client, use },
    { graph, readContent: readerOf(contents) },
    (name) => wanted(file, name),
  );
  const importsApp = graph.modules.some(
    ({ name }) => /(?:^|\/)(?:server|client|shared)\//.test(name) && name !== graph.entry,
  );
  const results: RanTest[] = [];
  for (const { name, status, error, reason, logs, reach, doubt, sent, unfaked } of outcomes) {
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
      reach: reach ?? (importsApp ? "code" : undefined),
      ranOutOfTime: error?.fault === "timeout",
      doubt,
      outsideCalls: sent?.length ? sent : undefined,
      lacksFake: unfaked !== undefined,
    });
  }
  return results;
}

/** Runs tests again in the real browser. Where there is none that works, it gives nothing. */
async function secondOpinions(candidate: Candidate, loaded: Loaded, tests: RanTest[]): Promise<RanTest[]> {
  if (tests.length === 0 || !candidate.project.browser()) return [];
  const titles = new Set(tests.map(titleOf));
  const rerun = (app: RealApp) => runTestsIn(app, loaded, tests, (title) => titles.has(title));
  return withRealApp(candidate, loaded, rerun).catch((error: unknown) => {
    if (candidate.signal?.aborted || refusalOf(error).code !== "busy") throw error;
    return [];
  });
}

/** Runs those tests of these tests' files whose title is `wanted`, in the real browser. */
export async function runTestsIn(
  app: RealApp,
  loaded: Loaded,
  tests: RanTest[],
  wanted: (title: string) => boolean,
): Promise<RanTest[]> {
  const results = await runFiles(loaded, [...new Set(tests.map(({ file }) => file))], {
    wanted: (file, name) => wanted(titleOf({ file, name })),
    use(onLog, work) {
      app.onLog = onLog;
      return work(app);
    },
  });
  app.onLog = () => {};
  return results.map(({ doubt: _doubt, ...result }) => result);
}

async function runFiles(loaded: Loaded, files: string[], selection: Selection): Promise<RanTest[]> {
  const results: RanTest[] = [];
  for (const file of files) results.push(...(await resultsOf(loaded, file, selection)));
  return results;
}

/** Runs tests with simulated pages. One that the simulated page may have failed is judged by the real browser, or skipped. */
export async function runTests(candidate: Candidate, loaded: Loaded, wanted: Selection["wanted"]): Promise<RanTest[]> {
  const files = capsuleFiles(loaded.source, loaded.capsule.root).filter(isTestFile);
  const results = await runFiles(loaded, files, { wanted, use: await simulatedAppOf(candidate, loaded) });
  const judged = await secondOpinions(
    candidate,
    loaded,
    results.filter(({ doubt }) => doubt),
  );
  return results.map((result) => {
    if (!result.doubt) return result;
    // Tests may share a title, and then one that passes must not speak for another.
    const isNamesake = (other: RanTest) => titleOf(other) === titleOf(result);
    const verdict = judged.filter(isNamesake)[results.filter(isNamesake).indexOf(result)];
    const message = `${result.doubt}, so only a real browser can judge this. On the simulated page: ${result.message}`;
    return verdict && !verdict.ranOutOfTime ? verdict : { ...result, status: "skipped", message };
  });
}
