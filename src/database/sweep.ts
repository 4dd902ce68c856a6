import { Pace } from "../lib/pace.ts";
import type { Sql } from "../storage/sql.ts";
import { batchesIn, IN_BATCH, MS_PER } from "./batches.ts";
import { discardIndexes, NO_SPACE, rowsByTable } from "./spaces.ts";

// A switch only marks what it leaves behind. These delete that in batches, and go on from where a crash stopped them.

const DELETED_AT_ONCE = 500;
const MS_PER_DELETED_KEY = 0.01;

/** Deletes the rows of a SQL table whose `owner` column has this value. `key` tells those rows apart. */
async function deleteAll(sql: Sql, table: string, owner: string, key: string, value: string | number): Promise<void> {
  const pace = new Pace();
  const some = `SELECT ${key} FROM ${table} WHERE ${owner} = ?1 LIMIT ${DELETED_AT_ONCE}`;
  for (let deleted = DELETED_AT_ONCE; deleted >= DELETED_AT_ONCE; ) {
    deleted = await sql.runCounted(`DELETE FROM ${table} WHERE ${owner} = ?1 AND (${key}) IN (${some})`, value);
    await pace.spend(deleted * MS_PER_DELETED_KEY);
  }
}

export async function sweepIndexes(sql: Sql): Promise<void> {
  for (const { num } of await sql.all<{ num: number }>("SELECT num FROM app_indexes WHERE space = ?", NO_SPACE)) {
    await deleteAll(sql, "app_keys", "index_num", "key", num);
    await deleteAll(sql, "app_words", "index_num", "word, row_num", num);
    await deleteAll(sql, "app_clashes", "index_num", "prefix", num);
    await sql.run("DELETE FROM app_indexes WHERE num = ?", num);
  }
}

/** For a space that nothing uses. Its indexes are left to `sweepIndexes`. */
export async function sweepSpace(sql: Sql, space: string): Promise<void> {
  await discardIndexes(sql, space);
  for (const table of (await rowsByTable(sql, space)).keys()) {
    for await (const { bounds } of batchesIn(sql, space, table, { msPerRow: MS_PER.writtenRow }))
      await sql.run(`DELETE FROM app_rows WHERE ${IN_BATCH}`, ...bounds);
  }
  await deleteAll(sql, "app_stale", "space", "tbl, id", space);
  await sql.transaction(async (transaction) => {
    for (const table of ["app_counts", "app_spaces", "app_asides", "app_discarded"])
      await transaction.run(`DELETE FROM ${table} WHERE space = ?`, space);
  });
}
