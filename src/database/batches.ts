import { Pace } from "../lib/pace.ts";
import type { Sql, SqlExecutor } from "../storage/sql.ts";
import { rowsByTable } from "./spaces.ts";
import type { StoredRow } from "./table.ts";

// Bulk work goes through a table in batches, in the order of its ids, and pauses between them. It never pauses inside a
// transaction, which would keep the app's own requests out.

/** Estimates for `Pace`. They include a write's share of its commit, and ids are random, so that share is a page. */
export const MS_PER = { readRow: 0.02, writtenRow: 0.1, writtenKey: 0.06, byte: 2e-5 };

/** A transaction that writes row by row ends once it has done this much work. */
export const BATCH_MS = 20;

const BATCH_ROWS = 200;
export const BATCH_BYTES = 500_000;

/** The rows of a table whose ids are above `after`, up to and including `last`. */
export interface Batch {
  /** The values for `IN_BATCH`. */
  bounds: [space: string, table: string, after: string, last: string];
  last: string;
  rows: number;
  bytes: number;
}

export const IN_BATCH = "space = ? AND tbl = ? AND id > ? AND id <= ?";

/** A batch of large rows is short, to bound memory. */
export async function nextBatch(
  sql: SqlExecutor,
  space: string,
  table: string,
  after: string,
): Promise<Batch | undefined> {
  const found = await sql.get<{ last: string; rows: number; bytes: number }>(
    `SELECT max(id) AS last, count(*) AS rows, total(bytes) AS bytes FROM (
      SELECT id, bytes, sum(bytes) OVER (ORDER BY id) - bytes AS bytes_before FROM (
        SELECT id, octet_length(json) AS bytes FROM app_rows
        WHERE space = ? AND tbl = ? AND id > ? ORDER BY id LIMIT ${BATCH_ROWS}
      )
    ) WHERE bytes_before < ${BATCH_BYTES}`,
    ...[space, table, after],
  );
  return found?.rows ? { ...found, bounds: [space, table, after, found.last] } : undefined;
}

export const costOf = ({ rows, bytes }: Batch, msPerRow: number): number => rows * msPerRow + bytes * MS_PER.byte;

/** It counts `msPerRow` for what the caller does with each batch. */
export async function* batchesIn(
  sql: Sql,
  space: string,
  table: string,
  { after = "", msPerRow = MS_PER.readRow } = {},
): AsyncGenerator<Batch> {
  const pace = new Pace();
  for (let batch = await nextBatch(sql, space, table, after); batch; ) {
    yield batch;
    await pace.spend(costOf(batch, msPerRow));
    batch = await nextBatch(sql, space, table, batch.last);
  }
}

export const readBatch = (sql: SqlExecutor, { bounds }: Batch): Promise<{ num: number; json: string }[]> =>
  sql.all(`SELECT num, json FROM app_rows WHERE ${IN_BATCH} ORDER BY id`, ...bounds);

/** Every row of a table, even of one that the schema has dropped. A row that is written meanwhile may be missed. */
export async function* rowsIn(sql: Sql, space: string, table: string, after = ""): AsyncGenerator<StoredRow[]> {
  for await (const batch of batchesIn(sql, space, table, { after, msPerRow: 2 * MS_PER.readRow }))
    yield (await readBatch(sql, batch)).map(({ json }) => JSON.parse(json));
}

/** Runs `write` for each item, in as many short transactions as that takes. `write` gives its cost in milliseconds. */
export async function writeInBatches<Item>(
  sql: Sql,
  items: readonly Item[],
  write: (transaction: SqlExecutor, item: Item) => Promise<number>,
): Promise<void> {
  const pace = new Pace();
  const left = items.toReversed();
  while (left.length > 0) {
    let ms = 0;
    await sql.transaction(async (transaction) => {
      for (let item = left.pop(); item !== undefined; item = ms < BATCH_MS ? left.pop() : undefined)
        ms += await write(transaction, item);
    });
    await pace.spend(ms);
  }
}

/** Whether `other` has the schema of `space`, and every one of its rows unchanged. */
export async function hasRowsOf(sql: Sql, other: string, space: string): Promise<boolean> {
  const schemaOf = "SELECT schema FROM app_spaces WHERE space = ?";
  if (await sql.get(`${schemaOf} EXCEPT ${schemaOf}`, space, other)) return false;
  const missing = `SELECT 1 FROM app_rows AS own WHERE ${IN_BATCH} AND NOT EXISTS (
    SELECT 1 FROM app_rows WHERE space = ? AND tbl = own.tbl AND id = own.id AND json = own.json
  ) LIMIT 1`;
  for (const table of (await rowsByTable(sql, space)).keys()) {
    for await (const { bounds } of batchesIn(sql, space, table))
      if (await sql.get(missing, ...bounds, other)) return false;
  }
  return true;
}
