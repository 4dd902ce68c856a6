import { clock } from "../lib/clock.ts";
import { reportBug } from "../protocol/errors.ts";
import type { Sql, SqlExecutor } from "../storage/sql.ts";
import type { AlarmClock } from "./ports.ts";

const AFTER_FAILURE_MS = 60_000;

/** An app's one alarm, which its parts share. Each asks for a time, and on every ring looks for its own work. */
export class AppAlarm {
  /** A ring uses up the alarm, so each must ask again. Rings wait for them, so long work goes in the background. */
  readonly tasks = new Set<() => Promise<void>>();
  readonly #sql: Sql;
  readonly #clock: AlarmClock;

  constructor(sql: Sql, alarmClock: AlarmClock) {
    this.#sql = sql;
    this.#clock = alarmClock;
  }

  /** It rings then or sooner. Inside a transaction pass that, and the two commit together. */
  async ringBy(at: number, transaction?: SqlExecutor): Promise<void> {
    // Through the queue, or another transaction's rollback could take the alarm with it.
    if (!transaction) return this.#sql.transaction((own) => this.ringBy(at, own));
    if (at < ((await this.#clock.get()) ?? Number.POSITIVE_INFINITY)) await this.#clock.set(at);
  }

  async ring(): Promise<void> {
    for (const task of this.tasks) {
      await task().catch((error) => {
        reportBug(error);
        return this.ringBy(clock.now() + AFTER_FAILURE_MS);
      });
    }
  }
}
