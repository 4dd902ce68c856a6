import { migrate, type Sql, type SqlExecutor } from "./sql.ts";

export function migrateValues(sql: Sql): Promise<void> {
  return migrate(sql, "named_values", [
    ["CREATE TABLE named_values (name TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT"],
  ]);
}

export interface StoredValue<T> {
  get(sql: SqlExecutor): Promise<T | undefined>;
  set(sql: SqlExecutor, value: T): Promise<void>;
  delete(sql: SqlExecutor): Promise<void>;
}

/** One small JSON value of an object. Its shape is a stored format: change it only with a migration. */
export function storedValue<T>(name: string): StoredValue<T> {
  return {
    async get(sql) {
      const row = await sql.get<{ json: string }>("SELECT json FROM named_values WHERE name = ?", name);
      return row && JSON.parse(row.json);
    },
    set: (sql, value) => sql.run("REPLACE INTO named_values (name, json) VALUES (?, ?)", name, JSON.stringify(value)),
    delete: (sql) => sql.run("DELETE FROM named_values WHERE name = ?", name),
  };
}
