// just-git holds all of a pack's objects in memory while it indexes them, and a small pack can unpack to more than an
// isolate has. So a pack is measured first, one object at a time. git's gitformat-pack(5) has the layout.
import { inflateSync } from "node:zlib";
import { ApiError } from "../../protocol/errors.ts";
import { formatMegabytes } from "../../protocol/limits.ts";

const MAX_UNPACKED_BYTES = 60_000_000;
const HEADER_BYTES = 12;
const HASH_BYTES = 20;
const OFFSET_DELTA = 6;
const REF_DELTA = 7;

/** Reads a number of seven bits to a byte, lowest first. */
function numberAt(bytes: Uint8Array, start: number): { value: number; end: number } {
  const end = start + bytes.subarray(start).findIndex((byte) => byte < 0x80) + 1;
  return { value: bytes.subarray(start, end).reduce((sum, byte, place) => sum + (byte & 0x7f) * 128 ** place, 0), end };
}

/** Gives undefined for what is no zlib stream, and throws for one that holds more than `size`. */
function inflateAt(pack: Uint8Array, start: number, size: number): { bytes: Uint8Array; end: number } | undefined {
  try {
    const inflated: unknown = inflateSync(pack.subarray(start), { info: true, maxOutputLength: size + 1 });
    // Node's types leave out what `info` gives.
    const { buffer, engine } = inflated as { buffer: Uint8Array; engine: { bytesWritten: number } };
    return { bytes: buffer, end: start + engine.bytesWritten };
  } catch (error) {
    if (error instanceof RangeError) throw new Error("An object in the git pack is larger than the pack says");
    return undefined;
  }
}

/** Each object's size, before it is inflated, and the size of each delta's result. Damage is left for just-git to name. */
function* sizesIn(pack: Uint8Array): Generator<number> {
  for (let at = HEADER_BYTES; at < pack.length - HASH_BYTES; ) {
    const { value, end } = numberAt(pack, at);
    // Three bits of the first byte are the type.
    const type = ((pack[at] ?? 0) >> 4) & 7;
    const size = Math.floor(value / 128) * 16 + (value % 16);
    yield size;
    const start = type === OFFSET_DELTA ? numberAt(pack, end).end : type === REF_DELTA ? end + HASH_BYTES : end;
    const object = inflateAt(pack, start, size);
    if (!object) return;
    // A delta starts with the size of its base, and then that of its result.
    if (type === OFFSET_DELTA || type === REF_DELTA) yield numberAt(object.bytes, numberAt(object.bytes, 0).end).value;
    at = object.end;
  }
}

export function checkUnpackedSize(pack: Uint8Array, limit = MAX_UNPACKED_BYTES): void {
  let total = 0;
  for (const size of sizesIn(pack)) {
    total += size;
    if (total > limit) throw new ApiError("too_large", `A git pack unpacks to at most ${formatMegabytes(limit)}`);
  }
}
