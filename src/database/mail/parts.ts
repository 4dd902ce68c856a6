// A message's text, HTML and attachments, in chunks that fit a stored value and are sent one at a time.
import { Pace } from "../../lib/pace.ts";
import { ApiError } from "../../protocol/errors.ts";
import { msToStore } from "../../storage/blobs.ts";
import type { SqlExecutor } from "../../storage/sql.ts";

const CHUNK_BYTES = 256 * 1024;

export const PART = { text: 0, html: 1, firstAttachment: 2 };

export const noSuchMessage = (): ApiError => new ApiError("not_found", "There is no such message");

export async function putParts(transaction: SqlExecutor, mail: number, parts: Uint8Array[]): Promise<void> {
  for (const [part, bytes] of parts.entries()) {
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      const chunk = new Uint8Array(bytes.subarray(start, start + CHUNK_BYTES));
      await transaction.run("INSERT INTO app_mail_parts VALUES (?, ?, ?, ?)", mail, part, start / CHUNK_BYTES, chunk);
      await new Pace().spend(msToStore(chunk.length));
    }
  }
}

export const deleteParts = (transaction: SqlExecutor, mail: number): Promise<void> =>
  transaction.run("DELETE FROM app_mail_parts WHERE mail = ?", mail);

/** Throws if the message is deleted meanwhile, so that nobody gets half of a part. */
export async function* chunksOfPart(sql: SqlExecutor, mail: number, part: number, size: number) {
  const query = "SELECT bytes FROM app_mail_parts WHERE mail = ? AND part = ? AND chunk = ?";
  for (let chunk = 0; chunk * CHUNK_BYTES < size; chunk++) {
    const row = await sql.get<{ bytes: Uint8Array }>(query, mail, part, chunk);
    if (!row) throw noSuchMessage();
    yield row.bytes;
    await new Pace().spend(msToStore(row.bytes.length));
  }
}

export const readPart = async (sql: SqlExecutor, mail: number, part: number, size: number): Promise<Buffer> =>
  Buffer.concat(await Array.fromAsync(chunksOfPart(sql, mail, part, size)));
