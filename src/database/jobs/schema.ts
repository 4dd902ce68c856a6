import { migrate, type Sql } from "../../storage/sql.ts";

// A queue belongs to an app and not to a space, so it outlasts a switch. A Session has one for each scratch run.
const SCHEMA = [
  [
    // `due_at` is when it next runs, or when it failed. `family` is the id of the first job of those that led to this one.
    `CREATE TABLE app_jobs (
      num INTEGER PRIMARY KEY, queue TEXT NOT NULL, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, name TEXT NOT NULL,
      state TEXT NOT NULL DEFAULT 'queued', at INTEGER NOT NULL, due_at INTEGER NOT NULL,
      tries INTEGER NOT NULL DEFAULT 0, cuts INTEGER NOT NULL DEFAULT 0, family TEXT NOT NULL, depth INTEGER NOT NULL,
      error TEXT, results TEXT, args TEXT NOT NULL
    ) STRICT`,
    "CREATE INDEX app_jobs_by_time ON app_jobs (queue, state, due_at)",
    "CREATE INDEX app_jobs_by_handler ON app_jobs (queue, kind, name, state, due_at)",
    "CREATE TABLE app_job_totals (queue TEXT PRIMARY KEY, jobs INTEGER NOT NULL, bytes INTEGER NOT NULL) STRICT",
    `CREATE TRIGGER app_job_added AFTER INSERT ON app_jobs BEGIN
      INSERT INTO app_job_totals VALUES (new.queue, 1, octet_length(new.args))
      ON CONFLICT DO UPDATE SET jobs = jobs + 1, bytes = bytes + excluded.bytes;
    END`,
    `CREATE TRIGGER app_job_deleted AFTER DELETE ON app_jobs BEGIN
      UPDATE app_job_totals SET jobs = jobs - 1, bytes = bytes - octet_length(old.args) WHERE queue = old.queue;
    END`,
    `CREATE TABLE app_job_families (
      queue TEXT NOT NULL, day INTEGER NOT NULL, family TEXT NOT NULL, added INTEGER NOT NULL,
      PRIMARY KEY (queue, day, family)
    ) STRICT, WITHOUT ROWID`,
    `CREATE TABLE app_last_runs (
      queue TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, at INTEGER NOT NULL, error TEXT,
      PRIMARY KEY (queue, kind, name)
    ) STRICT, WITHOUT ROWID`,
    `CREATE TABLE app_crons (
      queue TEXT NOT NULL, name TEXT NOT NULL, schedule TEXT NOT NULL, next_at INTEGER, PRIMARY KEY (queue, name)
    ) STRICT, WITHOUT ROWID`,
  ],
  ["ALTER TABLE app_jobs ADD COLUMN visitor TEXT"],
];

export const migrateJobs = (sql: Sql): Promise<void> => migrate(sql, "app_jobs", SCHEMA);
