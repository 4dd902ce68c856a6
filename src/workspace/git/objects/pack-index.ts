// A pack's .idx file, in version 2: its objects in the order of their hashes.
import { createHash } from "node:crypto";
import { Pace } from "../../../lib/pace.ts";
import { HASH_BYTES } from "./object.ts";

const INDEX_START = Buffer.from("ff744f6300000002", "hex");
const FANOUT = INDEX_START.length;
const HASHES = FANOUT + 256 * 4;
/** More than a pack has objects, so that an offset and a slot fit one number. */
const SLOTS = 2 ** 24;

/** What an index says of each object, in the pack's order. */
export interface Listing {
  hashes: Buffer;
  checksums: Uint32Array;
  offsets: Uint32Array;
}

export async function encodeIndex({ hashes, checksums, offsets }: Listing, packHash: Uint8Array): Promise<Uint8Array> {
  const count = offsets.length;
  const index = Buffer.alloc(HASHES + count * (HASH_BYTES + 8) + 2 * HASH_BYTES);
  INDEX_START.copy(index);
  function compare(a: number, b: number): number {
    let place = 1;
    while (place < HASH_BYTES - 1 && hashes[a * HASH_BYTES + place] === hashes[b * HASH_BYTES + place]) place++;
    return (hashes[a * HASH_BYTES + place] ?? 0) - (hashes[b * HASH_BYTES + place] ?? 0);
  }
  const byFirstByte = Array.from({ length: 256 }, (): number[] => []);
  for (let object = 0; object < count; object++) byFirstByte[hashes[object * HASH_BYTES] ?? 0]?.push(object);
  let slot = 0;
  for (const [byte, objects] of byFirstByte.entries()) {
    for (const object of objects.sort(compare)) {
      index.set(hashes.subarray(object * HASH_BYTES, (object + 1) * HASH_BYTES), HASHES + slot * HASH_BYTES);
      index.writeUInt32BE(checksums[object] ?? 0, HASHES + count * HASH_BYTES + slot * 4);
      index.writeUInt32BE(offsets[object] ?? 0, HASHES + count * (HASH_BYTES + 4) + slot++ * 4);
    }
    index.writeUInt32BE(slot, FANOUT + byte * 4);
    await new Pace().spend(objects.length / 500);
  }
  index.set(packHash, index.length - 2 * HASH_BYTES);
  index.set(createHash("sha1").update(index.subarray(0, -HASH_BYTES)).digest(), index.length - HASH_BYTES);
  return index;
}

export class PackIndex {
  readonly #bytes: Buffer;
  readonly #count: number;
  #inPackOrder: Float64Array | undefined;

  constructor({ buffer, byteOffset, length }: Uint8Array) {
    this.#bytes = Buffer.from(buffer, byteOffset, length);
    if (!INDEX_START.equals(this.#bytes.subarray(0, FANOUT))) throw new Error("A git pack's index is damaged");
    this.#count = this.#bytes.readUInt32BE(HASHES - 4);
  }

  #hashIn(slot: number): string {
    return this.#bytes.toString("hex", HASHES + slot * HASH_BYTES, HASHES + (slot + 1) * HASH_BYTES);
  }

  #offsetIn(slot: number): number {
    return this.#bytes.readUInt32BE(HASHES + this.#count * (HASH_BYTES + 4) + slot * 4);
  }

  /** The slots whose hashes start with these digits. */
  *#slotsOf(prefix: string): Generator<number> {
    const leadOf = (slot: number) => this.#bytes.readUInt32BE(HASHES + slot * HASH_BYTES);
    const [low = 0, high = 0] = ["0", "f"].map((digit) => Number.parseInt(prefix.slice(0, 8).padEnd(8, digit), 16));
    for (let slot = firstFrom(this.#count, leadOf, low); slot < this.#count && leadOf(slot) <= high; slot++)
      if (this.#hashIn(slot).startsWith(prefix)) yield slot;
  }

  offsetOf(hash: string): number | undefined {
    if (hash.length === 2 * HASH_BYTES) for (const slot of this.#slotsOf(hash)) return this.#offsetIn(slot);
    return undefined;
  }

  startingWith(prefix: string): string[] {
    return [...this.#slotsOf(prefix)].map((slot) => this.#hashIn(slot));
  }

  /** The object at an offset, and where the next one starts if there is one. */
  at(offset: number): { hash: string; next: number | undefined } {
    const placeOf = (_: unknown, slot: number) => this.#offsetIn(slot) * SLOTS + slot;
    this.#inPackOrder ??= new Float64Array(this.#count).map(placeOf).sort();
    const order = this.#inPackOrder;
    const place = firstFrom(order.length, (at) => order[at] ?? 0, offset * SLOTS);
    const next = order[place + 1];
    return { hash: this.#hashIn((order[place] ?? 0) % SLOTS), next: next && Math.floor(next / SLOTS) };
  }
}

/** The first place in a sorted list whose value is not below `wanted`. */
function firstFrom(length: number, valueAt: (place: number) => number, wanted: number): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (valueAt(middle) < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}
