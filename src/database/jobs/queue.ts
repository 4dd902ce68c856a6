import { Pace } from "../../lib/pace.ts";
import type { JobFilter, JobKind, JobState } from "../../protocol/jobs.ts";
import type { Sql, SqlExecutor } from "../../storage/sql.ts";

const NOTE_TABLES = ["app_job_families", "app_last_runs", "app_crons"];
const CHANGED_AT_ONCE = 500;
const MS_PER_CHANGED_JOB = 0.02;

export interface NewJob {
  id: string;
  kind: JobKind;
  name: string;
  /** JSON. */
  args: string;
  at: number;
  family: string;
  /** How many jobs have led to it with no long wait between them. */
  depth: number;
  /** The `Visitor` who caused it, if one did, as JSON. */
  visitor?: string | null;
}

export interface Job extends NewJob {
  /** That have failed. */
  tries: number;
  /** Those that a restart, a deploy or a pause has cut short. */
  cuts: number;
  /** Of its transactions with `once`, by name, as JSON. */
  results: string | null;
}

/** What an app's host must hear, to run jobs on time. */
export interface QueueListener {
  /** In the transaction that queues a job for this time. */
  queuing(transaction: SqlExecutor, at: number): Promise<void>;
  changed(): void;
}

const JOB = "id, kind, name, args, at, family, depth, visitor, tries, cuts, results";
const MATCHES = "queue = ?1 AND kind = coalesce(?2, kind) AND name = coalesce(?3, name)";

/** One app's jobs that are queued, running or failed. One that has run is deleted. */
export class JobQueue {
  readonly sql: Sql;
  readonly name: string;
  readonly listener: QueueListener | undefined;

  constructor(sql: Sql, name: string, listener?: QueueListener) {
    this.sql = sql;
    this.name = name;
    this.listener = listener;
  }

  async add(transaction: SqlExecutor, jobs: NewJob[]): Promise<void> {
    const pace = new Pace();
    for (const { id, kind, name, args, at, family, depth, visitor = null } of jobs) {
      await transaction.run(
        "INSERT INTO app_jobs (queue, id, kind, name, args, at, due_at, family, depth, visitor) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ...[this.name, id, kind, name, args, at, at, family, depth, visitor],
      );
      await pace.spend(MS_PER_CHANGED_JOB);
    }
    if (jobs.length > 0) await this.listener?.queuing(transaction, Math.min(...jobs.map(({ at }) => at)));
  }

  remove(sql: SqlExecutor, id: string): Promise<number> {
    return sql.runCounted("DELETE FROM app_jobs WHERE id = ? AND queue = ?", id, this.name);
  }

  find(sql: SqlExecutor, id: string): Promise<{ kind: JobKind; name: string; state: JobState } | undefined> {
    return sql.get("SELECT kind, name, state FROM app_jobs WHERE id = ? AND queue = ?", id, this.name);
  }

  async totals(sql: SqlExecutor = this.sql): Promise<{ jobs: number; bytes: number }> {
    const query = "SELECT jobs, bytes FROM app_job_totals WHERE queue = ?";
    return (await sql.get<{ jobs: number; bytes: number }>(query, this.name)) ?? { jobs: 0, bytes: 0 };
  }

  async nextDueAt(): Promise<number | undefined> {
    const query = "SELECT min(due_at) AS at FROM app_jobs WHERE queue = ? AND state = 'queued'";
    return (await this.sql.get<{ at: number | null }>(query, this.name))?.at ?? undefined;
  }

  /** Marks the job that has been due longest as running. Call it in the store's turn, so that no cancel is under way. */
  claim(now: number, sql: SqlExecutor = this.sql): Promise<Job | undefined> {
    return sql.get<Job>(
      `UPDATE app_jobs SET state = 'running' WHERE num = (
        SELECT num FROM app_jobs WHERE queue = ? AND state = 'queued' AND due_at <= ? ORDER BY due_at, num LIMIT 1
      ) RETURNING ${JOB}`,
      ...[this.name, now],
    );
  }

  keepResults(transaction: SqlExecutor, { id }: Job, results: string): Promise<void> {
    return transaction.run("UPDATE app_jobs SET results = ? WHERE id = ?", results, id);
  }

  async finish(transaction: SqlExecutor, job: Job, now: number): Promise<void> {
    await transaction.run("DELETE FROM app_jobs WHERE id = ?", job.id);
    await this.#noteRun(transaction, job, now, null);
  }

  /** Without `retryAt`, it waits for a person. */
  fail(job: Job, now: number, error: string, retryAt?: number): Promise<void> {
    return this.sql.transaction(async (transaction) => {
      if (job.kind === "cron" && retryAt === undefined) await this.giveUp(transaction, job.id, job.name, now);
      await transaction.run(
        "UPDATE app_jobs SET state = ?, due_at = ?, tries = tries + 1, error = ? WHERE id = ?",
        ...[retryAt === undefined ? "failed" : "queued", retryAt ?? now, error, job.id],
      );
      await this.#noteRun(transaction, job, now, error);
    });
  }

  /** Leaves a cron's run to a person. Only its latest failed run is kept. */
  async giveUp(transaction: SqlExecutor, id: string, cron: string, now: number): Promise<void> {
    const earlier = "queue = ? AND kind = 'cron' AND name = ? AND state = 'failed'";
    await transaction.run(`DELETE FROM app_jobs INDEXED BY app_jobs_by_handler WHERE ${earlier}`, this.name, cron);
    await transaction.run("UPDATE app_jobs SET state = 'failed', due_at = ? WHERE id = ?", now, id);
  }

  /** For a job that was not let run, or was cut short. That costs it no try. */
  putBack({ id }: Job, at: number, { isCut = false } = {}): Promise<void> {
    const query = "UPDATE app_jobs SET state = 'queued', due_at = ?, cuts = cuts + ? WHERE id = ?";
    return this.sql.run(query, at, Number(isCut), id);
  }

  /** As the app starts. */
  requeueRunning(): Promise<void> {
    const query = "UPDATE app_jobs SET state = 'queued', cuts = cuts + 1 WHERE queue = ? AND state = 'running'";
    return this.sql.run(query, this.name);
  }

  /** Makes one job due now. A failed one has all its tries again. */
  async hasten(transaction: SqlExecutor, id: string, now: number): Promise<void> {
    await transaction.run(
      `UPDATE app_jobs SET tries = iif(state = 'failed', 0, tries), cuts = 0, state = 'queued', due_at = min(due_at, ?)
       WHERE id = ? AND state != 'running'`,
      ...[now, id],
    );
    await this.listener?.queuing(transaction, now);
  }

  /** Gives each id of the jobs that match to `change`, in batches, and says how many it has changed. */
  async changeAll(
    { kind, name }: JobFilter,
    state: JobState,
    change: (transaction: SqlExecutor, id: string) => Promise<unknown>,
  ): Promise<number> {
    const pace = new Pace();
    const query = `SELECT num, id, state = ?4 AND ${MATCHES} AS matches FROM app_jobs NOT INDEXED
      WHERE num > ?5 ORDER BY num LIMIT ${CHANGED_AT_ONCE}`;
    let count = 0;
    for (let after: number | undefined = 0; after !== undefined; ) {
      const values: (string | number | null)[] = [this.name, kind ?? null, name ?? null, state, after];
      after = await this.sql.transaction(async (transaction) => {
        const batch = await transaction.all<{ num: number; id: string; matches: number }>(query, ...values);
        for (const { id } of batch.filter(({ matches }) => matches)) {
          if (await change(transaction, id)) count++;
        }
        return batch.at(-1)?.num;
      });
      await pace.spend(CHANGED_AT_ONCE * MS_PER_CHANGED_JOB);
    }
    return count;
  }

  async clear(): Promise<void> {
    const pace = new Pace();
    const some = `SELECT num FROM app_jobs WHERE queue = ? LIMIT ${CHANGED_AT_ONCE}`;
    while (await this.sql.runCounted(`DELETE FROM app_jobs WHERE num IN (${some})`, this.name))
      await pace.spend(CHANGED_AT_ONCE * MS_PER_CHANGED_JOB);
    await this.sql.transaction(async (transaction) => {
      // A job that was added meanwhile stays, with its totals.
      await transaction.run("DELETE FROM app_job_totals WHERE queue = ? AND jobs = 0", this.name);
      for (const table of NOTE_TABLES) await transaction.run(`DELETE FROM ${table} WHERE queue = ?`, this.name);
    });
  }

  #noteRun(transaction: SqlExecutor, { kind, name }: Job, at: number, error: string | null): Promise<void> {
    return transaction.run("REPLACE INTO app_last_runs VALUES (?, ?, ?, ?, ?)", this.name, kind, name, at, error);
  }
}

/** Empties every queue that a crash has left. */
export async function clearQueues(sql: Sql): Promise<void> {
  for (const table of ["app_jobs", "app_job_totals", ...NOTE_TABLES]) await sql.run(`DELETE FROM ${table}`);
}
