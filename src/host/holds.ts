import { deleteBlob } from "../storage/blobs.ts";
import type { SqlExecutor } from "../storage/sql.ts";

export const hold = (sql: SqlExecutor, holder: string, hash: string): Promise<void> =>
  sql.run("INSERT OR IGNORE INTO holds VALUES (?, ?)", holder, hash);

/** Deletes each of these blobs that no holder and no upload has. */
export async function deleteUnused(sql: SqlExecutor, blobs: { hash: string }[]): Promise<void> {
  const uses = "SELECT 1 FROM holds WHERE hash = ? UNION ALL SELECT 1 FROM app_uploads WHERE hash = ? LIMIT 1";
  for (const { hash } of blobs) if (!(await sql.get(uses, hash, hash))) await deleteBlob(sql, hash);
}

export async function letGo(sql: SqlExecutor, holder: string): Promise<void> {
  await deleteUnused(sql, await sql.all<{ hash: string }>("DELETE FROM holds WHERE holder = ? RETURNING hash", holder));
}
