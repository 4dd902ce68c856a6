import { deleteBlob } from "../storage/blobs.ts";
import type { SqlExecutor } from "../storage/sql.ts";

/** Keeps a blob for as long as `referrer`, such as a release, needs it. */
export const addBlobRef = (sql: SqlExecutor, referrer: string, hash: string): Promise<void> =>
  sql.run("INSERT OR IGNORE INTO holds VALUES (?, ?)", referrer, hash);

/** Deletes each of these blobs that nothing refers to, uploads included. */
export async function deleteUnused(sql: SqlExecutor, blobs: { hash: string }[]): Promise<void> {
  const uses = "SELECT 1 FROM holds WHERE hash = ? UNION ALL SELECT 1 FROM app_uploads WHERE hash = ? LIMIT 1";
  for (const { hash } of blobs) if (!(await sql.get(uses, hash, hash))) await deleteBlob(sql, hash);
}

export async function dropBlobRefs(sql: SqlExecutor, referrer: string): Promise<void> {
  await deleteUnused(
    sql,
    await sql.all<{ hash: string }>("DELETE FROM holds WHERE holder = ? RETURNING hash", referrer),
  );
}
