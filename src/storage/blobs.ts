import { sha256Hex } from "../lib/digest.ts";
import { Pace } from "../lib/pace.ts";
import { migrate, type Sql, type SqlExecutor } from "./sql.ts";

export const CHUNK_BYTES = 1024 * 1024;

/** About how long it takes to hash and store, or to read and hash, one content. */
export const msToStore = (bytes: number): number => 0.1 + bytes / 100_000;

/** Bytes stored once under their SHA-256, in chunks that fit a SQLite value. */
export function migrateBlobs(sql: Sql): Promise<void> {
  return migrate(sql, "blobs", [
    [
      `CREATE TABLE blob_chunks (
        hash TEXT NOT NULL, part INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (hash, part)
      ) STRICT`,
    ],
  ]);
}

export async function hasBlob(sql: SqlExecutor, hash: string): Promise<boolean> {
  return (await sql.get("SELECT 1 FROM blob_chunks WHERE hash = ? AND part = 0", hash)) !== undefined;
}

export async function blobSize(sql: SqlExecutor, hash: string): Promise<number> {
  const query = "SELECT sum(length(bytes)) AS size FROM blob_chunks WHERE hash = ?";
  const size = (await sql.get<{ size: number | null }>(query, hash))?.size;
  if (typeof size !== "number") throw missingBlob(hash);
  return size;
}

/** Stores the bytes and gives their hash. Call it in the transaction that records that hash. */
export async function putBlob(transaction: SqlExecutor, bytes: Uint8Array, hash = sha256Hex(bytes)): Promise<string> {
  if (await hasBlob(transaction, hash)) return hash;
  const parts = Math.max(1, Math.ceil(bytes.length / CHUNK_BYTES));
  for (let part = 0; part < parts; part++) {
    const chunk = new Uint8Array(bytes.subarray(part * CHUNK_BYTES, (part + 1) * CHUNK_BYTES));
    await transaction.run("INSERT INTO blob_chunks (hash, part, bytes) VALUES (?, ?, ?)", hash, part, chunk);
    await new Pace().spend(msToStore(chunk.length));
  }
  return hash;
}

/** Reads a chunk at a time, so that memory holds a large content only once. */
export async function readBlob(sql: SqlExecutor, hash: string): Promise<Uint8Array<ArrayBuffer>> {
  async function chunk(part: number): Promise<Uint8Array<ArrayBuffer>> {
    const query = "SELECT bytes FROM blob_chunks WHERE hash = ? AND part = ?";
    const row = await sql.get<{ bytes: Uint8Array<ArrayBuffer> }>(query, hash, part);
    if (!row) throw missingBlob(hash);
    return row.bytes;
  }
  const first = await chunk(0);
  if (first.length < CHUNK_BYTES) return first;
  const size = await blobSize(sql, hash);
  const joined = new Uint8Array(size);
  joined.set(first);
  for (let part = 1; part * CHUNK_BYTES < size; part++) joined.set(await chunk(part), part * CHUNK_BYTES);
  return joined;
}

/** Reads within one chunk, and gives less at its end. */
export async function readInChunk(sql: SqlExecutor, hash: string, start: number, length: number): Promise<Uint8Array> {
  const row = await sql.get<{ bytes: Uint8Array }>(
    "SELECT substr(bytes, ?, ?) AS bytes FROM blob_chunks WHERE hash = ? AND part = ?",
    ...[(start % CHUNK_BYTES) + 1, length, hash, Math.floor(start / CHUNK_BYTES)],
  );
  if (!row) throw missingBlob(hash);
  return row.bytes;
}

export const missingBlob = (hash: string): Error => new Error(`The stored content ${hash} is missing`);

export function deleteBlob(sql: SqlExecutor, hash: string): Promise<void> {
  return sql.run("DELETE FROM blob_chunks WHERE hash = ?", hash);
}
