import { LRUCache } from "lru-cache";
import { Pace } from "../lib/pace.ts";
import { CHUNK_BYTES, readInChunk } from "./blobs.ts";
import type { SqlExecutor } from "./sql.ts";

/** It divides a chunk, so that a window lies in one row. */
const WINDOW_BYTES = CHUNK_BYTES / 8;
const KEPT_WINDOWS = 16;
/** SQLite reads the whole chunk to give a part of it. */
const WINDOW_MS = 0.6;

/** Bytes that are read a range at a time. */
export interface Ranged {
  size: number;
  /** Gives less at the end. What it gives must not be changed. */
  read(start: number, length: number): Promise<Uint8Array>;
}

export const rangedOf = (bytes: Uint8Array): Ranged => ({
  size: bytes.length,
  read: async (start, length) => bytes.subarray(start, start + length),
});

export async function* piecesOf(source: Ranged, start = 0, end = source.size, most = WINDOW_BYTES) {
  for (let at = start; at < end; at += most) yield await source.read(at, Math.min(most, end - at));
}

/** For a stream that leaves the object. It reads only as fast as the other side does. */
export function streamOf(source: Ranged): ReadableStream<Uint8Array> {
  const { readable, writable } = new IdentityTransformStream();
  const writer = writable.getWriter();
  async function write(): Promise<void> {
    for await (const piece of piecesOf(source)) await writer.write(piece.slice());
    await writer.close();
  }
  write().catch((error) => writer.abort(error).catch(() => {}));
  return readable;
}

/** Reads ranges of blobs, and remembers the windows that it read last. */
export class BlobRanges {
  readonly #sql: SqlExecutor;
  readonly #windows = new LRUCache<string, Uint8Array>({ max: KEPT_WINDOWS });

  constructor(sql: SqlExecutor) {
    this.#sql = sql;
  }

  async #window(hash: string, start: number): Promise<Uint8Array> {
    const key = `${start} ${hash}`;
    const known = this.#windows.get(key);
    if (known) return known;
    const bytes = await readInChunk(this.#sql, hash, start, WINDOW_BYTES);
    this.#windows.set(key, bytes);
    await new Pace().spend((WINDOW_MS * bytes.length) / WINDOW_BYTES);
    return bytes;
  }

  open(hash: string, size: number): Ranged {
    const read = async (start: number, length: number) => {
      const end = Math.min(size, start + length);
      if (end <= start) return new Uint8Array();
      const first = start - (start % WINDOW_BYTES);
      if (end <= first + WINDOW_BYTES) return (await this.#window(hash, first)).subarray(start - first, end - first);
      const joined = new Uint8Array(end - start);
      for (let at = first; at < end; at += WINDOW_BYTES) {
        const window = await this.#window(hash, at);
        joined.set(window.subarray(Math.max(0, start - at), end - at), Math.max(0, at - start));
      }
      return joined;
    };
    return { size, read };
  }
}
