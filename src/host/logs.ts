import type { LogEntry } from "../protocol/app.ts";
import type { StoredLogEntry } from "../protocol/data.ts";
import type { Sql } from "../storage/sql.ts";

const KEPT_ENTRIES = 1000;

/** The write queues behind any open transaction, so it is never rolled back. */
export async function appendLog(sql: Sql, side: StoredLogEntry["side"], entry: LogEntry): Promise<void> {
  const json = JSON.stringify({ ...entry, side, data: JSON.stringify(entry.data) });
  const added = await sql.get<{ num: number }>("INSERT INTO logs (json) VALUES (?) RETURNING num", json);
  await sql.run("DELETE FROM logs WHERE num <= ?", (added?.num ?? 0) - KEPT_ENTRIES);
}

export async function readLogs(sql: Sql, after: number, limit: number): Promise<StoredLogEntry[]> {
  const rows = await sql.all<{ num: number; json: string }>(
    "SELECT * FROM logs WHERE num > ? ORDER BY num DESC LIMIT ?",
    after,
    limit,
  );
  return rows.reverse().map(({ num, json }) => ({ num, ...JSON.parse(json) }));
}
