import { sha256Hex } from "../lib/digest.ts";
import { rasterTypeOf } from "../lib/raster.ts";
import type { Attachment } from "../protocol/chat.ts";
import { ApiError } from "../protocol/errors.ts";
import { putBlob, readBlob } from "../storage/blobs.ts";
import { migrate, type Sql, type SqlExecutor } from "../storage/sql.ts";
import { deleteAttachments } from "./attachment-removal.ts";
import { keepBlob } from "./workspace.ts";

/** A picture is stored before its message is sent, and that may never be. */
const MAX_UNSENT = 50;

export function migrateAttachments(sql: Sql): Promise<void> {
  return migrate(sql, "attachments", [
    ["CREATE TABLE attachments (id TEXT PRIMARY KEY, hash TEXT NOT NULL, type TEXT NOT NULL) STRICT, WITHOUT ROWID"],
    // Numbers those that no message has taken yet, oldest first.
    ["ALTER TABLE attachments ADD COLUMN unsent INTEGER"],
  ]);
}

/** Keeps a picture for a chat, outside the project's files. The same bytes always get the same id. */
export async function storeAttachment(sql: Sql, bytes: Uint8Array): Promise<Attachment> {
  const contentType = rasterTypeOf(bytes)?.contentType;
  if (!contentType) throw new ApiError("bad_request", "An attachment must be a PNG, JPEG, WebP or GIF picture");
  const id = sha256Hex(bytes).slice(0, 16);
  await sql.transaction(async (transaction) => {
    const hash = await putBlob(transaction, bytes);
    await keepBlob(transaction, hash);
    await transaction.run(
      `INSERT INTO attachments VALUES (?, ?, ?, (SELECT ifnull(max(unsent), 0) + 1 FROM attachments))
       ON CONFLICT DO UPDATE SET unsent = excluded.unsent WHERE unsent IS NOT NULL`,
      ...[id, hash, contentType],
    );
    const oldest = "SELECT id FROM attachments WHERE unsent IS NOT NULL ORDER BY unsent DESC LIMIT -1 OFFSET ?";
    await deleteAttachments(
      transaction,
      (await transaction.all<{ id: string }>(oldest, MAX_UNSENT)).map(({ id }) => id),
    );
  });
  return { id, contentType };
}

async function rowOf(sql: SqlExecutor, id: string) {
  const row = await sql.get<{ hash: string; type: string }>("SELECT hash, type FROM attachments WHERE id = ?", id);
  if (!row) throw new ApiError("not_found", `There is no attachment ${id.slice(0, 100)}`);
  return row;
}

/** For a message. The picture then stays for as long as its chat does. */
export async function takeAttachment(sql: SqlExecutor, id: string): Promise<Attachment> {
  await sql.run("UPDATE attachments SET unsent = NULL WHERE id = ? AND unsent IS NOT NULL", id);
  return { id, contentType: (await rowOf(sql, id)).type };
}

export async function readAttachment(sql: SqlExecutor, id: string) {
  const { hash, type } = await rowOf(sql, id);
  return { bytes: await readBlob(sql, hash), contentType: type };
}
