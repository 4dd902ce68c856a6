import pLimit from "p-limit";
import * as z from "zod";
import type { Writer } from "../database/writer.ts";
import { clock } from "../lib/clock.ts";
import { ApiError, parseInput } from "../protocol/errors.ts";
import type { TransactionBegun } from "../protocol/handler-calls.ts";
import { BUDGETS } from "../protocol/profile.ts";
import type { HostFunctions } from "../sandbox/host-function.ts";
import type { SqlExecutor } from "../storage/sql.ts";

const { timeoutMs } = BUDGETS.capsule.other;
const MAX_RESULTS_BYTES = 16_000;

const id = z.int();
const Request = z.discriminatedUnion("op", [
  z.object({ op: z.literal("begin"), once: z.string('Give a name, as in { once: "charge" }').optional() }),
  z.object({ op: z.literal("use"), id, service: z.string(), request: z.unknown() }),
  z.object({ op: z.literal("commit"), id, result: z.unknown().optional() }),
  z.object({ op: z.literal("rollBack"), id }),
]);

/** What runs in one transaction is given. */
interface TransactionScope {
  writer: Writer;
  services: HostFunctions;
  /** Waits for the requests that have been made, and throws the first failure. */
  finish(): Promise<void>;
}

/** What a job stores with its transactions. */
export interface JobRecord {
  /** Of those with `once` that its earlier tries have committed. */
  results: Map<string, { result?: unknown }>;
  keepResults(transaction: SqlExecutor, json: string): Promise<void>;
  finish(transaction: SqlExecutor): Promise<void>;
}

export interface TransactionsOptions {
  /** Takes the store's turn, and commits unless `work` throws. */
  transact(work: (scope: TransactionScope) => Promise<void>): Promise<void>;
  signal: AbortSignal | undefined;
  job?: JobRecord;
}

type Verdict = "rollBack" | "commit" | "commitAndFinish";

interface Open {
  id: number;
  scope: TransactionScope;
  once: string | undefined;
  /** The job's results with this one's. */
  results?: JobRecord["results"];
  /** `ready` has passed every check, and waits only to learn whether the job ends with it. */
  state: "open" | "ready" | "ending";
  decide(verdict: Verdict): void;
  ended: Promise<void>;
}

const ROLLED_BACK = new ApiError("refused", "The transaction was rolled back");

const nameUsedTwice = (name: string) =>
  new ApiError(
    "bad_request",
    `Two transactions have { once: "${name.slice(0, 100)}" }. Give each its own name, in a loop with the row's id in it`,
  );

/**
 * `ctx.transaction` for one call of an action or a job. A job's commit waits until its code has run on as far as it can.
 * If the job has returned by then, it is marked as done in the same commit, so a crash cannot have that one repeated.
 */
export class Transactions {
  /** Why the call was stopped, if that was for a transaction's sake. */
  failure: Error | undefined;
  /** The job's end has been committed. */
  hasFinishedJob = false;
  readonly #options: TransactionsOptions;
  readonly #stop = new AbortController();
  /** So that one call waits in the writers' queue only once. */
  readonly #oneAtATime = pLimit(1);
  /** The names of `once` that this try has committed or skipped. */
  readonly #usedNames = new Set<string | undefined>();
  #open: Open | undefined;
  #count = 0;
  /** Those that the guest has asked for, and that are neither rolled back nor sure to commit. */
  #unended = 0;
  #isOver = false;

  constructor(options: TransactionsOptions) {
    this.#options = options;
  }

  get signal(): AbortSignal {
    const { signal } = this.#options;
    return signal ? AbortSignal.any([signal, this.#stop.signal]) : this.#stop.signal;
  }

  async request(argument: unknown): Promise<unknown> {
    const request = parseInput(Request, argument);
    if (request.op === "begin") return this.#begin(request.once);
    const open = this.#open;
    if (open?.id !== request.id || open.state !== "open")
      throw new ApiError(
        "bad_request",
        "This transaction has ended. Await all that uses tx before its function returns",
      );
    if (request.op === "commit") return this.#commit(open, request.result);
    if (request.op === "rollBack") {
      this.#unended--;
      return this.#end(open, "rollBack");
    }
    const { services } = open.scope;
    if (!Object.hasOwn(services, request.service))
      throw new ApiError("bad_request", "A transaction has no such service");
    return services[request.service]?.(request.request);
  }

  /** The guest waits, so the job has not ended with its last transaction. */
  onWait(): Promise<void> | undefined {
    if (this.#open?.state !== "ready") return undefined;
    const ended = this.#end(this.#open, "commit");
    ended.catch((error) => this.#fail(error));
    return ended;
  }

  /** Once the call is over. A transaction that it did not wait for is rolled back, and fails it. */
  async end(hasReturned: boolean): Promise<void> {
    this.#isOver = true;
    this.#stop.abort();
    const open = this.#open;
    const unawaited = this.#unended > 0;
    if (open?.state === "ready" && hasReturned && !unawaited) {
      await this.#end(open, "commitAndFinish");
      this.hasFinishedJob = true;
    } else if (open) await this.#end(open, open.state === "ready" ? "commit" : "rollBack");
    if (hasReturned && unawaited)
      throw new ApiError(
        "bad_request",
        "The handler returned before its transaction ended. Await ctx.transaction and ctx.jobs.add, and each call of ctx.email or ctx.payments",
      );
  }

  #fail(error: Error): void {
    this.failure ??= error;
    this.#stop.abort();
  }

  #end(open: Open, verdict: Verdict): Promise<void> {
    open.state = "ending";
    open.decide(verdict);
    return open.ended;
  }

  #begin(once: string | undefined): Promise<TransactionBegun> {
    const { job, transact } = this.#options;
    if (once !== undefined && !job)
      throw new ApiError("bad_request", "Only a job's or a cron's transaction takes { once }");
    this.#unended++;
    const begun = Promise.withResolvers<TransactionBegun>();
    const ended: Promise<void> = this.#oneAtATime(async () => {
      const earlier = once === undefined ? undefined : job?.results.get(once);
      if (earlier || this.#isOver) {
        this.#unended--;
        if (earlier && this.#usedNames.has(once)) throw nameUsedTwice(String(once));
        this.#usedNames.add(once);
        return begun.resolve(earlier ?? {});
      }
      try {
        await transact((scope) => this.#hold({ scope, once, ended }, begun.resolve));
        if (job) job.results = this.#open?.results ?? job.results;
        this.#usedNames.add(once);
      } catch (error) {
        if (!this.#open) this.#unended--;
        if (error !== ROLLED_BACK) throw error;
      } finally {
        this.#open = undefined;
      }
    });
    ended.catch(begun.reject);
    return begun.promise;
  }

  /** Keeps the store's turn until the guest has decided. */
  async #hold(given: Pick<Open, "scope" | "once" | "ended">, announce: (begun: { id: number }) => void): Promise<void> {
    if (this.#isOver) throw ROLLED_BACK;
    const decided = Promise.withResolvers<Verdict>();
    const open: Open = { ...given, id: ++this.#count, state: "open", decide: decided.resolve };
    this.#open = open;
    const cancel = clock.after(timeoutMs, () => {
      const advice = "Keep it short, and inside it await nothing that began outside";
      this.#fail(new ApiError("limit_reached", `A transaction took more than ${timeoutMs / 1000} s. ${advice}`));
    });
    announce({ id: open.id });
    const verdict = await decided.promise;
    cancel();
    const { job } = this.#options;
    const { writer, finish } = open.scope;
    if (verdict === "rollBack") {
      await finish().catch(() => {});
      throw ROLLED_BACK;
    }
    if (verdict === "commitAndFinish") await job?.finish((await writer.save()).transaction);
    else if (open.results) await job?.keepResults((await writer.save()).transaction, JSON.stringify([...open.results]));
  }

  async #commit(open: Open, result: unknown): Promise<void> {
    const { job } = this.#options;
    open.state = "ending";
    try {
      await open.scope.finish();
      if (open.once !== undefined) open.results = checked(new Map(job?.results).set(open.once, { result }));
    } catch (error) {
      await this.#end(open, "rollBack");
      throw error;
    } finally {
      this.#unended--;
    }
    if (job && !this.#isOver) open.state = "ready";
    else await this.#end(open, "commit");
  }
}

function checked(results: JobRecord["results"]): JobRecord["results"] {
  if (Buffer.byteLength(JSON.stringify([...results])) <= MAX_RESULTS_BYTES) return results;
  throw new ApiError(
    "too_large",
    `A job keeps at most ${MAX_RESULTS_BYTES} bytes of names and results of transactions with { once }. Return an id, or mark the rows that are done`,
  );
}
