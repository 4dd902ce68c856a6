import type { PaymentHook } from "../../protocol/checkouts.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import type { PaymentBook } from "./book.ts";

/** One event that a hook is owed. It is `waiting`, `done`, `undone` by a restore, or `skipped` by a person. */
export interface HookCall {
  num: number;
  checkout: string;
  hook: PaymentHook;
  /** As JSON, without what its checkout holds. */
  event: string;
  dueAt: number;
  tries: number;
}

export const marksFor = (values: readonly unknown[]): string => values.map(() => "?").join(", ");

/** The queue of one app's hooks. */
export class HookCalls {
  readonly #book: PaymentBook;

  constructor(book: PaymentBook) {
    this.#book = book;
  }

  /** The soonest of those that are first in their checkout. A call of a hook that the app lacks holds up no other. */
  async next(sql: SqlExecutor, hooks: string[]): Promise<HookCall | undefined> {
    if (hooks.length === 0) return undefined;
    return sql.get(
      `SELECT num, checkout, hook, event, due_at AS dueAt, tries FROM app_hook_calls AS own
       WHERE book = ? AND state = 'waiting' AND hook IN (${marksFor(hooks)}) AND NOT EXISTS (
         SELECT 1 FROM app_hook_calls WHERE checkout = own.checkout AND state IN ('waiting', 'undone') AND num < own.num
         AND hook IN (${marksFor(hooks)})
       ) ORDER BY due_at, num LIMIT 1`,
      ...[this.#book.name, ...hooks, ...hooks],
    );
  }

  finish(transaction: SqlExecutor, { num }: HookCall, now: number): Promise<void> {
    return transaction.run(
      "UPDATE app_hook_calls SET state = 'done', error = NULL, done_at = ? WHERE num = ?",
      now,
      num,
    );
  }

  /** Without an error, it has not had a try. */
  putOff({ num }: HookCall, dueAt: number, error?: string): Promise<void> {
    return this.#book.sql.run(
      "UPDATE app_hook_calls SET due_at = ?, tries = tries + ?, error = coalesce(?, error) WHERE num = ? AND state = 'waiting'",
      ...[dueAt, error === undefined ? 0 : 1, error ?? null, num],
    );
  }

  /** Makes one due now, or all that have failed or were undone. Gives how many. */
  retry(num?: number): Promise<number> {
    return this.#change("state = 'waiting', due_at = 0", "(state = 'undone' OR error IS NOT NULL)", num);
  }

  /** For a new release, which may have mended them. */
  retryFailed(): Promise<number> {
    return this.#change("due_at = 0", "state = 'waiting' AND error IS NOT NULL");
  }

  skip(num: number): Promise<number> {
    return this.#change("state = 'skipped'", "TRUE", num);
  }

  #change(assignments: string, condition: string, num?: number): Promise<number> {
    const { sql, name, onWork } = this.#book;
    return sql.transaction(async (transaction) => {
      const where = `WHERE book = ? AND state IN ('waiting', 'undone') AND ${condition} AND num = coalesce(?, num)`;
      const values = [name, num ?? null];
      const found = await transaction.get<{ count: number }>(
        `SELECT count(*) AS count FROM app_hook_calls ${where}`,
        ...values,
      );
      if (!found?.count) return 0;
      await transaction.run(`UPDATE app_hook_calls SET ${assignments} ${where}`, ...values);
      await onWork(transaction);
      return found.count;
    });
  }

  /**
   * The rows are now those of `backupAt`. Each call whose writes they lack waits for a person, and each whose writes they
   * have counts as done, as when one restore takes back another. Gives how many wait.
   */
  async noteRestore(transaction: SqlExecutor, backupAt: number, now: number): Promise<number> {
    const { name } = this.#book;
    const inBackup = "SELECT hook_call FROM app_hook_spans WHERE book = ?1 AND from_at <= ?2 AND to_at >= ?2";
    const lost = `book = ?1 AND state = 'done' AND done_at > ?2 AND num NOT IN (${inBackup})`;
    const run = (query: string) => transaction.run(query, name, backupAt, now);
    await run(`INSERT INTO app_hook_spans SELECT book, num, done_at, ?3 FROM app_hook_calls WHERE ${lost}`);
    await run(`UPDATE app_hook_calls SET state = 'undone', due_at = ?3, tries = 0 WHERE ${lost}`);
    await run(
      `UPDATE app_hook_calls SET state = 'done', done_at = ?3, error = NULL WHERE state != 'done' AND num IN (${inBackup})`,
    );
    const query = "SELECT count(*) AS count FROM app_hook_calls WHERE book = ? AND state = 'undone'";
    return (await transaction.get<{ count: number }>(query, name))?.count ?? 0;
  }
}
