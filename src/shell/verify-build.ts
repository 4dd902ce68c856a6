import { LRUCache } from "lru-cache";
import { checkClientLinks } from "../checks/link-check.ts";
import { withScratch } from "../checks/scratch.ts";
import { type SmokeRun, smokeQueries } from "../checks/smoke.ts";
import { compileCapsule } from "../compiler/compile.ts";
import { sha256Hex } from "../lib/digest.ts";
import { APP_OWNER, type LogEntry } from "../protocol/app.ts";
import type { CompiledCapsule, ModuleGraph, SourceTree } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { isApiError } from "../protocol/errors.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { type CapsuleCode, describeCapsule } from "../runtime/capsule.ts";
import { explain } from "../runtime/explain.ts";
import { GuestError } from "../sandbox/errors.ts";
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

/** What a sound server showed as it loaded and, once they have been tried, in its queries. */
interface Findings {
  manifest: Manifest;
  printed: LogEntry[];
  tried?: Pick<Attempt, "logs" | "queries">;
}

/** Most edits leave the server as it was. */
const findings = new LRUCache<string, Findings>({
  maxSize: 1_000_000,
  sizeCalculation: (found) => JSON.stringify(found).length,
});

const keyOf = ({ owner, server, grants }: CapsuleCode) => sha256Hex(JSON.stringify([owner, server.hash, grants()]));

/** A server that may call another host can do otherwise the next time. */
function remember(code: CapsuleCode, found: Findings): void {
  if (code.grants().allowedHosts.length === 0) findings.set(keyOf(code), structuredClone(found));
}

/** A busy sandbox says nothing about the app. */
function blame(error: unknown, graph: ModuleGraph, source: SourceTree, handler?: string): Promise<Diagnostic[]> {
  if (isApiError(error) && error.code === "busy") throw error;
  return explain(error, graph, source, handler);
}

/** Compiles the project, loads its server and links its client. */
export async function loadCapsule(project: Project, source: SourceTree, signal?: AbortSignal): Promise<Attempt> {
  const { capsule, diagnostics } = await compileCapsule(source, await project.profile(source));
  const attempt: Attempt = { diagnostics, logs: [], queries: [] };
  if (!capsule) return attempt;
  const grants = await project.grants();
  const onLog = (entry: LogEntry) => attempt.logs.push(entry);
  const code = { owner: `scratch:${project.id}`, server: capsule.server, grants: () => grants, onLog, signal };
  try {
    const known = findings.get(keyOf(code));
    const manifest = known?.manifest ?? (await describeCapsule(code));
    if (known) attempt.logs.push(...known.printed);
    else remember(code, { manifest, printed: attempt.logs });
    attempt.loaded = { source, capsule, code, manifest };
  } catch (error) {
    diagnostics.push(...(await blame(error, capsule.server, source)));
  }
  await checkClientLinks(capsule.client).catch(async (error) => {
    // A browser has the memory for a client that the sandbox cannot hold. `browse` reports that as unchecked.
    if (error instanceof GuestError && error.fault === "memory") return;
    diagnostics.push(...(await blame(error, capsule.client, source)));
  });
  return attempt;
}

/** Also runs `seed` and the queries, on scratch data. */
export async function verifyBuild(project: Project, source: SourceTree, signal?: AbortSignal): Promise<Attempt> {
  const attempt = await loadCapsule(project, source, signal);
  const { loaded, diagnostics } = attempt;
  if (!loaded) return attempt;
  const { tried } = findings.get(keyOf(loaded.code)) ?? {};
  if (tried) {
    attempt.logs.splice(0, Number.POSITIVE_INFINITY, ...tried.logs);
    return { ...attempt, queries: tried.queries };
  }
  const printed = [...attempt.logs];
  async function failed(kind: string, name: string, error: unknown, graph: ModuleGraph): Promise<void> {
    for (const found of await blame(error, graph, source, name))
      diagnostics.push({ ...found, message: `${kind} ${name} failed: ${found.message}` });
  }
  // The handlers run in another guest, whose modules print again as they load.
  const printedOnLoad = printed.map(({ message }) => message);
  const onLog = (entry: LogEntry) =>
    entry.message === printedOnLoad[0] ? printedOnLoad.shift() : loaded.code.onLog(entry);
  await withScratch(project.sql, { ...loaded.code, onLog }, loaded.manifest, async ({ capsule }) => {
    await capsule.seedIfEmpty(APP_OWNER).catch((error) => failed("mutation", "seed", error, loaded.code.server));
    attempt.queries = await smokeQueries(capsule);
  });
  for (const run of attempt.queries)
    if (run.status === "failed") await failed("query", run.name, run.error, loaded.code.server);
  if (diagnostics.length === 0)
    remember(loaded.code, {
      manifest: loaded.manifest,
      printed,
      tried: { logs: attempt.logs, queries: attempt.queries },
    });
  return attempt;
}
