// An object as copies from another and new bytes. gitformat-pack(5) has the layout.
import { Pace } from "../../../lib/pace.ts";
import { allocate } from "./object.ts";

const COPY = 0x80;
const MAX_INSERT_BYTES = 127;
const MAX_COPY_BYTES = 0x10000;
/** The shortest match that is looked for. */
const BLOCK_BYTES = 32;
const MULTIPLIER = 0x01000193;
const BYTES_PER_MS = 50_000;
const STRETCH_BYTES = 256 * 1024;

/** Reads a number of seven bits to a byte, lowest first. */
export function numberAt(bytes: Uint8Array, start: number): { value: number; end: number } {
  for (let at = start, value = 0, unit = 1; ; unit *= 128) {
    const byte = bytes[at++];
    if (byte === undefined) throw new Error("A git pack ends in the middle of an object");
    value += (byte & 0x7f) * unit;
    if (byte < 0x80) return { value, end: at };
  }
}

export const numberBytes = (value: number): number[] =>
  value < 128 ? [value] : [0x80 | (value % 128), ...numberBytes(Math.floor(value / 128))];

/** A delta starts with the size of its base, and then that of its result. */
export const resultSizeOf = (delta: Uint8Array): number => numberAt(delta, numberAt(delta, 0).end).value;

export function applyDelta(base: Uint8Array, delta: Uint8Array): Uint8Array {
  const damaged = () => new Error("A delta in a git pack does not fit its base");
  const baseSize = numberAt(delta, 0);
  if (baseSize.value !== base.length) throw damaged();
  let { value: size, end: at } = numberAt(delta, baseSize.end);
  const result = allocate(size);
  /** Each set bit stands for one byte that follows. */
  function operand(bits: number): number {
    let value = 0;
    for (let place = 0; bits >> place; place++) if (bits & (1 << place)) value += (delta[at++] ?? 0) * 256 ** place;
    return value;
  }
  let filled = 0;
  while (at < delta.length) {
    const code = delta[at++] ?? 0;
    const start = code & COPY ? operand(code & 15) : at;
    const length = code & COPY ? operand((code >> 4) & 7) || MAX_COPY_BYTES : code;
    const piece = (code & COPY ? base : delta).subarray(start, start + length);
    if (length === 0 || piece.length < length || filled + length > size) throw damaged();
    result.set(piece, filled);
    filled += length;
    if (!(code & COPY)) at += length;
  }
  if (filled < size) throw damaged();
  return result;
}

function blockHash(bytes: Uint8Array, start: number): number {
  let hash = 0;
  for (let at = start; at < start + BLOCK_BYTES; at++) hash = (Math.imul(hash, MULTIPLIER) + (bytes[at] ?? 0)) | 0;
  return hash;
}

/** What the byte that leaves a block has grown to in its hash. */
const LEAVING = Array.from({ length: BLOCK_BYTES }).reduce<number>((power) => Math.imul(power, MULTIPLIER), 1);

/** Gives undefined unless the delta is under half of the target. */
export async function deltaOf(base: Uint8Array, target: Uint8Array): Promise<Uint8Array | undefined> {
  const pace = new Pace();
  const shift = Math.clz32(Math.ceil(base.length / BLOCK_BYTES) + 1) - 1;
  const starts = new Int32Array(2 ** (32 - shift)).fill(-1);
  const slotOf = (hash: number) => Math.imul(hash, 0x9e3779b1) >>> shift;
  // Backwards, so that the first of equal blocks stays, and gives the longest match.
  for (let at = base.length - (base.length % BLOCK_BYTES) - BLOCK_BYTES; at >= 0; at -= BLOCK_BYTES) {
    starts[slotOf(blockHash(base, at))] = at;
    if (at % STRETCH_BYTES === 0) await pace.spend(Math.min(base.length, STRETCH_BYTES) / BYTES_PER_MS);
  }

  const delta = new Uint8Array(target.length >> 1);
  let size = 0;
  function put(bytes: ArrayLike<number>): void {
    if (size + bytes.length <= delta.length) delta.set(bytes, size);
    size += bytes.length;
  }
  let written = 0;
  function insertUpTo(end: number): void {
    while (written < end) {
      const piece = target.subarray(written, Math.min(end, written + MAX_INSERT_BYTES));
      put([piece.length]);
      put(piece);
      written += piece.length;
    }
  }
  put([...numberBytes(base.length), ...numberBytes(target.length)]);
  for (let at = 0, paced = 0, hash = blockHash(target, 0); at + BLOCK_BYTES <= target.length; ) {
    const from = starts[slotOf(hash)] ?? -1;
    const most = from < 0 ? 0 : Math.min(MAX_COPY_BYTES - 1, base.length - from, target.length - at);
    let length = 0;
    while (length < most && base[from + length] === target[at + length]) length++;
    if (length >= BLOCK_BYTES) {
      insertUpTo(at);
      // A Uint8Array keeps the lowest byte of each.
      put([COPY | 0x3f, from, from >> 8, from >> 16, from >> 24, length, length >> 8]);
      at += length;
      written = at;
      hash = blockHash(target, at);
    } else {
      hash = (Math.imul(hash, MULTIPLIER) + (target[at + BLOCK_BYTES] ?? 0) - Math.imul(target[at] ?? 0, LEAVING)) | 0;
      at++;
    }
    if (size + at - written > delta.length) return undefined;
    if (at - paced < STRETCH_BYTES) continue;
    await pace.spend((at - paced) / BYTES_PER_MS);
    paced = at;
  }
  insertUpTo(target.length);
  return size > delta.length ? undefined : delta.subarray(0, size);
}
