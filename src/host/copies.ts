import { clearSpace, copySpace, spacesLike } from "../database/spaces.ts";
import { randomId } from "../lib/digest.ts";
import type { Sql, SqlExecutor } from "../storage/sql.ts";
import { clearUploads, copyUploads } from "./uploads.ts";

// A copy of an app's data is a space with its schema, rows and uploads.

const TEMPORARY = "temporary:";

/** Names a copy that lasts for one export, import or restore. */
export const temporarySpace = (): string => TEMPORARY + randomId(4);

export async function makeCopy(transaction: SqlExecutor, from: string, to: string): Promise<void> {
  await copySpace(transaction, from, to);
  await copyUploads(transaction, from, to);
}

export async function deleteCopy(transaction: SqlExecutor, space: string): Promise<void> {
  await clearSpace(transaction, space, true);
  await clearUploads(transaction, space);
}

/** Deletes whatever a crash has left of temporary copies. */
export function deleteTemporaryCopies(sql: Sql): Promise<void> {
  return sql.transaction(async (transaction) => {
    for (const space of await spacesLike(transaction, `${TEMPORARY}*`)) await deleteCopy(transaction, space);
  });
}
