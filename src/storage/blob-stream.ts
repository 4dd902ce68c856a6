import { blobSize, CHUNK_BYTES, readInChunk } from "./blobs.ts";
import type { SqlExecutor } from "./sql.ts";

/** It divides a chunk, so that a piece lies in one row. */
const PIECE_BYTES = CHUNK_BYTES / 4;

/** A content as a response's body. It is read as the client takes it, so a slow client holds little memory. */
export async function streamBlob(sql: SqlExecutor, hash: string): Promise<ReadableStream<Uint8Array>> {
  const size = await blobSize(sql, hash);
  let start = 0;
  const source = {
    // workerd makes this the Content-Length.
    expectedLength: size,
    async pull(controller: ReadableStreamDefaultController<Uint8Array>) {
      if (start >= size) return controller.close();
      controller.enqueue(await readInChunk(sql, hash, start, PIECE_BYTES));
      start += PIECE_BYTES;
    },
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}
