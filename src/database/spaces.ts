import { clock } from "../lib/clock.ts";
import { Pace } from "../lib/pace.ts";
import { migrate, type Sql, type SqlExecutor } from "../storage/sql.ts";
import { migrateJobs } from "./jobs/schema.ts";
import { migrateMail } from "./mail/schema.ts";
import { migratePayments } from "./payments/schema.ts";

const resize = (row: "new" | "old") =>
  `UPDATE app_spaces SET bytes = bytes ${row === "new" ? "+" : "-"} length(CAST(${row}.json AS BLOB)) WHERE space = ${row}.space;`;

const isCounted = (row: "new" | "old") =>
  `NOT EXISTS (SELECT 1 FROM app_uncounted WHERE ${row}.num BETWEEN first AND last)`;

const markStale = (row: "new" | "old") =>
  `REPLACE INTO app_stale (space, tbl, id) SELECT space, ${row}.tbl, ${row}.id FROM app_asides WHERE source = ${row}.space;`;

// A space is one database of an app. An AppHost has the app's and its backups, and a Session one for each scratch run.
const SCHEMA = [
  [
    `CREATE TABLE app_spaces (
      space TEXT PRIMARY KEY, secret TEXT NOT NULL, schema TEXT NOT NULL, bytes INTEGER NOT NULL DEFAULT 0
    ) STRICT, WITHOUT ROWID`,
    `CREATE TABLE app_rows (
      num INTEGER PRIMARY KEY, space TEXT NOT NULL, tbl TEXT NOT NULL, id TEXT NOT NULL, json TEXT NOT NULL,
      UNIQUE (space, tbl, id)
    ) STRICT`,
    `CREATE TRIGGER app_row_added AFTER INSERT ON app_rows BEGIN ${resize("new")} END`,
    `CREATE TRIGGER app_row_changed AFTER UPDATE ON app_rows BEGIN ${resize("old")} ${resize("new")} END`,
    `CREATE TRIGGER app_row_deleted AFTER DELETE ON app_rows BEGIN ${resize("old")} END`,
    "CREATE TABLE app_indexes (num INTEGER PRIMARY KEY AUTOINCREMENT, space TEXT NOT NULL, signature TEXT NOT NULL) STRICT",
    `CREATE TABLE app_keys (
      index_num INTEGER NOT NULL, key BLOB NOT NULL, row_num INTEGER NOT NULL, PRIMARY KEY (index_num, key)
    ) STRICT, WITHOUT ROWID`,
  ],
  [
    // While an index is being built: the id up to which every row has its key.
    "ALTER TABLE app_indexes ADD COLUMN built_to TEXT",

    `CREATE TABLE app_counts (
      space TEXT NOT NULL, tbl TEXT NOT NULL, rows INTEGER NOT NULL, PRIMARY KEY (space, tbl)
    ) STRICT, WITHOUT ROWID`,
    // The rows from before there were counts, which `countOlderRows` has yet to reach.
    "CREATE TABLE app_uncounted (first INTEGER NOT NULL, last INTEGER NOT NULL) STRICT",
    "INSERT INTO app_uncounted SELECT 1, num FROM app_rows ORDER BY num DESC LIMIT 1",
    `CREATE TRIGGER app_row_counted AFTER INSERT ON app_rows WHEN ${isCounted("new")} BEGIN
      INSERT INTO app_counts VALUES (new.space, new.tbl, 1) ON CONFLICT DO UPDATE SET rows = rows + 1;
    END`,
    `CREATE TRIGGER app_row_uncounted AFTER DELETE ON app_rows WHEN ${isCounted("old")} BEGIN
      UPDATE app_counts SET rows = rows - 1 WHERE space = old.space AND tbl = old.tbl;
    END`,

    // The spaces that are being filled. A copy follows its `source`, and one with a `recipe` outlasts a crash.
    "CREATE TABLE app_asides (space TEXT PRIMARY KEY, source TEXT, recipe TEXT, begun_at INTEGER NOT NULL) STRICT",
    // For each copy, the rows of its source that were written since it began.
    `CREATE TABLE app_stale (
      num INTEGER PRIMARY KEY AUTOINCREMENT, space TEXT NOT NULL, tbl TEXT NOT NULL, id TEXT NOT NULL,
      UNIQUE (space, tbl, id)
    ) STRICT`,
    `CREATE TRIGGER app_stale_added AFTER INSERT ON app_rows BEGIN ${markStale("new")} END`,
    `CREATE TRIGGER app_stale_changed AFTER UPDATE ON app_rows BEGIN ${markStale("new")} END`,
    `CREATE TRIGGER app_stale_deleted AFTER DELETE ON app_rows BEGIN ${markStale("old")} END`,

    "CREATE TABLE app_discarded (space TEXT PRIMARY KEY) STRICT",
    "INSERT INTO app_discarded SELECT space FROM app_spaces WHERE space GLOB 'temporary:*'",
  ],
];

// What searches and unique indexes keep. search/postings.ts and unique.ts say what the columns mean.
const LOOKUPS = [
  [
    `CREATE TABLE app_words (
      index_num INTEGER NOT NULL, word TEXT NOT NULL, row_num INTEGER NOT NULL,
      weight INTEGER NOT NULL, shared INTEGER NOT NULL, born INTEGER NOT NULL, PRIMARY KEY (index_num, word, row_num)
    ) STRICT, WITHOUT ROWID`,
    "CREATE INDEX app_words_by_row ON app_words (index_num, row_num, word, weight, shared)",
    `CREATE TABLE app_clashes (
      index_num INTEGER NOT NULL, prefix BLOB NOT NULL, PRIMARY KEY (index_num, prefix)
    ) STRICT, WITHOUT ROWID`,
  ],
];

/** The space of the indexes that have been discarded. */
export const NO_SPACE = "";

const COUNTED_AT_ONCE = 2000;
const MS_PER_COUNTED_ROW = 0.005;

export async function migrateStores(sql: Sql): Promise<void> {
  await migrate(sql, "app_data", SCHEMA);
  await migrateJobs(sql);
  await migratePayments(sql);
  await migrateMail(sql);
  await migrate(sql, "app_lookups", LOOKUPS);
}

export const bytesOfRows = async (sql: SqlExecutor, space: string): Promise<number> =>
  (await sql.get<{ bytes: number }>("SELECT bytes FROM app_spaces WHERE space = ?", space))?.bytes ?? 0;

/** Once, for a store from before there were counts. */
export async function countOlderRows(sql: Sql): Promise<void> {
  const pace = new Pace();
  while (await sql.get("SELECT 1 FROM app_uncounted")) {
    await sql.transaction(async (transaction) => {
      await transaction.run(
        `INSERT INTO app_counts SELECT space, tbl, count(*) FROM app_uncounted CROSS JOIN app_rows NOT INDEXED
         WHERE num BETWEEN first AND min(last, first + ${COUNTED_AT_ONCE - 1}) GROUP BY space, tbl
         ON CONFLICT DO UPDATE SET rows = rows + excluded.rows`,
      );
      await transaction.run(`UPDATE app_uncounted SET first = first + ${COUNTED_AT_ONCE}`);
      await transaction.run("DELETE FROM app_uncounted WHERE first > last");
    });
    await pace.spend(COUNTED_AT_ONCE * MS_PER_COUNTED_ROW);
  }
}

/** The number of rows in each table that has any, even one that the schema has dropped. */
export async function rowsByTable(sql: Sql, space: string): Promise<Map<string, number>> {
  await countOlderRows(sql);
  const query = "SELECT tbl, rows FROM app_counts WHERE space = ? AND rows > 0 ORDER BY tbl";
  return new Map((await sql.all<{ tbl: string; rows: number }>(query, space)).map(({ tbl, rows }) => [tbl, rows]));
}

/** The number of rows in one table, unless older rows have yet to be counted. */
export async function knownRows(sql: SqlExecutor, space: string, table: string): Promise<number | undefined> {
  const query = `SELECT coalesce((SELECT rows FROM app_counts WHERE space = ? AND tbl = ?), 0) AS rows
    WHERE NOT EXISTS (SELECT 1 FROM app_uncounted)`;
  return (await sql.get<{ rows: number }>(query, space, table))?.rows;
}

/** Marks a new space as unfinished, until it is kept or discarded. */
export const setAside = (transaction: SqlExecutor, space: string, source?: string, recipe?: string): Promise<void> =>
  transaction.run("INSERT INTO app_asides VALUES (?, ?, ?, ?)", space, source ?? null, recipe ?? null, clock.now());

export const keepSpace = (sql: SqlExecutor, space: string): Promise<void> =>
  sql.run("DELETE FROM app_asides WHERE space = ?", space);

/** Leaves a space to the sweep. Until then it can still be read. */
export async function discardSpace(transaction: SqlExecutor, space: string): Promise<void> {
  await keepSpace(transaction, space);
  await transaction.run("INSERT OR IGNORE INTO app_discarded VALUES (?)", space);
}

/** Discards the unfinished spaces that meet a SQL condition. */
export async function discardAsides(
  transaction: SqlExecutor,
  condition: string,
  ...values: (string | number)[]
): Promise<void> {
  await transaction.run(
    `INSERT OR IGNORE INTO app_discarded SELECT space FROM app_asides WHERE ${condition}`,
    ...values,
  );
  await transaction.run(`DELETE FROM app_asides WHERE ${condition}`, ...values);
}

export const discardIndexes = (sql: SqlExecutor, space: string): Promise<void> =>
  sql.run("UPDATE app_indexes SET space = ? WHERE space = ?", NO_SPACE, space);

export async function discardedSpaces(sql: SqlExecutor): Promise<string[]> {
  return (await sql.all<{ space: string }>("SELECT space FROM app_discarded")).map(({ space }) => space);
}
