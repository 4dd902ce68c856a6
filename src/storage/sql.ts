import { applySqliteMigrations, type SqliteDatabase, type SqliteExecutor } from "@earendil-works/chord/sqlite";

/** Inside `transaction`, use only the executor that it hands over: the database itself waits for it to end. */
export type Sql = SqliteDatabase;
export type SqlExecutor = SqliteExecutor;

/** An open transaction as a database, for code that opens its own. Those all commit or roll back with it. */
export const within = (transaction: SqlExecutor): Sql => ({
  exec: (...args) => transaction.exec(...args),
  run: (...args) => transaction.run(...args),
  runCounted: (...args) => transaction.runCounted(...args),
  get: (...args) => transaction.get(...args),
  all: (...args) => transaction.all(...args),
  transaction: (work) => work(transaction),
  close: async () => {},
});

/**
 * Brings one part's tables up to date, recording their version in `<part>_schema`. Each element of `versions` holds
 * the statements of one version. Never change a released element: append one. A store from a newer release is refused.
 */
export function migrate(sql: Sql, part: string, versions: readonly (readonly string[])[]): Promise<void> {
  const migrations = versions.map((statements, index) => ({ version: index + 1, statements }));
  return applySqliteMigrations(sql, migrations, { table: `${part}_schema` });
}

/** Whether `migrate` has ever run for this part. Asking stores nothing, so an object that a stranger names stays empty. */
export async function hasPart(sql: Sql, part: string): Promise<boolean> {
  return (await sql.get("SELECT 1 FROM sqlite_master WHERE name = ?", `${part}_schema`)) !== undefined;
}
