import type { DryRun } from "../checks/dry-run.ts";
import { publish } from "../deploy/publish.ts";
import { clip } from "../lib/words.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { INTERNAL_FAILURE, messageOf } from "../protocol/errors.ts";
import type { Manifest } from "../protocol/manifest.ts";
import type { BuildResult } from "../protocol/operations.ts";
import { isExpected } from "../runtime/faults.ts";
import { isMigrationError } from "../runtime/migrator.ts";
import type { Attempt, Candidate, Loaded } from "./candidate.ts";
import { diagnosticLines, firstOf, logLine, section } from "./format.ts";
import { sentLines } from "./outside.ts";
import { problemsAmong } from "./problems.ts";
import { renderWarnings } from "./render-check.ts";
import type { Failed, Report } from "./report.ts";

function declared({ schema, queries, mutations, actions, endpoints, jobs, crons, channels }: Manifest) {
  return {
    tables: Object.keys(schema),
    queries: Object.keys(queries),
    mutations: Object.keys(mutations),
    actions: Object.keys(actions),
    endpoints: Object.values(endpoints).map(({ method, path }) => `${method} ${path}`),
    ...(jobs && { jobs: Object.keys(jobs) }),
    ...(crons && { crons: Object.keys(crons) }),
    ...(channels && { channels: Object.keys(channels) }),
  };
}

function outcomeOf(run: DryRun): string {
  if (run.status === "ok") return clip(JSON.stringify(run.value ?? null), 200);
  return run.status === "skipped" ? run.reason : messageOf(run.error);
}

function describe({ loaded, diagnostics, logs, queries, installed, sent = [] }: Attempt, lastLine: string) {
  const parts = loaded ? declared(loaded.manifest) : {};
  const smoke = queries.map((run) => ({ name: run.name, status: run.status, outcome: outcomeOf(run) }));
  const printed = logs.filter(({ failure }) => !failure);
  const lines = [
    ...installed,
    ...Object.entries<string[]>(parts).flatMap(([kind, names]) =>
      names.length > 0 ? `${kind}: ${names.join(", ")}` : [],
    ),
    ...section(
      "queries on scratch data",
      smoke.map(({ name, status, outcome }) => `${name}: ${status}, ${outcome}`),
    ),
    ...section("console", firstOf(printed.map(logLine), 50)),
    ...sentLines(sent),
    ...diagnosticLines(diagnostics),
    lastLine,
  ];
  return { text: lines.join("\n"), data: { ...parts, smoke, logs: printed, diagnostics, outsideCalls: sent } };
}

/** Every operation that needs a build fails in this way without one. */
export type BuildFailure = Failed<"build_failed", BuildResult>;

export type BuildReport = Report<BuildResult, "build_failed">;

export const buildFailure = (attempt: Attempt, lastLine: string): BuildFailure => ({
  ...describe(attempt, lastLine),
  ok: false,
  code: "build_failed",
  problems: problemsAmong(attempt.diagnostics),
});

/** As `build`, but Preview stays as it is. */
export async function checkBuild(candidate: Candidate): Promise<BuildReport> {
  const attempt = await candidate.dryRun();
  return attempt.diagnostics.length > 0 ? buildFailure(attempt, "") : { ...describe(attempt, ""), ok: true };
}

/** Gives the failure of a migration on Preview's rows, if there is one. */
async function showInPreview({ project }: Candidate, loaded: Loaded): Promise<Diagnostic[]> {
  try {
    await publish(project.objects.preview(), loaded, await project.grants());
    return [];
  } catch (error) {
    if (isMigrationError(error)) return [error.diagnostic];
    throw error;
  }
}

/** Compiles the files, gives them a dry run, and has Preview serve them. */
export async function build(candidate: Candidate): Promise<BuildReport> {
  const { project, source, signal } = candidate;
  try {
    const attempt = await candidate.dryRun();
    signal?.throwIfAborted();
    const { loaded } = attempt;
    const diagnostics =
      loaded && attempt.diagnostics.length === 0 ? await showInPreview(candidate, loaded) : attempt.diagnostics;
    if (!loaded || diagnostics.length > 0) {
      await project.recordBuild(source, { ok: false, error: diagnosticLines(diagnostics).join("\n") });
      return buildFailure({ ...attempt, diagnostics }, "The build failed. Preview is unchanged.");
    }
    await project.recordBuild(source, { ok: true, serving: loaded.capsule.hash });
    const warned = { ...attempt, diagnostics: await renderWarnings(candidate, loaded) };
    return { ...describe(warned, `Built "${loaded.manifest.name}". Preview is up to date.`), ok: true };
  } catch (error) {
    if (!signal?.aborted)
      await project.recordBuild(source, { ok: false, error: isExpected(error) ? error.message : INTERNAL_FAILURE });
    throw error;
  }
}
