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

/** Once `signal` has aborted, each call fails with its reason. */
export function untilAborted(sql: Sql, signal: AbortSignal): Sql {
  const refuse = () => Promise.reject(signal.reason);
  return {
    exec: (...args) => (signal.aborted ? refuse() : sql.exec(...args)),
    run: (...args) => (signal.aborted ? refuse() : sql.run(...args)),
    runCounted: (...args) => (signal.aborted ? refuse() : sql.runCounted(...args)),
    get: (...args) => (signal.aborted ? refuse() : sql.get(...args)),
    all: (...args) => (signal.aborted ? refuse() : sql.all(...args)),
    transaction: (work) => (signal.aborted ? refuse() : sql.transaction(work)),
    close: () => sql.close(),
  };
}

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
