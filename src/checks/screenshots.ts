import { sha256Hex } from "../lib/digest.ts";
import { migrate, type Sql } from "../storage/sql.ts";

/** For each project. Older pictures go. */
const KEPT_BYTES = 20_000_000;
export const MAX_SCREENSHOT_BYTES = 1_400_000;

export const migrateScreenshots = (sql: Sql): Promise<void> =>
  migrate(sql, "screenshots", [
    ["CREATE TABLE screenshots (num INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, jpeg BLOB NOT NULL) STRICT"],
  ]);

/** Gives its id. */
export async function storeScreenshot(sql: Sql, jpeg: Uint8Array): Promise<string> {
  const id = sha256Hex(jpeg).slice(0, 16);
  await sql.run("REPLACE INTO screenshots (id, jpeg) VALUES (?, ?)", id, jpeg);
  const totals = "SELECT num, sum(length(jpeg)) OVER (ORDER BY num DESC) AS bytes FROM screenshots";
  await sql.run(`DELETE FROM screenshots WHERE num IN (SELECT num FROM (${totals}) WHERE bytes > ?)`, KEPT_BYTES);
  return id;
}

export async function readScreenshot(sql: Sql, id: string): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const row = await sql.get<{ jpeg: Uint8Array }>("SELECT jpeg FROM screenshots WHERE id = ?", id);
  return row && new Uint8Array(row.jpeg);
}
