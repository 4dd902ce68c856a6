import { blobSize, CHUNK_BYTES, readInChunk } from "./blobs.ts";
import type { SqlExecutor } from "./sql.ts";

/** It divides a chunk, so that a piece lies in one row. */
const PIECE_BYTES = CHUNK_BYTES / 4;

/** A content as a response's body. It is read as the client takes it, so a slow client holds little memory. */
export async function streamBlob(
  sql: SqlExecutor,
  hash: string,
  range?: { start: number; end: number },
): Promise<ReadableStream<Uint8Array>> {
  let { start, end } = range ?? { start: 0, end: await blobSize(sql, hash) };
  const source = {
    // workerd makes this the Content-Length.
    expectedLength: end - start,
    async pull(controller: ReadableStreamDefaultController<Uint8Array>) {
      if (start >= end) return controller.close();
      const length = Math.min(PIECE_BYTES - (start % PIECE_BYTES), end - start);
      controller.enqueue(await readInChunk(sql, hash, start, length));
      start += length;
    },
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}
