import pLimit from "p-limit";
import { type Change, Changes, type Reads } from "../database/changes.ts";
import { Database } from "../database/database.ts";
import { type JobOrigin, JobWrites } from "../database/jobs/writes.ts";
import type { SharedReads } from "../database/shared-reads.ts";
import { Writer } from "../database/writer.ts";
import type { Identity } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Visitor } from "../protocol/visitor.ts";
import type { Guest } from "../sandbox/guest.ts";
import { withGuest } from "../sandbox/pool.ts";
import { ServiceWrites, type WriteOrigin } from "../services/held-writes.ts";
import { hostFunctionsOf } from "../services/index.ts";
import type { HandlerCall } from "../services/service.ts";
import type { Capsule } from "./capsule.ts";
import { isBusy } from "./faults.ts";
import { LatestReads } from "./latest-reads.ts";
import { type HandlerRun, type Invocation, runHandler } from "./run-handler.ts";
import { warmKey } from "./server-code.ts";
import { type JobRecord, Transactions } from "./transactions.ts";

/** A query's value or failure, and what that depends on. */
export type Observation = { reads: Reads } & ({ value: unknown } | { error: unknown });

/** What one try of a job has, and an action has not. */
export interface JobWork {
  run: HandlerCall["job"];
  record: JobRecord;
  origin: Pick<JobOrigin, "parent" | "onRunaway" | "visitor"> & Pick<WriteOrigin, "jobTry">;
  signal?: AbortSignal;
}

/** What happens in one transaction, where `run` calls a handler as a mutation. */
export type WriteWork<T> = (
  run: (invocation: Invocation) => Promise<unknown>,
  writer: Writer,
  capsule: Capsule,
) => Promise<T>;

/** Gives each of a capsule's calls its place in a queue, a guest, and a snapshot or a transaction. */
export class Runner {
  readonly #capsule: Capsule;
  readonly #onCommit: (changes: Change[]) => void;
  // With the writers' turns and the jobs that is five queues, so slow actions hold up no query, and one app never takes every guest.
  readonly #queries = pLimit(4);
  readonly #others = pLimit(11);
  readonly #actions = pLimit(20);

  constructor(capsule: Capsule, onCommit: (changes: Change[]) => void) {
    this.#capsule = capsule;
    this.#onCommit = onCommit;
  }

  query(invocation: Invocation, who: Identity | null, shared?: SharedReads): Promise<Observation> {
    return this.#queries(() => this.#read("queries", invocation, who, shared));
  }

  /** On one snapshot, and apart from the queries. */
  async read(invocation: Invocation, who: Identity | null): Promise<unknown> {
    return unwrap(await this.#others(() => this.#read("others", invocation, who)));
  }

  /** In `lakebed/*`, an action reads one snapshot and cannot write. */
  async act(invocation: Invocation, visitor: Visitor): Promise<unknown> {
    const { who } = visitor;
    if (this.#capsule.code.server.dialect === "lakebed") return this.read(invocation, who);
    return this.#actions(() =>
      this.#withGuest("actions", (guest) =>
        this.#run(guest, { ...invocation, ...this.#outsideCall(who, { visitor }), as: "action" }),
      ),
    ).finally(() => this.#capsule.code.payments?.catchUp());
  }

  async job(invocation: Invocation, work: JobWork): Promise<boolean> {
    const call = this.#outsideCall(null, work.origin, work);
    await this.#withGuest("jobs", (guest) => this.#run(guest, { ...invocation, ...call, as: "job", job: work.run }));
    await this.#capsule.code.payments?.catchUp();
    return call.transactions.hasFinishedJob;
  }

  /** The caller has the store's turn. */
  write<T>(who: Identity | null, visitor: Visitor | undefined, work: WriteWork<T>): Promise<T> {
    return this.#withGuest("writers", (guest) =>
      this.#commit(who, { visitor }, (call, writer) =>
        work((invocation) => this.#run(guest, { ...invocation, ...call, as: "mutation" }), writer, this.#capsule),
      ),
    );
  }

  direct(request: unknown): Promise<unknown> {
    return this.#capsule.store.turn(() => this.#commit(null, undefined, ({ database }) => database.request(request)));
  }

  /** Each queue has a share of the sandbox, so that it gets a guest however many the others hold. */
  #withGuest<T>(queue: string, work: (guest: Guest) => Promise<T>): Promise<T> {
    return withGuest(warmKey(this.#capsule.code), work, `${this.#capsule.code.owner}/${queue}`);
  }

  #run(guest: Guest, run: HandlerRun): Promise<unknown> {
    return runHandler(guest, this.#capsule.code, this.#capsule.app, run);
  }

  #database(options: ConstructorParameters<typeof Database>[1]): Database {
    return new Database(this.#capsule.store, { ...options, dialect: this.#capsule.code.server.dialect });
  }

  #read(queue: string, invocation: Invocation, who: Identity | null, shared?: SharedReads): Promise<Observation> {
    return this.#withGuest(queue, async (guest) => {
      const since = new Changes();
      const database = this.#database({ since, shared });
      const as = invocation.kind === "action" ? "action" : "query";
      this.#capsule.store.readers.add(since);
      const outcome = await this.#run(guest, { ...invocation, as, who, database }).then(
        (value) => ({ value }),
        (error: unknown) => ({ error }),
      );
      this.#capsule.store.readers.delete(since);
      if ("error" in outcome && isBusy(outcome.error)) throw outcome.error;
      return { ...outcome, reads: database.reads };
    });
  }

  #outsideCall(who: Identity | null, origin: JobWork["origin"], work?: JobWork) {
    const { store } = this.#capsule;
    const database = new LatestReads(store, (since) => this.#database({ since }));
    const transactions = new Transactions({
      signal: work?.signal ?? this.#capsule.code.signal,
      job: work?.record,
      transact: (use) =>
        store.turn(async () => {
          if (this.#capsule.isOutdated)
            throw new ApiError("conflict", "A deploy changed the schema while this ran, so it cannot write");
          await this.#commit(who, origin, (call, writer) => {
            const finish = () => call.database.finish().finally(() => call.writes?.finish());
            return use({ writer, services: hostFunctionsOf(this.#capsule.app, "mutation", call).host, finish });
          });
          database.renew();
        }),
    });
    return { who, visitor: origin.visitor, database, transactions };
  }

  /** The caller has the store's turn. */
  async #commit<T>(
    who: Identity | null,
    origin: JobWork["origin"] | undefined,
    work: (call: Pick<HandlerCall, "who" | "database" | "writes">, writer: Writer) => Promise<T>,
  ): Promise<T> {
    const { queue, heldWrites, payments } = this.#capsule.code;
    const now = () => this.#capsule.now();
    const jobs =
      queue && (() => new JobWrites({ ...origin, queue, names: Object.keys(this.#capsule.manifest.jobs ?? {}), now }));
    const writes = new ServiceWrites({ jobs, payments: payments?.writes, ...heldWrites }, () => ({
      visitor: origin?.visitor,
      jobTry: origin?.jobTry,
      app: this.#capsule.app,
      who,
      now,
    }));
    const { value, changes } = await Writer.run(this.#capsule.store, async (writer) => {
      const result = await work({ who, database: this.#database({ writer }), writes }, writer);
      if (!writes.isEmpty) await writes.save((await writer.save()).transaction);
      return result;
    });
    if (changes?.version) this.#onCommit(changes.all());
    writes.committed();
    return value;
  }
}

export function unwrap(observation: Observation): unknown {
  if ("error" in observation) throw observation.error;
  return observation.value;
}
