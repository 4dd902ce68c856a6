import type { JobQueue } from "../../database/jobs/queue.ts";
import type { CronSpec } from "../../protocol/jobs.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import type { Capsule } from "../capsule.ts";
import { nextTimeOf } from "./schedule.ts";

const scheduleOf = ({ schedule, timeZone = "UTC" }: CronSpec) => `${schedule} ${timeZone}`;

/** The run of a cron that is queued or under way. There is never more than one. */
export const pendingRunOf = (sql: SqlExecutor, queue: JobQueue, name: string) =>
  sql.get<{ id: string; state: "queued" | "running"; tries: number }>(
    "SELECT id, state, tries FROM app_jobs INDEXED BY app_jobs_by_handler WHERE queue = ? AND kind = 'cron' AND name = ? AND state != 'failed'",
    ...[queue.name, name],
  );

/** Queues a run of a cron, and gives its id. While one is under way it queues none, and a waiting one is run in its place. */
export async function queueRun(
  transaction: SqlExecutor,
  queue: JobQueue,
  name: string,
  at: number,
): Promise<string | undefined> {
  const pending = await pendingRunOf(transaction, queue, name);
  if (pending?.state === "running") return undefined;
  if (pending?.tries === 0) return pending.id;
  // Each run has a key of its own, so one that waits for another try gives way.
  if (pending) await queue.giveUp(transaction, pending.id, name, at);
  const id = crypto.randomUUID();
  await queue.add(transaction, [{ id, kind: "cron", name, args: "[]", at, family: id, depth: 0 }]);
  return id;
}

/**
 * Queues one run of each cron whose time has come, however many times it has missed. One that is new, or has a new schedule,
 * counts from now. Gives the next time of any.
 */
export function planCrons(capsule: Capsule, queue: JobQueue): Promise<number | undefined> {
  const crons = new Map(Object.entries(capsule.manifest.crons ?? {}));
  return queue.sql.transaction(async (transaction) => {
    const now = capsule.now();
    const stored = await transaction.all<{ name: string; schedule: string; at: number | null }>(
      "SELECT name, schedule, next_at AS at FROM app_crons WHERE queue = ?",
      queue.name,
    );
    for (const { name } of stored.filter(({ name }) => !crons.has(name)))
      await transaction.run("DELETE FROM app_crons WHERE queue = ? AND name = ?", queue.name, name);
    const times: number[] = [];
    for (const [name, spec] of crons) {
      const schedule = scheduleOf(spec);
      let at = stored.find((cron) => cron.name === name && cron.schedule === schedule)?.at ?? undefined;
      if (at === undefined || at <= now) {
        if (at !== undefined) await queueRun(transaction, queue, name, at);
        at = nextTimeOf(spec, now);
        await transaction.run("REPLACE INTO app_crons VALUES (?, ?, ?, ?)", queue.name, name, schedule, at ?? null);
      }
      if (at !== undefined) times.push(at);
    }
    return times.length > 0 ? Math.min(...times) : undefined;
  });
}
