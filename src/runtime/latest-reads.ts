import { Changes, Reads } from "../database/changes.ts";
import type { Database } from "../database/database.ts";
import type { Store } from "../database/store.ts";

/**
 * `ctx.db` of a handler that may run for minutes, and must see its own transactions. So it keeps no snapshot: reads that
 * are under way together share one, with one budget, and the next read begins anew.
 */
export class LatestReads {
  readonly reads = new Reads();
  readonly #store: Store;
  readonly #open: (since: Changes) => Database;
  #current: { database: Database; since: Changes; pending: number } | undefined;

  constructor(store: Store, open: (since: Changes) => Database) {
    this.#store = store;
    this.#open = open;
  }

  async request(argument: unknown): Promise<unknown> {
    const current = this.#current ?? this.#begin();
    current.pending++;
    try {
      return await current.database.request(argument);
    } finally {
      if (--current.pending === 0) {
        this.#store.readers.delete(current.since);
        if (this.#current === current) this.#current = undefined;
      }
    }
  }

  /** The reads that follow must see what has been committed by now. */
  renew(): void {
    this.#current = undefined;
  }

  async finish(): Promise<void> {
    await this.#current?.database.finish();
  }

  abandon(): void {
    this.#current?.database.abandon();
  }

  #begin() {
    const since = new Changes();
    this.#store.readers.add(since);
    this.#current = { database: this.#open(since), since, pending: 0 };
    return this.#current;
  }
}
