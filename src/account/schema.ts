import { migrate, type Sql } from "../storage/sql.ts";
import { migrateValues } from "../storage/values.ts";

export const ACCOUNT_PART = "account";

const SCHEMA = [
  [
    "CREATE TABLE sign_ins (hash TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) STRICT",
    "CREATE TABLE projects (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL) STRICT",
  ],
  ["CREATE TABLE tokens (service TEXT PRIMARY KEY, token TEXT NOT NULL) STRICT"],
  [
    "ALTER TABLE sign_ins RENAME TO credentials",
    "ALTER TABLE credentials ADD COLUMN kind TEXT NOT NULL DEFAULT 'sign_in'",
    "ALTER TABLE credentials ADD COLUMN label TEXT NOT NULL DEFAULT 'A browser'",
    "ALTER TABLE credentials ADD COLUMN created_at INTEGER NOT NULL DEFAULT 0",
    "UPDATE credentials SET created_at = expires_at - 30 * 24 * 60 * 60 * 1000",
    // Tells whether the basis is still the same, without the secret.
    "ALTER TABLE credentials ADD COLUMN basis_check TEXT",
    // The projects in which a credential may have a socket or a Preview URL.
    "CREATE TABLE visits (credential TEXT NOT NULL, project TEXT NOT NULL, PRIMARY KEY (credential, project)) STRICT",
    "ALTER TABLE projects ADD COLUMN role TEXT NOT NULL DEFAULT 'owner'",
    "ALTER TABLE projects ADD COLUMN has_app_run INTEGER NOT NULL DEFAULT 0",
    "CREATE TABLE run_slots (project TEXT PRIMARY KEY) STRICT",
  ],
  // 0.1.0 did not record where a credential had chosen "Open as owner".
  ["INSERT OR IGNORE INTO visits SELECT substr(hash, 1, 16), id FROM credentials, projects WHERE role = 'owner'"],
];

export async function migrateAccount(sql: Sql): Promise<void> {
  await migrateValues(sql);
  await migrate(sql, ACCOUNT_PART, SCHEMA);
}
