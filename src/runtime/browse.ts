// Goes through all of a table for the Data tab, which may search, filter and sort by what no index holds.
import { batchesIn, IN_BATCH } from "../database/batches.ts";
import { readCursor, signCursor } from "../database/cursor.ts";
import type { Store } from "../database/store.ts";
import type { StoredRow, Table } from "../database/table.ts";
import { MIB, withMemory } from "../lib/memory.ts";
import { Pace } from "../lib/pace.ts";
import type { RowsQuery, Selection, TablePage } from "../protocol/data.ts";
import type { Row } from "../protocol/database.ts";
import { countNewer, fieldsOf, readRows } from "./inspect.ts";
import { labelsOf } from "./labels.ts";
import { selectorOf } from "./selection.ts";

const MS_PER = { row: 0.012, test: 0.002, testedByte: 5e-6, key: 0.004 };
const READ_AT_ONCE = 200;
const SMALL_ROW_BYTES = 5000;
const MAX_PAGE_BYTES = 4 * MIB;
/** A batch as text and as rows, and a page. */
const SCAN_BYTES = 8 * MIB;

type Source = Pick<Store, "sql" | "space">;

/** The rows that a selection keeps, each once, a batch at a time and in no useful order. */
export async function* selectedRows(
  { sql, space }: Source,
  table: Table,
  selection: Selection,
): AsyncGenerator<{ row: Row; key: Buffer }[]> {
  const { keeps, keyOf } = selectorOf(fieldsOf(table), selection);
  const tests = 1 + (selection.filters?.length ?? 0);
  const pace = new Pace();
  // One value for all rows, since each costs a call into the runtime.
  const query = `SELECT group_concat(json) AS rows FROM app_rows WHERE ${IN_BATCH}`;
  for await (const { bounds, rows, bytes } of batchesIn(sql, space, table.name, { msPerRow: MS_PER.row })) {
    const stored: StoredRow[] = JSON.parse(
      `[${(await sql.get<{ rows: string | null }>(query, ...bounds))?.rows ?? ""}]`,
    );
    const kept = stored.map((row) => table.present(row)).filter(keeps);
    yield kept.map((row) => ({ row, key: keyOf(row) }));
    await pace.spend(tests * (rows * MS_PER.test + bytes * MS_PER.testedByte) + kept.length * MS_PER.key);
  }
}

/** In the order of the ids, some at a time. One that has been deleted is left out. */
export async function* rowsWithIds({ sql, space }: Source, table: Table, ids: string[]): AsyncGenerator<Row[]> {
  const small = `SELECT group_concat(stored.json) AS rows FROM json_each(?) AS wanted CROSS JOIN app_rows AS stored
    ON space = ? AND tbl = ? AND stored.id = wanted.value WHERE octet_length(stored.json) < ${SMALL_ROW_BYTES}`;
  const one = "SELECT json FROM app_rows WHERE space = ? AND tbl = ? AND id = ?";
  for (let start = 0; start < ids.length; start += READ_AT_ONCE) {
    const some = ids.slice(start, start + READ_AT_ONCE);
    const found = await sql.get<{ rows: string | null }>(small, JSON.stringify(some), space, table.name);
    const byId = new Map((JSON.parse(`[${found?.rows ?? ""}]`) as StoredRow[]).map((row) => [row.id, row]));
    await new Pace().spend(some.length * MS_PER.row);
    const rows: Row[] = [];
    for (const id of some) {
      const large = byId.has(id) ? undefined : await sql.get<{ json: string }>(one, space, table.name, id);
      const stored = large ? JSON.parse(large.json) : byId.get(id);
      if (stored) rows.push(table.present(stored));
      if (large) yield rows.splice(0);
    }
    if (rows.length > 0) yield rows;
  }
}

/** It holds only the keys of one page, however many rows there are. */
function scanRows(
  store: Store,
  name: string,
  selection: Selection,
  cursor: string | null,
  limit: number,
): Promise<TablePage> {
  return withMemory(SCAN_BYTES, async () => {
    const table = store.table(name);
    const scope = JSON.stringify([name, selection.sort, selection.order]);
    const after = cursor ? readCursor(store.secret, scope, cursor) : undefined;
    let first: { id: string; key: Buffer }[] = [];
    let [total, newer] = [0, 0];
    for await (const batch of selectedRows(store, table, selection)) {
      const later = batch.filter(({ key }) => !after || key.compare(after) > 0);
      const last = first[limit - 1]?.key;
      total += batch.length;
      newer += batch.length - later.length;
      for (const { row, key } of later) if (!last || key.compare(last) < 0) first.push({ id: row.id, key });
      first = first.sort((a, b) => a.key.compare(b.key)).slice(0, limit);
    }

    const rows: Row[] = [];
    let [bytes, taken] = [0, 0];
    for (const { id } of first) {
      const found = await store.find(store.sql, table, id);
      if (found) rows.push(table.present(found.stored));
      taken++;
      bytes += JSON.stringify(found ?? "").length;
      if (bytes > MAX_PAGE_BYTES) break;
    }
    const edge = newer + taken < total ? first[taken - 1] : undefined;
    return { rows, next: edge ? signCursor(store.secret, scope, edge.key) : null, newer, total };
  });
}

/** An index has this order, so it reads no other row. */
async function newestRows(store: Store, name: string, cursor: string | null, limit: number): Promise<TablePage> {
  const { page, continueCursor } = await readRows(store, name, cursor, limit);
  return {
    rows: page,
    next: continueCursor,
    newer: cursor && page[0] ? await countNewer(store, name, page[0]) : undefined,
  };
}

export async function browse(store: Store, name: string, query: RowsQuery): Promise<TablePage> {
  const { cursor, limit, labels, ...selection } = query;
  const isPlain = !selection.search && !selection.filters && !selection.sort && !selection.order;
  const page = await (isPlain
    ? newestRows(store, name, cursor || null, limit)
    : scanRows(store, name, selection, cursor || null, limit));
  return labels === "true" ? { ...page, labels: await labelsOf(store, store.table(name), page.rows) } : page;
}
