import { Pace } from "../lib/pace.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { BATCH_MS, MS_PER } from "./batches.ts";
import { DATABASE_BUDGETS } from "./budgets.ts";
import type { Change, Changes } from "./changes.ts";
import { encodeKey, justAfter } from "./keys.ts";
import type { Store } from "./store.ts";
import { keyOf, type StoredRow, type Table } from "./table.ts";
import { holdersOf, prefixIn } from "./unique.ts";

/** A guest who has signed in, and the account that gets their rows. */
export interface HandOver {
  from: string;
  to: string;
}

/** As many as a `lakebed/*` mutation may write, so that nearly every guest's rows move in the transaction of their sign-in. */
export const FIRST_ROWS = DATABASE_BUDGETS.lakebed.writes.limit;
const LATER_ROWS = 50;

/** Whether another row has these values in a unique index. */
async function isTaken(store: Store, sql: SqlExecutor, table: Table, row: StoredRow): Promise<boolean> {
  for (const index of table.uniques) {
    const prefix = prefixIn(index, table.present(row));
    const [holder = row.id] = prefix ? await holdersOf(sql, store.numOf(index), prefix, 1) : [];
    if (holder !== row.id) return true;
  }
  return false;
}

/**
 * Moves at most `most` of a guest's rows, and says whether that was all. The store's indexes are built. A row whose like
 * the account has in a unique index stays the guest's, and `passed` keeps the place after it, by the index's signature.
 */
export async function handOverSome(
  store: Store,
  transaction: SqlExecutor,
  changes: Changes,
  { from, to }: HandOver,
  most: number,
  passed = new Map<string, Buffer>(),
): Promise<boolean> {
  const range = { from: encodeKey([from]), to: justAfter(encodeKey([from])) };
  const pace = new Pace();
  let moved = 0;
  for (const table of from === to ? [] : store.tables) {
    for (const [field, index] of table.userIndexes) {
      // A row leaves the range as it is moved.
      const next = () => store.first(transaction, index, { ...range, from: passed.get(index.signature) ?? range.from });
      for (let old = await next(); old; old = await next()) {
        if (++moved > most) return false;
        const row = { ...old.stored };
        for (const name of table.userIndexes.keys()) if (name === field || row[name] === from) row[name] = to;
        if (await isTaken(store, transaction, table, row))
          passed.set(index.signature, justAfter(keyOf(index, table.present(old.stored))));
        else await pace.spend(await store.write(transaction, changes, table, old, row));
        await pace.spend(MS_PER.readRow * (1 + table.uniques.length));
      }
    }
  }
  return true;
}

/** Moves all that is left, with a turn for each batch, so that the app's own writes get in between. */
export async function handOverRest(
  store: Store,
  handOver: HandOver,
  onCommit: (changes: Change[]) => void,
): Promise<void> {
  const pace = new Pace();
  const passed = new Map<string, Buffer>();
  await store.buildIndexes();
  for (let isDone = false; !isDone; await pace.spend(BATCH_MS)) {
    await store.turn(async () => {
      const changes = await store.transact(async (transaction, changes) => {
        isDone = await handOverSome(store, transaction, changes, handOver, LATER_ROWS, passed);
        return changes;
      });
      if (changes.version > 0) onCommit(changes.all());
    });
  }
}
