import type { SmokeRun } from "../../checks/smoke.ts";
import { publish } from "../../deploy/publish.ts";
import { clip } from "../../lib/words.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { Manifest } from "../../protocol/manifest.ts";
import { projectCommand, type Report } from "../command.ts";
import { diagnosticLines, firstOf, logLine, section } from "../format.ts";
import type { Project } from "../project.ts";
import { type Attempt, verifyBuild } from "../verify-build.ts";

function declared({ schema, queries, mutations, actions, endpoints }: Manifest) {
  return {
    tables: Object.keys(schema),
    queries: Object.keys(queries),
    mutations: Object.keys(mutations),
    actions: Object.keys(actions),
    endpoints: Object.values(endpoints).map(({ method, path }) => `${method} ${path}`),
  };
}

function outcomeOf(run: SmokeRun): string {
  if (run.status === "ok") return clip(JSON.stringify(run.value ?? null), 200);
  return run.status === "skipped" ? run.reason : messageOf(run.error);
}

export function reportBuild({ loaded, diagnostics, logs, queries }: Attempt, lastLine: string): Report {
  const parts = loaded ? declared(loaded.manifest) : {};
  const smoke = queries.map((run) => ({ name: run.name, status: run.status, outcome: outcomeOf(run) }));
  const printed = logs.filter(({ failure }) => !failure);
  const lines = [
    ...Object.entries<string[]>(parts).flatMap(([kind, names]) =>
      names.length > 0 ? `${kind}: ${names.join(", ")}` : [],
    ),
    ...section(
      "queries on scratch data",
      smoke.map(({ name, status, outcome }) => `${name}: ${status}, ${outcome}`),
    ),
    ...section("console", firstOf(printed.map(logLine), 50)),
    ...diagnosticLines(diagnostics),
    lastLine,
  ];
  return {
    ok: diagnostics.length === 0,
    text: lines.join("\n"),
    data: { ...parts, smoke, logs: printed, diagnostics },
  };
}

export async function build(project: Project, signal?: AbortSignal): Promise<Report> {
  const source = await project.source();
  try {
    const attempt = await verifyBuild(project, source, signal);
    signal?.throwIfAborted();
    const { loaded, diagnostics } = attempt;
    if (!loaded || diagnostics.length > 0) {
      await project.recordBuild(source, { ok: false, error: diagnosticLines(diagnostics).join("\n") });
      return reportBuild(attempt, "The build failed. Preview is unchanged.");
    }
    await publish(project.objects.preview(), loaded.capsule, loaded.source, await project.grants());
    await project.recordBuild(source, { ok: true, serving: loaded.capsule.hash });
    return reportBuild(attempt, `Built "${loaded.manifest.name}". Preview is up to date.`);
  } catch (error) {
    if (!signal?.aborted) await project.recordBuild(source, { ok: false, error: messageOf(error) });
    throw error;
  }
}

export const buildCommand = projectCommand({
  name: "build",
  usage: "",
  help: "Compiles the capsule, loads its server, runs seed and the queries on scratch data, and refreshes Preview.\nIt does not check types: lint does.",
  flags: {},
  maxArguments: 0,
  run: ({ project, signal }) => build(project, signal),
});
