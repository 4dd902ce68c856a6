import { clock } from "../lib/clock.ts";
import type { Sql } from "../storage/sql.ts";

/** A Session's one alarm, which its parts share: each asks for a time, and on every ring looks for its own work. */
export class Alarm {
  readonly #storage: DurableObjectStorage;
  readonly #sql: Sql;
  #setFor = Number.POSITIVE_INFINITY;

  constructor(storage: DurableObjectStorage, sql: Sql) {
    this.#storage = storage;
    this.#sql = sql;
  }

  async ringWithin(ms: number): Promise<void> {
    const at = clock.now() + ms;
    if (at >= this.#setFor) return;
    this.#setFor = at;
    // Through the queue, or another transaction's rollback could take the alarm with it.
    await this.#sql.transaction(() => this.#storage.setAlarm(at));
  }

  /** Call it when the stored alarm has rung, or has been deleted. */
  forget(): void {
    this.#setFor = Number.POSITIVE_INFINITY;
  }
}
