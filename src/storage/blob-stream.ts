import { missingBlob } from "./blobs.ts";
import type { SqlExecutor } from "./sql.ts";

const PIECE_BYTES = 256 * 1024;

/** A content as a response's body. It is read as the client takes it, so a slow client holds little memory. */
export async function streamBlob(sql: SqlExecutor, hash: string): Promise<ReadableStream<Uint8Array>> {
  const query = "SELECT length(bytes) AS size FROM blob_chunks WHERE hash = ? ORDER BY part";
  const sizes = (await sql.all<{ size: number }>(query, hash)).map(({ size }) => size);
  if (sizes.length === 0) throw missingBlob(hash);
  const pieces = sizes.flatMap((size, part) =>
    Array.from({ length: Math.ceil(size / PIECE_BYTES) }, (_, n) => [n * PIECE_BYTES + 1, PIECE_BYTES, hash, part]),
  );
  const source = {
    // workerd makes this the Content-Length.
    expectedLength: sizes.reduce((sum, size) => sum + size, 0),
    async pull(controller: ReadableStreamDefaultController<Uint8Array>) {
      const piece = pieces.shift();
      if (!piece) return controller.close();
      const read = "SELECT substr(bytes, ?, ?) AS bytes FROM blob_chunks WHERE hash = ? AND part = ?";
      const found = await sql.get<{ bytes: Uint8Array }>(read, ...piece);
      if (!found) throw missingBlob(hash);
      controller.enqueue(found.bytes);
    },
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}
