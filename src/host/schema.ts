import { migrateAuth } from "../auth/schema.ts";
import { migrateStores } from "../database/spaces.ts";
import { migrateBlobs } from "../storage/blobs.ts";
import { migrate, type Sql } from "../storage/sql.ts";
import { migrateValues } from "../storage/values.ts";
import { migrateLedgers } from "./migrations/ledger.ts";

const SCHEMA = [
  [
    // A blob stays for as long as a release or an upload holds it.
    "CREATE TABLE holds (holder TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (holder, hash)) STRICT, WITHOUT ROWID",
    "CREATE INDEX holds_by_hash ON holds (hash)",
    `CREATE TABLE releases (
      num INTEGER PRIMARY KEY AUTOINCREMENT, blob TEXT NOT NULL, build TEXT NOT NULL, created_at TEXT NOT NULL
    ) STRICT`,
    `CREATE TABLE backups (
      id INTEGER PRIMARY KEY AUTOINCREMENT, created_at TEXT NOT NULL, reason TEXT NOT NULL, rows INTEGER NOT NULL
    ) STRICT`,
    "CREATE TABLE owner_tickets (hash TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) STRICT",
    "CREATE TABLE preview_tokens (account_id TEXT PRIMARY KEY, token TEXT NOT NULL UNIQUE) STRICT",
    `CREATE TABLE subscriptions (
      socket TEXT NOT NULL, id TEXT NOT NULL, json TEXT NOT NULL, PRIMARY KEY (socket, id)
    ) STRICT, WITHOUT ROWID`,
    "CREATE TABLE receipts (key TEXT PRIMARY KEY, at INTEGER NOT NULL, result TEXT) STRICT, WITHOUT ROWID",
    "CREATE INDEX receipts_by_time ON receipts (at)",
    "CREATE TABLE logs (num INTEGER PRIMARY KEY AUTOINCREMENT, json TEXT NOT NULL) STRICT",
    "CREATE TABLE uploads (key TEXT PRIMARY KEY, hash TEXT NOT NULL, size INTEGER NOT NULL, type TEXT NOT NULL) STRICT",
  ],
  [
    `CREATE TABLE ended_visits (
      num INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, at INTEGER NOT NULL
    ) STRICT`,
    "CREATE INDEX ended_visits_by_time ON ended_visits (at)",
    "CREATE INDEX ended_visits_by_kind ON ended_visits (kind, num)",
    `CREATE TABLE moves (
      ticket TEXT PRIMARY KEY, challenge TEXT NOT NULL, visit TEXT NOT NULL, absorbed TEXT NOT NULL,
      blob TEXT NOT NULL, size INTEGER NOT NULL, sender TEXT NOT NULL, expires_at INTEGER NOT NULL
    ) STRICT`,
    // Where browsers keep visitors: a host name, or a path on the builder.
    "CREATE TABLE places (place TEXT PRIMARY KEY) STRICT",
    // An app that is live already has had them in its frame. Its slug is filled in once its address is known.
    "INSERT INTO places SELECT '/a/' WHERE EXISTS (SELECT 1 FROM releases)",
  ],
  [
    // Backups have uploads too. An upload keeps its blob without a hold.
    `CREATE TABLE app_uploads (
      space TEXT NOT NULL, key TEXT NOT NULL, hash TEXT NOT NULL, size INTEGER NOT NULL, type TEXT NOT NULL,
      uploader TEXT, PRIMARY KEY (space, key)
    ) STRICT, WITHOUT ROWID`,
    "CREATE INDEX app_uploads_by_hash ON app_uploads (hash)",
    "INSERT INTO app_uploads SELECT 'app', key, hash, size, type, NULL FROM uploads",
    "DROP TABLE uploads",
    "DELETE FROM holds WHERE holder GLOB 'upload:*'",
    "ALTER TABLE backups ADD COLUMN release INTEGER",
    "ALTER TABLE backups ADD COLUMN hidden_rows INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE backups ADD COLUMN uploads INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE backups ADD COLUMN bytes INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE backups ADD COLUMN content TEXT NOT NULL DEFAULT ''",
    `UPDATE backups SET content = CAST(backups.id AS TEXT), bytes = app_spaces.bytes, hidden_rows = (
      SELECT count(*) FROM app_rows
      WHERE space = app_spaces.space AND tbl NOT IN (SELECT key FROM json_each(app_spaces.schema))
    ) FROM app_spaces WHERE app_spaces.space = 'backup:' || backups.id`,
  ],
  [
    "CREATE TABLE owner_passes (id TEXT PRIMARY KEY, holder TEXT NOT NULL UNIQUE, expires_at INTEGER NOT NULL) STRICT",
    // `SHARED_PASS`, for the owner sessions and tickets that a live app has given out already.
    "INSERT INTO owner_passes SELECT '', '', (unixepoch() + 30 * 24 * 60 * 60) * 1000 WHERE EXISTS (SELECT 1 FROM releases)",
    "ALTER TABLE owner_tickets ADD COLUMN pass TEXT NOT NULL DEFAULT ''",
  ],
  [
    // The space that an import or a restore replaces becomes its backup, under the name that it has.
    "ALTER TABLE backups ADD COLUMN space TEXT NOT NULL DEFAULT ''",
    "UPDATE backups SET space = 'backup:' || id",
    "CREATE INDEX app_uploads_by_uploader ON app_uploads (space, uploader)",
    "CREATE TABLE upload_totals (space TEXT PRIMARY KEY, count INTEGER NOT NULL, bytes INTEGER NOT NULL) STRICT",
    "INSERT INTO upload_totals SELECT space, count(*), sum(size) FROM app_uploads GROUP BY space",
    `CREATE TRIGGER app_upload_added AFTER INSERT ON app_uploads BEGIN
      INSERT INTO upload_totals VALUES (new.space, 1, new.size)
      ON CONFLICT DO UPDATE SET count = count + 1, bytes = bytes + new.size;
    END`,
    `CREATE TRIGGER app_upload_deleted AFTER DELETE ON app_uploads BEGIN
      UPDATE upload_totals SET count = count - 1, bytes = bytes - old.size WHERE space = old.space;
      DELETE FROM upload_totals WHERE space = old.space AND count = 0;
    END`,
    // Guests who have signed in, while their rows and uploads are passing to the account.
    "CREATE TABLE hand_overs (guest TEXT PRIMARY KEY, account TEXT NOT NULL) STRICT",
  ],
  ["CREATE TABLE watches (part INTEGER PRIMARY KEY, json TEXT NOT NULL) STRICT"],
  ["ALTER TABLE backups ADD COLUMN kind TEXT NOT NULL DEFAULT 'action'"],
];

export const HOST_PART = "host";

export async function migrateHost(sql: Sql): Promise<void> {
  await migrateValues(sql);
  await migrateBlobs(sql);
  await migrateStores(sql);
  await migrate(sql, HOST_PART, SCHEMA);
  await migrateLedgers(sql);
  await migrateAuth(sql);
}
