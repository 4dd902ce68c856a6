import { Pace } from "../lib/pace.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { BATCH_MS, MS_PER } from "./batches.ts";
import { DATABASE_BUDGETS } from "./budgets.ts";
import type { Change, Changes } from "./changes.ts";
import { encodeKey, justAfter } from "./keys.ts";
import type { Store } from "./store.ts";

/** A guest who has signed in, and the account that gets their rows. */
export interface HandOver {
  from: string;
  to: string;
}

/** As many as a mutation may write, so that nearly every guest's rows move in the transaction of their sign-in. */
export const FIRST_ROWS = DATABASE_BUDGETS.writes.limit;
const LATER_ROWS = 50;

/** Moves at most `most` of a guest's rows, and says whether that was all. The store's indexes are built. */
export async function handOverSome(
  store: Store,
  transaction: SqlExecutor,
  changes: Changes,
  { from, to }: HandOver,
  most: number,
): Promise<boolean> {
  const range = { from: encodeKey([from]), to: justAfter(encodeKey([from])) };
  const pace = new Pace();
  let moved = 0;
  for (const table of from === to ? [] : store.tables) {
    for (const [field, index] of table.userIndexes) {
      // A row leaves the range as it is moved.
      for (
        let old = await store.first(transaction, index, range);
        old;
        old = await store.first(transaction, index, range)
      ) {
        if (++moved > most) return false;
        const row = { ...old.stored };
        for (const name of table.userIndexes.keys()) if (name === field || row[name] === from) row[name] = to;
        await pace.spend(MS_PER.readRow + (await store.write(transaction, changes, table, old, row)));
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
  await store.buildIndexes();
  for (let isDone = false; !isDone; await pace.spend(BATCH_MS)) {
    await store.turn(async () => {
      const changes = await store.transact(async (transaction, changes) => {
        isDone = await handOverSome(store, transaction, changes, handOver, LATER_ROWS);
        return changes;
      });
      if (changes.version > 0) onCommit(changes.all());
    });
  }
}
