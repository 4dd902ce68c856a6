import { migrate, type Sql, type SqlExecutor } from "../storage/sql.ts";

// These tables are apart from an app's rows, so no handler, export, backup or restore reaches them.
const SCHEMA = [
  [
    `CREATE TABLE app_users (
      num INTEGER PRIMARY KEY, space TEXT NOT NULL, id TEXT NOT NULL, state TEXT NOT NULL, stamp TEXT NOT NULL,
      email TEXT, is_verified INTEGER NOT NULL, held_email TEXT, name TEXT NOT NULL, picture TEXT, google_id TEXT,
      hashing TEXT, password TEXT, password_at INTEGER, roles TEXT NOT NULL, networks TEXT NOT NULL,
      created_at INTEGER NOT NULL, seen_at INTEGER
    ) STRICT`,
    "CREATE UNIQUE INDEX app_users_by_id ON app_users (space, id)",
    "CREATE UNIQUE INDEX app_users_by_held_email ON app_users (space, held_email)",
    "CREATE UNIQUE INDEX app_users_by_google_id ON app_users (space, google_id)",
    "CREATE INDEX app_users_by_email ON app_users (space, email, hashing, password)",
    "CREATE INDEX app_users_deleted ON app_users (space, seen_at) WHERE state = 'deleted'",
    `CREATE TABLE app_codes (
      space TEXT NOT NULL, id TEXT NOT NULL, hash TEXT NOT NULL, email TEXT NOT NULL, user_id TEXT, json TEXT NOT NULL,
      guesses INTEGER NOT NULL, expires_at INTEGER NOT NULL, PRIMARY KEY (space, id)
    ) STRICT`,
    "CREATE INDEX app_codes_by_time ON app_codes (expires_at)",
    `CREATE TABLE app_tries (
      num INTEGER PRIMARY KEY, space TEXT NOT NULL, key TEXT NOT NULL, count INTEGER NOT NULL, ends_at INTEGER NOT NULL
    ) STRICT`,
    "CREATE UNIQUE INDEX app_tries_by_key ON app_tries (space, key)",
    "CREATE INDEX app_tries_by_time ON app_tries (ends_at)",
  ],
  ["CREATE INDEX app_users_in_order ON app_users (space, num, state)"],
];

export const migrateAuth = (sql: Sql): Promise<void> => migrate(sql, "auth", SCHEMA);

/** Forgets the accounts of one space, or else of all. */
export async function clearAuth(sql: SqlExecutor, space: string | null = null): Promise<void> {
  for (const table of ["app_users", "app_codes", "app_tries"])
    await sql.run(`DELETE FROM ${table} WHERE space = coalesce(?, space)`, space);
}
