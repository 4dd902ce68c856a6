import { sha256Hex } from "../lib/digest.ts";
import { migrate, type Sql, type SqlExecutor } from "./sql.ts";

const CHUNK_BYTES = 1024 * 1024;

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

/** Stores the bytes and gives their hash. Call it in the transaction that records that hash. */
export async function putBlob(transaction: SqlExecutor, bytes: Uint8Array): Promise<string> {
  const hash = sha256Hex(bytes);
  if (await hasBlob(transaction, hash)) return hash;
  const parts = Math.max(1, Math.ceil(bytes.length / CHUNK_BYTES));
  for (let part = 0; part < parts; part++) {
    const chunk = new Uint8Array(bytes.subarray(part * CHUNK_BYTES, (part + 1) * CHUNK_BYTES));
    await transaction.run("INSERT INTO blob_chunks (hash, part, bytes) VALUES (?, ?, ?)", hash, part, chunk);
  }
  return hash;
}

export async function readBlob(sql: SqlExecutor, hash: string): Promise<Uint8Array<ArrayBuffer>> {
  const chunks = await sql.all<{ bytes: Uint8Array }>(
    "SELECT bytes FROM blob_chunks WHERE hash = ? ORDER BY part",
    hash,
  );
  if (chunks.length === 0) throw new Error(`The stored content ${hash} is missing`);
  const joined = new Uint8Array(chunks.reduce((size, { bytes }) => size + bytes.length, 0));
  for (const [part, { bytes }] of chunks.entries()) joined.set(bytes, part * CHUNK_BYTES);
  return joined;
}

export function deleteBlob(sql: SqlExecutor, hash: string): Promise<void> {
  return sql.run("DELETE FROM blob_chunks WHERE hash = ?", hash);
}
