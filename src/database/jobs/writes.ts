import * as z from "zod";
import { DAY_MS } from "../../lib/durations.ts";
import { figure } from "../../lib/words.ts";
import { ApiError, parseInput } from "../../protocol/errors.ts";
import { noSuchJobMessage } from "../../protocol/jobs.ts";
import { formatMegabytes } from "../../protocol/limits.ts";
import type { Visitor } from "../../protocol/visitor.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import type { Job, JobQueue, NewJob } from "./queue.ts";

const JOB_LIMITS = {
  argumentBytes: 64_000,
  /** Added or cancelled in one transaction. */
  atOnce: 1000,
  bytesAtOnce: 4_000_000,
  queued: 100_000,
  queuedBytes: 50_000_000,
  /** Jobs in a row, each added by the one before. */
  depth: 1000,
  /** By one job, those that it adds, and so on. */
  familyPerDay: 20_000,
};

/** A job that is added for this much later begins a new row of them, so that one may repeat itself for good. */
const LONG_WAIT_MS = 59_000;
const FAMILIES_SWEPT_AT_ONCE = 5;
/** The first moment of the year 10000. */
const END_OF_TIME = 253_402_300_800_000;
/** Any time in seconds is less than this, and any in milliseconds since 1973 is more. */
const SECONDS_END = 1e11;

const AT_RULE = "Give a number of epoch milliseconds, and neither seconds, a delay nor a Date";
const Request = z.discriminatedUnion("op", [
  z.object({
    op: z.literal("add"),
    name: z.string("Give the job's name, as in jobs.add(name, [args])"),
    args: z.array(z.unknown(), "Give the arguments as an array, as in jobs.add(name, [id])").default([]),
    at: z.number(AT_RULE).min(SECONDS_END, AT_RULE).lt(END_OF_TIME, AT_RULE).optional(),
  }),
  z.object({ op: z.literal("cancel"), id: z.string("Give the id that jobs.add gave") }),
]);

const overLimit = (message: string) => new ApiError("limit_reached", message);

export interface JobOrigin {
  queue: JobQueue;
  /** The jobs that the capsule declares. */
  names: string[];
  now(): number;
  /** Set where a job adds them. */
  parent?: Job;
  visitor?: Visitor;
  /** Told when jobs have added too many, which another try would not mend. */
  onRunaway?(): void;
}

/** `ctx.jobs` for one transaction. */
export class JobWrites {
  readonly #origin: JobOrigin;
  readonly #added = new Map<string, NewJob>();
  readonly #cancelled = new Set<string>();
  #requests = 0;
  #bytes = 0;
  #before: { jobs: number; bytes: number; inFamily: number } | undefined;

  constructor(origin: JobOrigin) {
    this.#origin = origin;
  }

  get isEmpty(): boolean {
    return this.#added.size + this.#cancelled.size === 0;
  }

  async request(argument: unknown): Promise<unknown> {
    const request = parseInput(Request, argument);
    if (++this.#requests > JOB_LIMITS.atOnce)
      throw overLimit(
        `One transaction adds or cancels at most ${figure(JOB_LIMITS.atOnce)} jobs. Add one job that adds the rest, in several transactions`,
      );
    return request.op === "add" ? this.#add(request.name, request.args, request.at) : this.#cancel(request.id);
  }

  committed(): void {
    this.#origin.queue.listener?.changed();
  }

  async save(transaction: SqlExecutor): Promise<void> {
    const { queue, parent } = this.#origin;
    for (const id of this.#cancelled) await queue.remove(transaction, id);
    await queue.add(transaction, [...this.#added.values()]);
    if (!parent || this.#added.size === 0) return;
    await transaction.run(
      "INSERT INTO app_job_families VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET added = added + excluded.added",
      ...[queue.name, this.#day(), parent.family, this.#added.size],
    );
    await transaction.run(
      `DELETE FROM app_job_families WHERE queue = ?1 AND (day, family) IN (
        SELECT day, family FROM app_job_families WHERE queue = ?1 AND day < ?2 LIMIT ${FAMILIES_SWEPT_AT_ONCE}
      )`,
      ...[queue.name, this.#day()],
    );
  }

  #day(): number {
    return Math.floor(this.#origin.now() / DAY_MS);
  }

  async #add(name: string, given: unknown[], at: number | undefined): Promise<string> {
    const { names, parent, visitor } = this.#origin;
    if (!names.includes(name)) throw new ApiError("bad_request", noSuchJobMessage(name, names));
    const args = JSON.stringify(given);
    const bytes = Buffer.byteLength(args);
    this.#bytes += bytes;
    if (bytes > JOB_LIMITS.argumentBytes || this.#bytes > JOB_LIMITS.bytesAtOnce)
      throw new ApiError(
        "too_large",
        `A job's arguments hold at most ${figure(JOB_LIMITS.argumentBytes)} bytes as JSON, and one transaction's ${formatMegabytes(JOB_LIMITS.bytesAtOnce)}. Pass an id, and read the rest in the job`,
      );
    const now = this.#origin.now();
    const dueAt = Math.ceil(at ?? now);
    const depth = parent && dueAt - now < LONG_WAIT_MS ? parent.depth + 1 : 0;
    await this.#checkRoom(depth);
    const id = crypto.randomUUID();
    this.#added.set(id, {
      id,
      kind: "job",
      name,
      args,
      at: dueAt,
      family: parent?.family ?? id,
      depth,
      visitor: JSON.stringify(visitor),
    });
    return id;
  }

  async #checkRoom(depth: number): Promise<void> {
    const { queue, onRunaway } = this.#origin;
    this.#before ??= { ...(await queue.totals()), inFamily: await this.#addedByFamily() };
    const { jobs, bytes, inFamily } = this.#before;
    const { size } = this.#added;
    if (depth > JOB_LIMITS.depth || inFamily + size >= JOB_LIMITS.familyPerDay) {
      onRunaway?.();
      throw overLimit(
        depth > JOB_LIMITS.depth
          ? `Jobs have added one another ${figure(JOB_LIMITS.depth)} times in a row, which is the limit. Give the loop an end, or wait a minute or more with { at }`
          : `One job and those that came of it have added ${figure(JOB_LIMITS.familyPerDay)} jobs today, which is the limit. Give the loop an end, or do more in each job`,
      );
    }
    if (jobs + size >= JOB_LIMITS.queued || bytes + this.#bytes > JOB_LIMITS.queuedBytes)
      throw overLimit(
        `This app's queue is full: it holds at most ${figure(JOB_LIMITS.queued)} jobs, failed ones included, and ${formatMegabytes(JOB_LIMITS.queuedBytes)} of arguments`,
      );
  }

  async #addedByFamily(): Promise<number> {
    const { queue, parent } = this.#origin;
    const query = "SELECT added FROM app_job_families WHERE queue = ? AND day = ? AND family = ?";
    return (
      (parent && (await queue.sql.get<{ added: number }>(query, queue.name, this.#day(), parent.family)))?.added ?? 0
    );
  }

  async #cancel(id: string): Promise<boolean> {
    const { queue } = this.#origin;
    if (this.#added.delete(id)) return true;
    const found = this.#cancelled.has(id) ? undefined : await queue.find(queue.sql, id);
    if (found?.kind !== "job") return false;
    this.#cancelled.add(id);
    return found.state !== "running";
  }
}
