import { deleteBlob } from "../storage/blobs.ts";
import type { SqlExecutor } from "../storage/sql.ts";

export const hold = (sql: SqlExecutor, holder: string, hash: string): Promise<void> =>
  sql.run("INSERT OR IGNORE INTO holds VALUES (?, ?)", holder, hash);

/** Deletes each of the holder's blobs that nothing else holds. */
export async function letGo(sql: SqlExecutor, holder: string): Promise<void> {
  for (const { hash } of await sql.all<{ hash: string }>("DELETE FROM holds WHERE holder = ? RETURNING hash", holder)) {
    if (!(await sql.get("SELECT 1 FROM holds WHERE hash = ? LIMIT 1", hash))) await deleteBlob(sql, hash);
  }
}
