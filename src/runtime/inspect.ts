import type { RowPage } from "../protocol/database.ts";
import { Database } from "./database.ts";
import { BUILT_IN_INDEX } from "./manifest.ts";
import type { Store } from "./store.ts";

export async function countRows(store: Store): Promise<{ name: string; rows: number }[]> {
  const counts = [];
  for (const table of store.tables) {
    const index = table.index(BUILT_IN_INDEX);
    counts.push({ name: table.name, rows: await store.count(store.sql, index, table.rangeOf(index, [])) });
  }
  return counts;
}

/** A page of a table, newest first. */
export function readRows(store: Store, table: string, cursor: string | null, numItems: number): Promise<RowPage> {
  const request = { op: "paginate", table, index: BUILT_IN_INDEX, range: [], order: "desc", cursor, numItems };
  return new Database(store, store.sql).request(request) as Promise<RowPage>;
}
