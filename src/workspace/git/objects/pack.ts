// Reads single objects of a pack, which stays in storage. gitformat-pack(5) has the layout.
import { LRUCache } from "lru-cache";
import { Pace } from "../../../lib/pace.ts";
import type { Ranged } from "../../../storage/ranges.ts";
import { applyDelta, numberAt } from "./delta.ts";
import { allocate, type GitObject, HASH_BYTES, hexAt, type ObjectType } from "./object.ts";
import { inflateAt } from "./zlib.ts";

export const PACK_START = Buffer.from("PACK\0\0\0\x02");
export const PACK_HEADER_BYTES = 12;
/** By their numbers in a pack. */
export const TYPES: (ObjectType | undefined)[] = [undefined, "commit", "tree", "blob", "tag"];
export const OFFSET_DELTA = 6;
const REF_DELTA = 7;
const MAX_ENTRY_HEADER_BYTES = 32;
/** git's own bound. It also ends a circle. */
const MAX_DELTA_DEPTH = 4095;
const CACHED_BYTES = 6_000_000;
const COPIED_PER_MS = 500_000;

export type Entry = { offset: number; size: number; dataStart: number } & (
  | { type: ObjectType; base?: undefined }
  /** A delta, whose base is named by its offset or its hash. */
  | { type?: undefined; base: number | string }
);

/** The objects that were read last, since the next delta often builds on one. Packs can share it. */
export const newObjectCache = () =>
  new LRUCache<string, GitObject>({
    maxSize: CACHED_BYTES,
    maxEntrySize: CACHED_BYTES / 2,
    sizeCalculation: ({ content }) => content.length + 400,
  });

export class Pack {
  readonly bytes: Ranged;
  readonly #name: string;
  readonly #offsetOf: (hash: string) => number | undefined;
  readonly #cache: ReturnType<typeof newObjectCache>;

  constructor(name: string, bytes: Ranged, offsetOf: (hash: string) => number | undefined, cache = newObjectCache()) {
    this.bytes = bytes;
    this.#name = name;
    this.#offsetOf = offsetOf;
    this.#cache = cache;
  }

  async entryAt(offset: number): Promise<Entry> {
    const head = await this.bytes.read(offset, MAX_ENTRY_HEADER_BYTES);
    const { value, end } = numberAt(head, 0);
    // Three bits of the first byte are the type.
    const code = ((head[0] ?? 0) >> 4) & 7;
    const size = Math.floor(value / 128) * 16 + (value % 16);
    const type = TYPES[code];
    if (type) return { offset, size, type, dataStart: offset + end };
    if (code === REF_DELTA && end + HASH_BYTES <= head.length)
      return { offset, size, base: hexAt(head, end), dataStart: offset + end + HASH_BYTES };
    const distance = head.subarray(end, numberAt(head, end).end);
    const base = offset - distance.reduce((sum, byte) => (sum + 1) * 128 + (byte & 0x7f), -1);
    if (code !== OFFSET_DELTA || base < PACK_HEADER_BYTES || base >= offset)
      throw new Error(`A git pack is damaged at byte ${offset}`);
    return { offset, size, base, dataStart: offset + end + distance.length };
  }

  /** Hands over an entry's content or delta in pieces, and gives where the entry ends. */
  async inflate({ size, dataStart }: Entry, take: (piece: Uint8Array, at: number) => void): Promise<number> {
    let filled = 0;
    const end = await inflateAt(this.bytes, dataStart, size, (piece) => {
      take(piece, filled);
      filled += piece.length;
    });
    if (filled < size) throw new Error("A git object is smaller than it says");
    return end;
  }

  async dataOf(entry: Entry): Promise<{ data: Uint8Array; end: number }> {
    const data = allocate(entry.size);
    return { data, end: await this.inflate(entry, (piece, at) => data.set(piece, at)) };
  }

  baseOffset(base: number | string): number {
    const offset = typeof base === "number" ? base : this.#offsetOf(base);
    if (offset === undefined) throw new Error(`A git pack lacks the object ${base}, which another builds on`);
    return offset;
  }

  remember(offset: number, object: GitObject): GitObject {
    this.#cache.set(`${offset} ${this.#name}`, object);
    return object;
  }

  async withDelta({ type, content }: GitObject, { offset }: Entry, delta: Uint8Array): Promise<GitObject> {
    const object = { type, content: applyDelta(content, delta) };
    await new Pace().spend(object.content.length / COPIED_PER_MS + delta.length / 50_000);
    return this.remember(offset, object);
  }

  async objectAt(offset: number): Promise<GitObject> {
    const deltas: Entry[] = [];
    let object: GitObject | undefined;
    for (let at = offset; !object; ) {
      object = this.#cache.get(`${at} ${this.#name}`);
      if (object) break;
      const entry = await this.entryAt(at);
      if (entry.type) object = this.remember(at, { type: entry.type, content: (await this.dataOf(entry)).data });
      else if (deltas.push(entry) > MAX_DELTA_DEPTH) throw new Error("The deltas of a git pack go too deep");
      else at = this.baseOffset(entry.base);
    }
    for (const entry of deltas.reverse()) object = await this.withDelta(object, entry, (await this.dataOf(entry)).data);
    return object;
  }
}
