import { clearSpace } from "./spaces.ts";
import type { Store } from "./store.ts";
import type { StoredRow } from "./table.ts";

interface Dump {
  format: 1;
  rows: [table: string, row: StoredRow][];
}

/** Every row, even those of tables that the schema has dropped, or `null` when they hold more than `maxBytes`. */
export function dumpRows({ sql, space }: Store, maxBytes: number): Promise<Uint8Array | null> {
  return sql.transaction(async (transaction) => {
    const sizeQuery = "SELECT total(length(CAST(json AS BLOB))) AS bytes FROM app_rows WHERE space = ?";
    if (((await transaction.get<{ bytes: number }>(sizeQuery, space))?.bytes ?? 0) > maxBytes) return null;
    const query = "SELECT tbl, json FROM app_rows WHERE space = ? ORDER BY tbl, id";
    const rows = await transaction.all<{ tbl: string; json: string }>(query, space);
    const dump: Dump = { format: 1, rows: rows.map(({ tbl, json }) => [tbl, JSON.parse(json)]) };
    return new TextEncoder().encode(JSON.stringify(dump));
  });
}

/** Replaces every row with those of a dump, in one transaction. */
export function loadRows(store: Store, bytes: Uint8Array): Promise<void> {
  const { rows }: Dump = JSON.parse(new TextDecoder().decode(bytes));
  return store.transact(async (transaction, changes) => {
    await clearSpace(transaction, store.space, false);
    for (const [name, row] of rows) await store.add(transaction, changes, name, row);
  });
}
