import type { JobQueue } from "../../database/jobs/queue.ts";
import { clip } from "../../lib/words.ts";
import type { JobHandlerInfo, JobInfo, JobKind, JobState, JobsOverview } from "../../protocol/jobs.ts";
import type { Manifest } from "../../protocol/manifest.ts";

const LISTED = 50;
const SHOWN_ARGUMENT_CHARACTERS = 300;

type Handler = { kind: JobKind; name: string };
const iso = (at: number) => new Date(at).toISOString();

async function listJobs({ sql, name }: JobQueue, state: JobState): Promise<JobInfo[]> {
  const rows = await sql.all<Omit<JobInfo, "at" | "error"> & { at: number; error: string | null }>(
    `SELECT id, kind, name, substr(args, 1, ${SHOWN_ARGUMENT_CHARACTERS + 1}) AS args, state, due_at AS at, tries, error
     FROM app_jobs WHERE queue = ? AND state = ? ORDER BY due_at ${state === "failed" ? "DESC" : "ASC"} LIMIT ${LISTED}`,
    ...[name, state],
  );
  return rows.map((row) => ({
    ...row,
    args: clip(row.args, SHOWN_ARGUMENT_CHARACTERS),
    at: iso(row.at),
    error: row.error ?? undefined,
  }));
}

/** Each job and cron that is declared or has jobs left. */
export async function listHandlers({ sql, name: queue }: JobQueue, manifest?: Manifest): Promise<JobHandlerInfo[]> {
  const handlers = new Map<string, JobHandlerInfo>();
  const find = ({ kind, name }: Handler) => handlers.get(`${kind} ${name}`);
  function add({ kind, name }: Handler, more: Partial<JobHandlerInfo> = {}): JobHandlerInfo {
    const handler = { kind, name, isDeclared: true, queued: 0, running: 0, failed: 0, ...more };
    handlers.set(`${kind} ${name}`, handler);
    return handler;
  }
  for (const [name, { schedule, timeZone = "UTC" }] of Object.entries(manifest?.crons ?? {}))
    add({ kind: "cron", name }, { schedule, timeZone });
  for (const name of Object.keys(manifest?.jobs ?? {})) add({ kind: "job", name });

  const crons = "SELECT name, next_at AS at FROM app_crons WHERE queue = ? AND next_at NOT NULL";
  for (const { name, at } of await sql.all<{ name: string; at: number }>(crons, queue))
    Object.assign(find({ kind: "cron", name }) ?? {}, { nextAt: iso(at) });
  const counts = await sql.all<Handler & { state: JobState; count: number; at: number }>(
    `SELECT kind, name, state, count(*) AS count, min(due_at) AS at FROM app_jobs INDEXED BY app_jobs_by_handler
     WHERE queue = ? GROUP BY kind, name, state`,
    queue,
  );
  for (const row of counts) {
    const handler = find(row) ?? add(row, { isDeclared: false });
    handler[row.state] = row.count;
    if (row.state === "queued") handler.nextAt = [handler.nextAt ?? [], iso(row.at)].flat().sort()[0];
  }
  const runs = "SELECT kind, name, at, error FROM app_last_runs WHERE queue = ?";
  for (const run of await sql.all<Handler & { at: number; error: string | null }>(runs, queue))
    Object.assign(find(run) ?? {}, { last: { at: iso(run.at), error: run.error ?? undefined } });
  return [...handlers.values()];
}

export async function overviewOf(queue: JobQueue, manifest?: Manifest): Promise<JobsOverview> {
  const jobs: JobInfo[] = [];
  for (const state of ["failed", "running", "queued"] as const) jobs.push(...(await listJobs(queue, state)));
  return { handlers: await listHandlers(queue, manifest), jobs };
}
