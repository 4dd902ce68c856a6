import { type CancelTimer, clock } from "../lib/clock.ts";
import { DAY_MS } from "../lib/durations.ts";
import { redact, withoutSecrets } from "../lib/redact.ts";
import { ACTIVITY_DAYS, type Activity, type ActivityDay, type RecentError } from "../protocol/activity.ts";
import { expectedOf } from "../runtime/faults.ts";
import { migrate, type Sql } from "../storage/sql.ts";

/** Counts wait in memory for this long, so a crash loses no more. The timer holds off hibernation. */
const SAVE_AFTER_MS = 5000;
const KEPT_ERRORS = 20;
const MAX_ERROR_CHARACTERS = 1000;

const EMAIL_ADDRESS = /[\p{L}\p{N}._%+-]{1,64}@[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63})*\.\p{L}{2,}/gu;

export const migrateActivity = (sql: Sql): Promise<void> =>
  migrate(sql, "activity", [
    [
      "CREATE TABLE activity_days (day TEXT PRIMARY KEY, visits INTEGER NOT NULL, errors INTEGER NOT NULL) STRICT",
      "CREATE TABLE recent_errors (message TEXT PRIMARY KEY, count INTEGER NOT NULL, last_at TEXT NOT NULL) STRICT",
    ],
  ]);

const dayBefore = (days: number) => new Date(clock.now() - days * DAY_MS).toISOString().slice(0, 10);

/** A live app's visits and errors by day, and its last few distinct errors. Nothing in it names a visitor. */
export class AppActivity {
  readonly #sql: Sql;
  readonly #secrets: () => Record<string, string>;
  readonly #days = new Map<string, ActivityDay>();
  /** Oldest first. */
  readonly #errors = new Map<string, RecentError>();
  #probes = 0;
  #cancelSave: CancelTimer | undefined;

  constructor(sql: Sql, secrets: () => Record<string, string>) {
    this.#sql = sql;
    this.#secrets = secrets;
  }

  /** Does what this address has asked for. The builder's probe has none, and no error counts while it is answered. */
  during<T>(address: string, work: () => Promise<T>): Promise<T> {
    if (address) return work();
    this.#probes++;
    return work().finally(() => this.#probes--);
  }

  noteVisit(): void {
    this.#today().visits++;
  }

  noteError(text: string): void {
    if (this.#probes > 0) return;
    this.#today().errors++;
    // It is cut last, since half of a secret or of an address would not be known as one.
    const start = withoutSecrets(text, this.#secrets()).slice(0, 4 * MAX_ERROR_CHARACTERS);
    const message = redact(start).replace(EMAIL_ADDRESS, "[email]").slice(0, MAX_ERROR_CHARACTERS).toWellFormed();
    const count = (this.#errors.get(message)?.count ?? 0) + 1;
    this.#errors.delete(message);
    this.#errors.set(message, { message, count, lastAt: clock.iso() });
    for (const old of [...this.#errors.keys()].slice(0, -KEPT_ERRORS)) this.#errors.delete(old);
  }

  async read(): Promise<Activity> {
    await this.#save();
    const stored = await this.#sql.all<ActivityDay>("SELECT * FROM activity_days");
    const days = Array.from({ length: ACTIVITY_DAYS }, (_, n) => {
      const day = dayBefore(ACTIVITY_DAYS - 1 - n);
      return stored.find((each) => each.day === day) ?? { day, visits: 0, errors: 0 };
    });
    const errors = await this.#sql.all<RecentError>(
      'SELECT message, count, last_at AS "lastAt" FROM recent_errors WHERE last_at >= ? ORDER BY last_at DESC',
      dayBefore(ACTIVITY_DAYS - 1),
    );
    // A value may have been made a secret since.
    return { days, errors: errors.map((one) => ({ ...one, message: withoutSecrets(one.message, this.#secrets()) })) };
  }

  #today(): ActivityDay {
    this.#cancelSave ??= clock.after(SAVE_AFTER_MS, () => void this.#save().catch(expectedOf));
    const day = dayBefore(0);
    const counts = this.#days.get(day) ?? { day, visits: 0, errors: 0 };
    this.#days.set(day, counts);
    return counts;
  }

  async #save(): Promise<void> {
    const [days, errors] = [[...this.#days.values()], [...this.#errors.values()]];
    if (days.length === 0) return;
    this.#cancelSave?.();
    this.#cancelSave = undefined;
    this.#days.clear();
    this.#errors.clear();
    const addDay = `INSERT INTO activity_days VALUES (?, ?, ?) ON CONFLICT (day)
      DO UPDATE SET visits = activity_days.visits + excluded.visits, errors = activity_days.errors + excluded.errors`;
    const addError = `INSERT INTO recent_errors VALUES (?, ?, ?) ON CONFLICT (message)
      DO UPDATE SET count = recent_errors.count + excluded.count, last_at = excluded.last_at`;
    const newest = `SELECT message FROM recent_errors WHERE last_at >= ? ORDER BY last_at DESC LIMIT ${KEPT_ERRORS}`;
    const first = dayBefore(ACTIVITY_DAYS - 1);
    await this.#sql.transaction(async (transaction) => {
      for (const { day, visits, errors } of days) await transaction.run(addDay, day, visits, errors);
      for (const { message, count, lastAt } of errors) await transaction.run(addError, message, count, lastAt);
      await transaction.run("DELETE FROM activity_days WHERE day < ?", first);
      await transaction.run(`DELETE FROM recent_errors WHERE message NOT IN (${newest})`, first);
    });
  }
}
