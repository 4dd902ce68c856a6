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

/** Gives `to` the rows and indexes of `from`, in place of its own. Both must have one schema. */
export async function replaceRows(transaction: SqlExecutor, from: string, to: string): Promise<void> {
  await clearSpace(transaction, to, false);
  await transaction.run("DELETE FROM app_indexes WHERE space = ?", to);
  for (const table of ["app_rows", "app_indexes"]) {
    await transaction.run(`UPDATE ${table} SET space = ? WHERE space = ?`, to, from);
  }
}

/** Deletes every space whose name matches a GLOB pattern. */
export async function dropSpaces(sql: SqlExecutor, pattern: string): Promise<void> {
  for (const { space } of await sql.all<{ space: string }>("SELECT space FROM app_spaces WHERE space GLOB ?", pattern))
    await clearSpace(sql, space, true);
}
