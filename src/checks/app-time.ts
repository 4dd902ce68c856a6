import type { JobQueue } from "../database/jobs/queue.ts";
import { clock } from "../lib/clock.ts";
import { Pace } from "../lib/pace.ts";
import type { TimePassed, TimeRequest } from "../protocol/app-time.ts";
import { ApiError } from "../protocol/errors.ts";
import type { ListedJob } from "../protocol/listed-job.ts";
import type { Capsule } from "../runtime/capsule.ts";
import { attempt, specOf } from "../runtime/jobs/attempt.ts";
import { planCrons, queueRun } from "../runtime/jobs/crons.ts";

/** Rows' times are compared as text, which takes a year of four digits. */
const LAST_TIME = Date.UTC(9999, 0);
/** Of one request. */
const MAX_RUNS = 2000;
const MAX_SECONDS = 20;
const MAX_FAILURES = 20;
const MAX_LISTED_JOBS = 1000;
const MS_PER_JOB = 0.2;

type Outcome = Omit<TimePassed, "fixed">;

/**
 * The clock of one test or one `browse`, and the jobs that it brings. It runs until it is first set or advanced, and then
 * stands still. Crons count only from then, so that no verdict depends on the time of day.
 */
export class AppTime {
  fixed: number | undefined;
  readonly #capsule: () => Capsule;
  readonly #onMoved: () => void;

  constructor(capsule: () => Capsule, onMoved: () => void) {
    this.#capsule = capsule;
    this.#onMoved = onMoved;
  }

  async pass(request: TimeRequest): Promise<TimePassed> {
    const before = this.fixed;
    try {
      const outcome = await this.#answer(request);
      return { ...outcome, fixed: this.fixed };
    } finally {
      if (this.fixed !== before) this.#onMoved();
    }
  }

  /** The soonest first. */
  async list(state: "queued" | "failed"): Promise<ListedJob[]> {
    const { sql, name } = this.#queue;
    const rows = await sql.all<Omit<ListedJob, "args" | "error"> & { args: string; error: string | null }>(
      `SELECT id, name, args, due_at AS at, tries, error FROM app_jobs WHERE queue = ? AND state = ?
       ORDER BY due_at, num LIMIT ${MAX_LISTED_JOBS + 1}`,
      ...[name, state],
    );
    if (rows.length > MAX_LISTED_JOBS)
      throw new ApiError("limit_reached", `A test can list at most ${MAX_LISTED_JOBS} jobs`);
    return rows.map((row) => ({ ...row, args: JSON.parse(row.args), error: row.error ?? undefined }));
  }

  get #queue(): JobQueue {
    const { queue } = this.#capsule().code;
    if (!queue) throw new Error("A checked capsule has no queue");
    return queue;
  }

  async #answer(request: TimeRequest): Promise<Outcome> {
    const capsule = this.#capsule();
    const now = capsule.now();
    if (request.do === "reset" || request.do === "set") {
      await (request.do === "set" ? this.#set(request.time) : this.#move(undefined));
      return { failures: [] };
    }
    if (request.do === "advance") {
      const until = checked(now + request.ms);
      await this.#set(now);
      return this.#runUntil(until, request.allowFailures);
    }
    if (request.do === "runCron") {
      const { name } = request;
      if (!specOf(capsule, { kind: "cron", name }))
        throw new ApiError("not_found", `There is no cron "${name.slice(0, 100)}"`);
      await this.#queue.sql.transaction((transaction) => queueRun(transaction, this.#queue, name, now));
    }
    return this.#runUntil(undefined, request.allowFailures);
  }

  #move(time: number | undefined): void {
    this.fixed = time;
    this.#capsule().store.fixTime(time);
  }

  /** Nothing runs. After a jump ahead, each cron that was missed is due once, as after downtime. */
  async #set(time: number): Promise<void> {
    const startsAnew = this.fixed === undefined || time < this.fixed;
    this.#move(checked(time));
    if (!startsAnew) return;
    await this.#queue.sql.run("DELETE FROM app_crons WHERE queue = ?", this.#queue.name);
    await planCrons(this.#capsule(), this.#queue);
  }

  /** Runs what is due, one at a time, and with `until` moves the clock there from one due time to the next. */
  async #runUntil(until: number | undefined, allowFailures = false): Promise<Outcome> {
    const [capsule, queue, pace] = [this.#capsule(), this.#queue, new Pace()];
    const stop = capsule.code.signal;
    const signal = AbortSignal.any([clock.timeout(MAX_SECONDS * 1000), ...(stop ? [stop] : [])]);
    const claim = () => capsule.store.turn(() => queue.claim(capsule.now()));
    const failures: string[] = [];
    for (let runs = 0; ; ) {
      const cronAt = this.fixed === undefined ? undefined : await planCrons(capsule, queue);
      for (let job = await claim(); job; job = await claim()) {
        if (++runs > MAX_RUNS) {
          await queue.putBack(job, capsule.now());
          const limit = `A check runs at most ${MAX_RUNS} jobs and crons at once, and ${job.name} was still due. Pass less time, or give a loop of jobs an end`;
          return { failures, limit };
        }
        const { error } = await attempt(capsule, queue, job, { signal });
        stop?.throwIfAborted();
        if (signal.aborted)
          return { failures, limit: `A check runs jobs for at most ${MAX_SECONDS} s at once, and stopped ${job.name}` };
        if (error !== undefined && failures.length < MAX_FAILURES)
          failures.push(`The ${job.kind} ${job.name} failed: ${error}`);
        await pace.spend(MS_PER_JOB);
      }
      if (until === undefined || this.fixed === until || (failures.length > 0 && !allowFailures)) return { failures };
      this.#move(Math.max(capsule.now(), Math.min(until, cronAt ?? until, (await queue.nextDueAt()) ?? until)));
    }
  }
}

function checked(time: number): number {
  if (time >= 0 && time <= LAST_TIME) return Math.round(time);
  throw new ApiError("bad_request", "The clock goes from the year 1970 to 9999");
}
