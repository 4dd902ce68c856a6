import { migrate, type Sql } from "../../storage/sql.ts";

// As a queue of jobs does, a box belongs to an app and not to a space. A Session has one for each scratch run.
const SCHEMA = [
  [
    // `key` is the local part of its Message-ID. `state_at` is when its next try is due, or when it ended. `title` is the
    // subject that lists show, and `head` the JSON of what else is small.
    `CREATE TABLE app_mail (
      id INTEGER PRIMARY KEY AUTOINCREMENT, box TEXT NOT NULL, key TEXT NOT NULL, author TEXT NOT NULL,
      state TEXT NOT NULL, at INTEGER NOT NULL, state_at INTEGER NOT NULL, expires_at INTEGER NOT NULL,
      tries INTEGER NOT NULL DEFAULT 0, bytes INTEGER NOT NULL, address TEXT NOT NULL, name TEXT NOT NULL,
      title TEXT NOT NULL, error TEXT, head TEXT
    ) STRICT`,
    "CREATE INDEX app_mail_by_state ON app_mail (box, state, author, state_at)",
    "CREATE INDEX app_mail_by_expiry ON app_mail (box, expires_at) WHERE state = 'waiting'",
    "CREATE INDEX app_mail_by_id ON app_mail (box, id)",
    // Part 0 is the text, 1 the HTML, and the rest are the attachments. An empty part has no row.
    `CREATE TABLE app_mail_parts (
      mail INTEGER NOT NULL, part INTEGER NOT NULL, chunk INTEGER NOT NULL, bytes BLOB NOT NULL,
      PRIMARY KEY (mail, part, chunk)
    ) STRICT`,
    `CREATE TABLE app_mail_totals (
      box TEXT NOT NULL, state TEXT NOT NULL, author TEXT NOT NULL, messages INTEGER NOT NULL, bytes INTEGER NOT NULL,
      PRIMARY KEY (box, state, author)
    ) STRICT`,
  ],
  ["CREATE INDEX app_mail_by_key ON app_mail (box, key)"],
];

export const migrateMail = (sql: Sql): Promise<void> => migrate(sql, "app_mail", SCHEMA);

/** Empties every box that a crash has left. */
export async function clearOutboxes(sql: Sql): Promise<void> {
  for (const table of ["app_mail", "app_mail_parts", "app_mail_totals"]) await sql.run(`DELETE FROM ${table}`);
}
