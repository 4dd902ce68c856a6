import { compileCapsule } from "../compiler/compile.ts";
import { APP_OWNER, type LogEntry } from "../protocol/app.ts";
import type { CompiledCapsule, ModuleGraph, SourceTree } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { isApiError } from "../protocol/errors.ts";
import { type CapsuleCode, describeCapsule } from "../runtime/capsule.ts";
import { explain } from "../runtime/explain.ts";
import { checkClientLinks } from "../runtime/link-check.ts";
import type { Manifest } from "../runtime/manifest.ts";
import { withScratch } from "../runtime/scratch.ts";
import { type SmokeRun, smokeQueries } from "../runtime/smoke.ts";
import type { Project } from "./project.ts";

export interface Loaded {
  source: SourceTree;
  capsule: CompiledCapsule;
  code: CapsuleCode;
  manifest: Manifest;
}

/** How far a build got. It is sound when `diagnostics` is empty. */
export interface Attempt {
  loaded?: Loaded;
  diagnostics: Diagnostic[];
  /** What the server printed. It grows for as long as `loaded.code` is run. */
  logs: LogEntry[];
  queries: SmokeRun[];
}

/** A busy sandbox says nothing about the app. */
function blame(error: unknown, graph: ModuleGraph, source: SourceTree, handler?: string): Promise<Diagnostic[]> {
  if (isApiError(error) && error.code === "busy") throw error;
  return explain(error, graph, source, handler);
}

/** Compiles the project, loads its server and links its client. */
export async function loadCapsule(project: Project, source: SourceTree, signal?: AbortSignal): Promise<Attempt> {
  const { capsule, diagnostics } = await compileCapsule(source);
  const attempt: Attempt = { diagnostics, logs: [], queries: [] };
  if (!capsule) return attempt;
  const grants = await project.grants();
  const onLog = (entry: LogEntry) => attempt.logs.push(entry);
  const code = { owner: `scratch:${project.id}`, server: capsule.server, grants: () => grants, onLog, signal };
  try {
    attempt.loaded = { source, capsule, code, manifest: await describeCapsule(code) };
  } catch (error) {
    diagnostics.push(...(await blame(error, capsule.server, source)));
  }
  await checkClientLinks(capsule.client).catch(async (error) =>
    diagnostics.push(...(await blame(error, capsule.client, source))),
  );
  return attempt;
}

/** Also runs `seed` and the queries, on scratch data. */
export async function verifyBuild(project: Project, source: SourceTree, signal?: AbortSignal): Promise<Attempt> {
  const attempt = await loadCapsule(project, source, signal);
  const { loaded, diagnostics } = attempt;
  if (!loaded) return attempt;
  async function failed(kind: string, name: string, error: unknown, graph: ModuleGraph): Promise<void> {
    for (const found of await blame(error, graph, source, name))
      diagnostics.push({ ...found, message: `${kind} ${name} failed: ${found.message}` });
  }
  // The handlers run in another guest, whose modules print again as they load.
  const printedOnLoad = attempt.logs.map(({ message }) => message);
  const onLog = (entry: LogEntry) =>
    entry.message === printedOnLoad[0] ? printedOnLoad.shift() : loaded.code.onLog(entry);
  await withScratch(project.sql, { ...loaded.code, onLog }, loaded.manifest, async ({ capsule }) => {
    await capsule.seedIfEmpty(APP_OWNER).catch((error) => failed("mutation", "seed", error, loaded.code.server));
    attempt.queries = await smokeQueries(capsule);
  });
  for (const run of attempt.queries)
    if (run.status === "failed") await failed("query", run.name, run.error, loaded.code.server);
  return attempt;
}
