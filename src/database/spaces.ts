import { migrate, type Sql, type SqlExecutor } from "../storage/sql.ts";

const resize = (row: "new" | "old") =>
  `UPDATE app_spaces SET bytes = bytes ${row === "new" ? "+" : "-"} length(CAST(${row}.json AS BLOB)) WHERE space = ${row}.space;`;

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
];

const SCHEMA_OF = "SELECT schema FROM app_spaces WHERE space = ?";

export const migrateStores = (sql: Sql): Promise<void> => migrate(sql, "app_data", SCHEMA);

/** Deletes a space's rows, or with `whole` the space too. */
export async function clearSpace(sql: SqlExecutor, space: string, whole: boolean): Promise<void> {
  await sql.run("DELETE FROM app_keys WHERE index_num IN (SELECT num FROM app_indexes WHERE space = ?)", space);
  for (const table of whole ? ["app_spaces", "app_rows", "app_indexes"] : ["app_rows"]) {
    await sql.run(`DELETE FROM ${table} WHERE space = ?`, space);
  }
}

/** The copy has the schema and the rows, and no indexes. */
export async function copySpace(transaction: SqlExecutor, from: string, to: string): Promise<void> {
  await transaction.run("INSERT INTO app_spaces SELECT ?, secret, schema, 0 FROM app_spaces WHERE space = ?", to, from);
  await transaction.run(
    "INSERT INTO app_rows (space, tbl, id, json) SELECT ?, tbl, id, json FROM app_rows WHERE space = ?",
    to,
    from,
  );
}

/** Gives `to` the schema, rows and indexes of `from`, in place of its own. */
export async function replaceRows(transaction: SqlExecutor, from: string, to: string): Promise<void> {
  await clearSpace(transaction, to, false);
  await transaction.run(`UPDATE app_spaces SET schema = (${SCHEMA_OF}) WHERE space = ?`, from, to);
  await transaction.run("DELETE FROM app_indexes WHERE space = ?", to);
  for (const table of ["app_rows", "app_indexes"]) {
    await transaction.run(`UPDATE ${table} SET space = ? WHERE space = ?`, to, from);
  }
}

/** The spaces whose names match a GLOB pattern. */
export async function spacesLike(sql: SqlExecutor, pattern: string): Promise<string[]> {
  const found = await sql.all<{ space: string }>("SELECT space FROM app_spaces WHERE space GLOB ?", pattern);
  return found.map(({ space }) => space);
}

export async function dropSpaces(sql: SqlExecutor, pattern: string): Promise<void> {
  for (const space of await spacesLike(sql, pattern)) await clearSpace(sql, space, true);
}

export const bytesOfRows = async (sql: SqlExecutor, space: string): Promise<number> =>
  (await sql.get<{ bytes: number }>("SELECT bytes FROM app_spaces WHERE space = ?", space))?.bytes ?? 0;

/** The number of rows in each table that has any, even one that the schema has dropped. */
export async function rowsByTable(sql: SqlExecutor, space: string): Promise<Map<string, number>> {
  const query = "SELECT tbl, count(*) AS rows FROM app_rows WHERE space = ? GROUP BY tbl ORDER BY tbl";
  return new Map((await sql.all<{ tbl: string; rows: number }>(query, space)).map(({ tbl, rows }) => [tbl, rows]));
}

/** Whether `other` has the schema of `space`, and every one of its rows unchanged. */
export async function hasRowsOf(sql: SqlExecutor, other: string, space: string): Promise<boolean> {
  if (await sql.get(`${SCHEMA_OF} EXCEPT ${SCHEMA_OF}`, space, other)) return false;
  const missing = await sql.get(
    `SELECT 1 FROM app_rows AS own WHERE space = ? AND NOT EXISTS (
      SELECT 1 FROM app_rows WHERE space = ? AND tbl = own.tbl AND id = own.id AND json = own.json
    ) LIMIT 1`,
    space,
    other,
  );
  return !missing;
}
