import { migrate, type Sql } from "../../storage/sql.ts";

// Payments belong to an app and not to a space, so they outlast a restore. A Session has a `book` for each scratch run.
const SCHEMA = [
  [
    // `check_at` is when Stripe is next asked about it. `hints` counts the reasons to, so that none is missed during an answer.
    `CREATE TABLE app_checkouts (
      num INTEGER PRIMARY KEY AUTOINCREMENT, book TEXT NOT NULL, id TEXT NOT NULL UNIQUE, created_at INTEGER NOT NULL,
      reference TEXT NOT NULL, user_id TEXT, email TEXT, terms TEXT NOT NULL, state TEXT NOT NULL DEFAULT 'new', mode TEXT,
      opened_at INTEGER, session_id TEXT, session_url TEXT, subscription_id TEXT, subscription TEXT, cancel TEXT,
      check_at INTEGER, hints INTEGER NOT NULL DEFAULT 0, failures INTEGER NOT NULL DEFAULT 0, problem TEXT
    ) STRICT`,
    "CREATE INDEX app_checkouts_by_book ON app_checkouts (book, num)",
    "CREATE INDEX app_checkouts_by_state ON app_checkouts (book, state, created_at)",
    "CREATE INDEX app_checkouts_by_user ON app_checkouts (book, user_id)",
    "CREATE INDEX app_checkouts_by_reference ON app_checkouts (reference)",
    "CREATE INDEX app_checkouts_by_email ON app_checkouts (email) WHERE email IS NOT NULL",
    "CREATE INDEX app_checkouts_by_time ON app_checkouts (book, check_at) WHERE check_at IS NOT NULL",
    "CREATE INDEX app_checkouts_by_session ON app_checkouts (session_id) WHERE session_id IS NOT NULL",
    "CREATE INDEX app_checkouts_by_subscription ON app_checkouts (subscription_id) WHERE subscription_id IS NOT NULL",
    // `intent` is what Stripe refunds. With `is_stale`, its refunds are read again.
    `CREATE TABLE app_payments (
      num INTEGER PRIMARY KEY, book TEXT NOT NULL, id TEXT NOT NULL UNIQUE, checkout TEXT NOT NULL, intent TEXT,
      cents INTEGER NOT NULL, at INTEGER NOT NULL, is_stale INTEGER NOT NULL DEFAULT 0
    ) STRICT`,
    "CREATE INDEX app_payments_by_checkout ON app_payments (checkout, num)",
    "CREATE INDEX app_payments_by_intent ON app_payments (intent)",
    "CREATE INDEX app_payments_by_time ON app_payments (book, at)",
    `CREATE TABLE app_refunds (
      num INTEGER PRIMARY KEY, book TEXT NOT NULL, id TEXT NOT NULL UNIQUE, checkout TEXT NOT NULL, payment TEXT NOT NULL,
      cents INTEGER NOT NULL, state TEXT NOT NULL, error TEXT
    ) STRICT`,
    "CREATE INDEX app_refunds_by_checkout ON app_refunds (checkout, num)",
    `CREATE TABLE app_hook_calls (
      num INTEGER PRIMARY KEY AUTOINCREMENT, book TEXT NOT NULL, checkout TEXT NOT NULL, hook TEXT NOT NULL,
      event TEXT NOT NULL, at INTEGER NOT NULL, state TEXT NOT NULL DEFAULT 'waiting', due_at INTEGER NOT NULL DEFAULT 0,
      tries INTEGER NOT NULL DEFAULT 0, error TEXT, done_at INTEGER
    ) STRICT`,
    "CREATE INDEX app_hook_calls_by_state ON app_hook_calls (book, state, hook, due_at)",
    "CREATE INDEX app_hook_calls_by_checkout ON app_hook_calls (checkout, state, num)",
    // The earlier times during which a call's writes were in the rows, and so are in the backups of those times.
    `CREATE TABLE app_hook_spans (
      book TEXT NOT NULL, hook_call INTEGER NOT NULL, from_at INTEGER NOT NULL, to_at INTEGER NOT NULL
    ) STRICT`,
  ],
  [
    // A payer's address is in the checkout alone. With `is_forgotten` their account has been deleted, and none is kept.
    "ALTER TABLE app_checkouts ADD COLUMN is_forgotten INTEGER NOT NULL DEFAULT 0",
    "UPDATE app_hook_calls SET event = json_remove(event, '$.email')",
  ],
];

export const PAYMENT_TABLES = ["app_hook_spans", "app_hook_calls", "app_refunds", "app_payments", "app_checkouts"];

export const migratePayments = (sql: Sql): Promise<void> => migrate(sql, "app_payments", SCHEMA);
