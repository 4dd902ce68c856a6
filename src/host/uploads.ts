import { MS_PER, writeInBatches } from "../database/batches.ts";
import { tooLarge } from "../http/streams.ts";
import { Pace } from "../lib/pace.ts";
import { ApiError } from "../protocol/errors.ts";
import { formatMegabytes, MAX_UPLOAD_BYTES, MAX_UPLOADS_BYTES } from "../protocol/limits.ts";
import type { UploadInfo } from "../protocol/uploads.ts";
import { putBlob } from "../storage/blobs.ts";
import type { Sql, SqlExecutor } from "../storage/sql.ts";
import { deleteUnused } from "./blob-refs.ts";

const BLOCKED_TYPE =
  /html|javascript|ecmascript|x-(?:msdownload|msdos-program|executable|elf|mach-binary|sh$)|portable-executable/;

export const UPLOAD_KEY = "(?:public|private)/[0-9a-f]+";

/** An upload belongs to a space, as a row does. Spaces that have the same file share its bytes. */
export interface Upload {
  key: string;
  type: string;
  /** A user's id. An upload from 0.1.0 has none. */
  uploader: string | null;
}

type StoredUpload = Upload & { hash: string; size: number };

const COLUMNS = "key, hash, size, type, uploader";
const UPLOADS_AT_ONCE = 200;

export function checkUploadType(type: string): void {
  if (BLOCKED_TYPE.test(type))
    throw new ApiError("blocked_type", `Pages, scripts and programs cannot be uploaded (${type})`);
}

export async function measureUploads(sql: SqlExecutor, space: string): Promise<{ count: number; bytes: number }> {
  const query = "SELECT count, bytes FROM upload_totals WHERE space = ?";
  return (await sql.get<{ count: number; bytes: number }>(query, space)) ?? { count: 0, bytes: 0 };
}

/** Those of one guest, or of all. */
export async function measureGuestUploads(
  sql: SqlExecutor,
  space: string,
  userId?: string,
): Promise<{ count: number; bytes: number }> {
  const query = `SELECT count(*) AS count, coalesce(sum(size), 0) AS bytes FROM app_uploads INDEXED BY app_uploads_by_uploader
    WHERE space = ? AND uploader BETWEEN ? AND ?`;
  const found = await sql.get<{ count: number; bytes: number }>(query, space, userId ?? "guest:", userId ?? "guest;");
  return found ?? { count: 0, bytes: 0 };
}

export async function checkRoomFor(sql: SqlExecutor, space: string, size: number): Promise<void> {
  if ((await measureUploads(sql, space)).bytes + size > MAX_UPLOADS_BYTES)
    throw new ApiError("too_large", `An app's uploads hold at most ${formatMegabytes(MAX_UPLOADS_BYTES)}`);
}

export async function addUpload(
  transaction: SqlExecutor,
  space: string,
  { key, type, uploader }: Upload,
  bytes: Uint8Array,
): Promise<void> {
  if (bytes.length > MAX_UPLOAD_BYTES) throw tooLarge("One upload", MAX_UPLOAD_BYTES);
  await checkRoomFor(transaction, space, bytes.length);
  const values = [space, key, await putBlob(transaction, bytes), bytes.length, type, uploader];
  await transaction.run("INSERT INTO app_uploads VALUES (?, ?, ?, ?, ?, ?)", ...values);
}

export const findUpload = (sql: SqlExecutor, space: string, key: string): Promise<StoredUpload | undefined> =>
  sql.get<StoredUpload>(`SELECT ${COLUMNS} FROM app_uploads WHERE space = ? AND key = ?`, space, key);

/** As an app's rules and handlers see it. */
export async function describeUpload(
  { sql, space }: { sql: SqlExecutor; space: string },
  key: string,
): Promise<UploadInfo | undefined> {
  const found = await findUpload(sql, space, key);
  const isPublic = key.startsWith("public/");
  return found && { key, type: found.type, size: found.size, isPublic, ownerId: found.uploader };
}

/** A batch at a time, without their bytes. */
export async function* uploadsIn(sql: Sql, space: string): AsyncGenerator<StoredUpload[]> {
  const query = `SELECT ${COLUMNS} FROM app_uploads WHERE space = ? AND key > ? ORDER BY key LIMIT ${UPLOADS_AT_ONCE}`;
  const pace = new Pace();
  for (let after = ""; ; ) {
    const uploads = await sql.all<StoredUpload>(query, space, after);
    const last = uploads.at(-1);
    if (!last) return;
    yield uploads;
    await pace.spend(uploads.length * 2 * MS_PER.readRow);
    after = last.key;
  }
}

export async function deleteUpload(transaction: SqlExecutor, space: string, key: string): Promise<void> {
  const query = "DELETE FROM app_uploads WHERE space = ? AND key = ? RETURNING hash";
  await deleteUnused(transaction, await transaction.all<{ hash: string }>(query, space, key));
}

export async function clearUploads(sql: Sql, space: string): Promise<void> {
  for await (const uploads of uploadsIn(sql, space)) {
    await writeInBatches(sql, uploads, async (transaction, { key, size }) => {
      await deleteUpload(transaction, space, key);
      return 2 * MS_PER.writtenRow + (size * MS_PER.byte) / 4;
    });
  }
}

/** Gives `to` those uploads of `from` whose keys it lacks, unless the two together are past the limit. */
export async function copyUploads(sql: Sql, from: string, to: string): Promise<void> {
  let { bytes } = await measureUploads(sql, to);
  if (bytes + (await measureUploads(sql, from)).bytes > MAX_UPLOADS_BYTES) {
    for await (const uploads of uploadsIn(sql, from))
      for (const { key, size } of uploads) if (!(await findUpload(sql, to, key))) bytes += size;
    if (bytes > MAX_UPLOADS_BYTES) return;
  }
  const copy = `INSERT INTO app_uploads SELECT ?, ${COLUMNS} FROM app_uploads WHERE space = ? AND key = ? ON CONFLICT DO NOTHING`;
  for await (const uploads of uploadsIn(sql, from)) {
    await writeInBatches(sql, uploads, async (transaction, { key }) => {
      await transaction.run(copy, to, from, key);
      return MS_PER.writtenRow;
    });
  }
}

/** Whether `other` has every upload of `space`. */
export async function hasUploadsOf(sql: Sql, other: string, space: string): Promise<boolean> {
  for await (const uploads of uploadsIn(sql, space)) {
    for (const upload of uploads)
      if (JSON.stringify(upload) !== JSON.stringify(await findUpload(sql, other, upload.key))) return false;
  }
  return true;
}

/** Moves one batch of a user's uploads to another user, and says whether that was all. */
export async function passUploadsOn(sql: SqlExecutor, space: string, from: string, to: string): Promise<boolean> {
  const some = `SELECT key FROM app_uploads INDEXED BY app_uploads_by_uploader
    WHERE space = ?1 AND uploader = ?2 LIMIT ${UPLOADS_AT_ONCE}`;
  const update = `UPDATE app_uploads SET uploader = ?3 WHERE space = ?1 AND key IN (${some})`;
  return from === to || (await sql.runCounted(update, space, from, to)) < UPLOADS_AT_ONCE;
}
