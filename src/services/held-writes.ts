import type { Identity } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import type { ServiceName } from "../protocol/handler-calls.ts";
import type { Visitor } from "../protocol/visitor.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import type { HeldWrites, ServedApp, Service } from "./service.ts";

/** One try of a job. */
interface JobTry {
  key: string;
  /** How often it has committed each thing that a later try must not repeat, by a service's name for it. */
  done: Map<string, number>;
}

/** The transaction that a service writes in. */
export interface WriteOrigin {
  app: ServedApp;
  who: Identity | null;
  visitor?: Visitor;
  /** The same object in each transaction of one try of a job. */
  jobTry?: JobTry;
  /** The app's clock, which a check may have stopped. */
  now(): number;
}

export type HeldWritesMakers = Partial<Record<ServiceName, (origin: WriteOrigin) => HeldWrites>>;

/** What all services have written in one transaction. Each one's requests run in order, and a failure fails all of it. */
export class ServiceWrites {
  readonly #makers: HeldWritesMakers;
  readonly #origin: () => WriteOrigin;
  readonly #used = new Map<ServiceName, HeldWrites>();
  #last: Promise<unknown> = Promise.resolve();

  constructor(makers: HeldWritesMakers, origin: () => WriteOrigin) {
    this.#makers = makers;
    this.#origin = origin;
  }

  get isEmpty(): boolean {
    return this.#changed.length === 0;
  }

  get #changed(): HeldWrites[] {
    return [...this.#used.values()].filter(({ isEmpty }) => !isEmpty);
  }

  request(name: ServiceName, argument: unknown): Promise<unknown> {
    this.#last = this.#last.then(() => {
      const writes = this.#used.get(name) ?? this.#makers[name]?.(this.#origin());
      if (!writes) throw new ApiError("bad_request", `ctx.${name} cannot be used here`);
      this.#used.set(name, writes);
      return writes.request(argument);
    });
    return this.#last;
  }

  /** Waits for requests that the handler did not await, and throws the first failure. */
  async finish(): Promise<void> {
    await this.#last;
  }

  async save(transaction: SqlExecutor): Promise<void> {
    for (const writes of this.#changed) await writes.save(transaction);
  }

  committed(): void {
    for (const writes of this.#changed) writes.committed();
  }
}

/** A service whose requests commit with a transaction. Outside one, the guest opens one for each request. */
export const heldService = (name: ServiceName): Service<null> => ({
  dialects: ["capsule"],
  handlers: ["mutation", "action", "job"],
  data: () => null,
  async answer({ writes }, request) {
    if (!writes) throw new ApiError("bad_request", `ctx.${name} is used in a transaction`);
    return writes.request(name, request);
  },
});
