// zlib a piece at a time, for objects that would take too long or too much memory at once.
import { createDeflate, createInflate, deflateSync, inflateSync } from "node:zlib";
import { Pace } from "../../../lib/pace.ts";
import { piecesOf, type Ranged } from "../../../storage/ranges.ts";

/** What is done in one call. */
export const SMALL_BYTES = 256 * 1024;
/** One piece can inflate to a thousand times as much. */
const DEFLATED_PIECE_BYTES = 16 * 1024;
const CALL_MS = 0.05;
const INFLATED_PER_MS = 100_000;
const DEFLATED_PER_MS = 20_000;

export type Write = (bytes: Uint8Array) => Promise<void>;

export const lengthOf = (parts: Uint8Array[]): number => parts.reduce((sum, { length }) => sum + length, 0);

const tooLong = () => new Error("A git object is larger than it says");

/** Gives undefined if it fails, so that the slow way can name the cause. */
function inflateAtOnce(deflated: Uint8Array, most: number): { bytes: Uint8Array; taken: number } | undefined {
  try {
    const inflated: unknown = inflateSync(deflated, { info: true, maxOutputLength: most + 1 });
    // Node's types leave out what `info` gives.
    const { buffer, engine } = inflated as { buffer: Uint8Array; engine: { bytesWritten: number } };
    return buffer.length > most ? undefined : { bytes: buffer, taken: engine.bytesWritten };
  } catch {
    return undefined;
  }
}

/** Hands `take` the pieces of the stream at `start`, which holds at most `most` bytes. Gives where the stream ends. */
export async function inflateAt(source: Ranged, start: number, most: number, take: (piece: Uint8Array) => void) {
  const pace = new Pace();
  const isSmall = most <= SMALL_BYTES || source.size - start <= DEFLATED_PIECE_BYTES;
  const whole =
    isSmall && inflateAtOnce(await source.read(start, most + (most >> 3) + 64), Math.min(most, SMALL_BYTES));
  if (whole) {
    take(whole.bytes);
    await pace.spend(CALL_MS + whole.bytes.length / INFLATED_PER_MS);
    return start + whole.taken;
  }

  const stream = createInflate({ chunkSize: 64 * 1024 });
  const failed = Promise.withResolvers<never>();
  failed.promise.catch(() => {});
  let [fed, size] = [0, 0];
  stream.on("error", failed.reject).on("data", (piece: Uint8Array) => {
    size += piece.length;
    try {
      if (size > most) throw tooLong();
      take(piece);
    } catch (error) {
      failed.reject(error);
      stream.destroy();
    }
  });
  const ended = new Promise((resolve) => stream.on("end", resolve));
  for await (const piece of piecesOf(source, start, source.size, DEFLATED_PIECE_BYTES)) {
    const before = size;
    await Promise.race([failed.promise, new Promise((resolve) => stream.write(piece, resolve))]);
    await pace.spend(CALL_MS + (size - before) / INFLATED_PER_MS);
    fed += piece.length;
    if (stream.bytesWritten < fed) break;
  }
  stream.end();
  await Promise.race([failed.promise, ended]);
  return start + stream.bytesWritten;
}

export async function deflateSmall(bytes: Uint8Array): Promise<Uint8Array> {
  await new Pace().spend(2 * CALL_MS + bytes.length / DEFLATED_PER_MS);
  return deflateSync(bytes);
}

/** Writes these parts as one stream. */
export async function deflateTo(write: Write, parts: Uint8Array[]): Promise<void> {
  if (lengthOf(parts) <= SMALL_BYTES) return write(await deflateSmall(Buffer.concat(parts)));
  const stream = createDeflate({ chunkSize: 64 * 1024 });
  const ready: Uint8Array[] = [];
  stream.on("data", (piece: Uint8Array) => ready.push(piece));
  const ended = new Promise((resolve, reject) => stream.on("end", resolve).on("error", reject));
  for (const part of parts) {
    for (let at = 0; at < part.length; at += SMALL_BYTES) {
      const piece = part.subarray(at, at + SMALL_BYTES);
      await new Promise((resolve) => stream.write(piece, resolve));
      await new Pace().spend(CALL_MS + piece.length / DEFLATED_PER_MS);
      for (const deflated of ready.splice(0)) await write(deflated);
    }
  }
  stream.end();
  await ended;
  for (const deflated of ready) await write(deflated);
}
