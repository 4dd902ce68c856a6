// just-git holds all of a pack's objects in memory while it indexes them. The build has it report each one here.
import { formatMegabytes } from "../../protocol/limits.ts";

const MAX_UNPACKED_BYTES = 60_000_000;
const FIRST_OBJECT_OFFSET = 12;
const DELTA_TYPES = [6, 7];

export const UNPACKED_TOO_LARGE = `A git pack unpacks to at most ${formatMegabytes(MAX_UNPACKED_BYTES)}`;

const unpackedOf = new WeakMap<Uint8Array, number>();

/** A delta starts with two variable-length numbers: the size of its base, and that of its result. */
function resultSizeOf(delta: Uint8Array): number {
  const start = delta.findIndex((byte) => byte < 0x80) + 1;
  const digits = delta.subarray(start, start + delta.subarray(start).findIndex((byte) => byte < 0x80) + 1);
  return digits.reduce((size, byte, place) => size + (byte & 0x7f) * 128 ** place, 0);
}

export async function unpackWithinLimit<Inflated extends { result: Uint8Array }>(
  pack: Uint8Array,
  { offset, type, size }: { offset: number; type: number; size: number },
  inflate: () => Promise<Inflated>,
): Promise<Inflated> {
  function spend(bytes: number): void {
    const total = (unpackedOf.get(pack) ?? 0) + bytes;
    if (total > MAX_UNPACKED_BYTES) throw new Error(UNPACKED_TOO_LARGE);
    unpackedOf.set(pack, total);
  }
  if (offset === FIRST_OBJECT_OFFSET) unpackedOf.delete(pack);
  spend(size);
  const inflated = await inflate();
  if (DELTA_TYPES.includes(type)) spend(resultSizeOf(inflated.result));
  return inflated;
}
