import { deleteBlob } from "../storage/blobs.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { readTree } from "./stored-tree.ts";

/** Deletes attachments. The bytes of one that was put in the app stay with the files and versions that hold them. */
export async function deleteAttachments(transaction: SqlExecutor, ids: string[]): Promise<void> {
  const deleted = await transaction.all<{ hash: string }>(
    "DELETE FROM attachments WHERE id IN (SELECT value FROM json_each(?)) RETURNING hash",
    JSON.stringify(ids),
  );
  if (deleted.length === 0) return;
  const unheld = new Set(deleted.map(({ hash }) => hash));
  const seen = new Set<string>();
  for (const { manifest } of await transaction.all<{ manifest: string }>("SELECT DISTINCT manifest FROM versions")) {
    for (const node of (await readTree(transaction, manifest, seen)).values())
      if (node.kind === "file") unheld.delete(node.hash);
  }
  for (const hash of unheld) {
    await transaction.run("DELETE FROM kept_blobs WHERE hash = ?", hash);
    const inFiles = "SELECT 1 FROM nodes WHERE hash = ?1 UNION ALL SELECT 1 FROM loose_blobs WHERE hash = ?1 LIMIT 1";
    if (!(await transaction.get(inFiles, hash))) await deleteBlob(transaction, hash);
  }
}
