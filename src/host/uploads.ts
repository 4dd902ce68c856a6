import { tooLarge } from "../http/streams.ts";
import { ApiError } from "../protocol/errors.ts";
import { formatMegabytes, MAX_UPLOAD_BYTES, MAX_UPLOADS_BYTES } from "../protocol/limits.ts";
import { putBlob } from "../storage/blobs.ts";
import type { SqlExecutor } from "../storage/sql.ts";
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

type StoredUpload = Upload & { hash: string };

export function checkUploadType(type: string): void {
  if (BLOCKED_TYPE.test(type))
    throw new ApiError("blocked_type", `Pages, scripts and programs cannot be uploaded (${type})`);
}

export async function measureUploads(sql: SqlExecutor, space: string): Promise<{ count: number; bytes: number }> {
  const query = "SELECT count(*) AS count, total(size) AS bytes FROM app_uploads WHERE space = ?";
  return (await sql.get<{ count: number; bytes: number }>(query, space)) ?? { count: 0, bytes: 0 };
}

export async function addUpload(
  transaction: SqlExecutor,
  space: string,
  { key, type, uploader }: Upload,
  bytes: Uint8Array,
): Promise<void> {
  if (bytes.length > MAX_UPLOAD_BYTES) throw tooLarge("One upload", MAX_UPLOAD_BYTES);
  if ((await measureUploads(transaction, space)).bytes + bytes.length > MAX_UPLOADS_BYTES)
    throw new ApiError("too_large", `An app's uploads hold at most ${formatMegabytes(MAX_UPLOADS_BYTES)}`);
  const values = [space, key, await putBlob(transaction, bytes), bytes.length, type, uploader];
  await transaction.run("INSERT INTO app_uploads VALUES (?, ?, ?, ?, ?, ?)", ...values);
}

export const findUpload = (sql: SqlExecutor, space: string, key: string): Promise<StoredUpload | undefined> =>
  sql.get<StoredUpload>("SELECT key, type, uploader, hash FROM app_uploads WHERE space = ? AND key = ?", space, key);

export async function* eachUpload(sql: SqlExecutor, space: string): AsyncGenerator<StoredUpload> {
  const query = "SELECT key, type, uploader, hash FROM app_uploads WHERE space = ? AND key > ? ORDER BY key LIMIT 1";
  const after = (key: string) => sql.get<StoredUpload>(query, space, key);
  for (let upload = await after(""); upload; upload = await after(upload.key)) yield upload;
}

async function deleteWhere(transaction: SqlExecutor, condition: string, ...values: string[]): Promise<void> {
  const query = `DELETE FROM app_uploads WHERE ${condition} RETURNING hash`;
  await deleteUnused(transaction, await transaction.all<{ hash: string }>(query, ...values));
}

export const deleteUpload = (transaction: SqlExecutor, space: string, key: string): Promise<void> =>
  deleteWhere(transaction, "space = ? AND key = ?", space, key);

export const clearUploads = (transaction: SqlExecutor, space: string): Promise<void> =>
  deleteWhere(transaction, "space = ?", space);

/** Gives `to` the uploads of `from`. It keeps its own as well, unless the two together are past the limit. */
export async function copyUploads(transaction: SqlExecutor, from: string, to: string): Promise<void> {
  await deleteWhere(transaction, "space = ? AND key IN (SELECT key FROM app_uploads WHERE space = ?)", to, from);
  const [own, added] = [await measureUploads(transaction, to), await measureUploads(transaction, from)];
  if (own.bytes + added.bytes > MAX_UPLOADS_BYTES) await clearUploads(transaction, to);
  const copy = "INSERT INTO app_uploads SELECT ?, key, hash, size, type, uploader FROM app_uploads WHERE space = ?";
  await transaction.run(copy, to, from);
}

/** Whether `other` has every upload of `space`. */
export async function hasUploadsOf(sql: SqlExecutor, other: string, space: string): Promise<boolean> {
  const uploads = "SELECT key, hash, type, uploader FROM app_uploads WHERE space = ?";
  return !(await sql.get(`${uploads} EXCEPT ${uploads} LIMIT 1`, space, other));
}

export const passUploadsOn = (sql: SqlExecutor, space: string, fromUser: string, toUser: string): Promise<void> =>
  sql.run("UPDATE app_uploads SET uploader = ? WHERE space = ? AND uploader = ?", toUser, space, fromUser);
