// Checks a pack and makes its index, with one object in memory at a time.
import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import { Pace } from "../../../lib/pace.ts";
import { ApiError } from "../../../protocol/errors.ts";
import { formatMegabytes } from "../../../protocol/limits.ts";
import { piecesOf, type Ranged } from "../../../storage/ranges.ts";
import { resultSizeOf } from "./delta.ts";
import { type GitObject, HASH_BYTES, hashOf, headerOf } from "./object.ts";
import { type Entry, PACK_HEADER_BYTES, PACK_START, Pack } from "./pack.ts";
import { encodeIndex } from "./pack-index.ts";
import { SMALL_BYTES } from "./zlib.ts";

const MAX_UNPACKED_BYTES = 60_000_000;
/** The index is held in memory. No history of files has as many within the other limits. */
const MAX_OBJECTS = 600_000;
const OBJECT_MS = 0.05;
const HASHED_PER_MS = 300_000;

async function checkWhole(bytes: Ranged): Promise<{ count: number; packHash: Buffer }> {
  const head = Buffer.from(await bytes.read(0, PACK_HEADER_BYTES));
  if (bytes.size < PACK_HEADER_BYTES + HASH_BYTES || !PACK_START.equals(head.subarray(0, PACK_START.length)))
    throw new Error("What was sent is no git pack");
  const hash = createHash("sha1");
  for await (const piece of piecesOf(bytes, 0, bytes.size - HASH_BYTES)) hash.update(piece);
  const packHash = hash.digest();
  if (!packHash.equals(await bytes.read(bytes.size - HASH_BYTES, HASH_BYTES)))
    throw new Error("A git pack does not match its checksum");
  return { count: head.readUInt32BE(PACK_START.length), packHash };
}

/** `limit` bounds the objects' sizes and those of the deltas' results together. Each is counted before it is made. */
export async function indexPack(bytes: Ranged, limit = MAX_UNPACKED_BYTES) {
  const { count, packHash } = await checkWhole(bytes);
  if (count > MAX_OBJECTS) throw new ApiError("too_large", `A git pack holds at most ${MAX_OBJECTS} objects`);
  const hashes = Buffer.alloc(count * HASH_BYTES);
  const [checksums, offsets] = [new Uint32Array(count), new Uint32Array(count)];
  const byHash = new Map<string, number>();
  const pack = new Pack("", bytes, (hash) => byHash.get(hash));
  const pace = new Pace();
  let unpacked = 0;

  function admit(size: number): void {
    unpacked += size;
    if (unpacked > limit) throw new ApiError("too_large", `A git pack unpacks to at most ${formatMegabytes(limit)}`);
  }

  async function record(place: number, object: GitObject): Promise<string> {
    const hash = hashOf(object);
    hashes.write(hash, place * HASH_BYTES, "hex");
    await pace.spend(OBJECT_MS + object.content.length / HASHED_PER_MS);
    return hash;
  }

  /** The places of deltas by the hash or the offset of a base that is not made yet. Only a base named by hash starts that. */
  const waiting = new Map<string | number, number[]>();
  const unmade = new Set<number>();

  /** Gives where the entry ends. */
  async function take(place: number, entry: Entry): Promise<number> {
    admit(entry.size);
    if (entry.type && entry.size > SMALL_BYTES) {
      const hash = createHash("sha1").update(headerOf(entry.type, entry.size));
      const end = await pack.inflate(entry, (piece) => hash.update(piece));
      hashes.set(hash.digest(), place * HASH_BYTES);
      return end;
    }
    const { data, end } = await pack.dataOf(entry);
    if (entry.type) {
      await record(place, pack.remember(entry.offset, { type: entry.type, content: data }));
      return end;
    }
    admit(resultSizeOf(data));
    if (typeof entry.base === "number" && !unmade.has(entry.base)) {
      await record(place, await pack.withDelta(await pack.objectAt(entry.base), entry, data));
      return end;
    }
    unmade.add(entry.offset);
    if (!waiting.get(entry.base)?.push(place)) waiting.set(entry.base, [place]);
    return end;
  }

  let at = PACK_HEADER_BYTES;
  for (let place = 0; place < count; place++) {
    const end = await take(place, await pack.entryAt(at));
    let checksum = 0;
    for await (const piece of piecesOf(bytes, at, end)) checksum = crc32(piece, checksum);
    [offsets[place], checksums[place], at] = [at, checksum, end];
  }
  if (at !== bytes.size - HASH_BYTES) throw new Error("A git pack holds more than it says");

  const made = waiting.size === 0 ? [] : [...offsets.keys()].filter((place) => !unmade.has(offsets[place] ?? 0));
  for (let place = made.pop(); place !== undefined; place = made.pop()) {
    const [hash, offset] = [hashes.toString("hex", place * HASH_BYTES, (place + 1) * HASH_BYTES), offsets[place] ?? 0];
    if (waiting.has(hash)) byHash.set(hash, offset);
    for (const base of [hash, offset]) {
      for (const next of waiting.get(base) ?? []) {
        await record(next, await pack.objectAt(offsets[next] ?? 0));
        made.push(next);
      }
      waiting.delete(base);
    }
    await pace.spend(0.002);
  }
  if (waiting.size > 0) throw new Error("A git pack lacks an object that another builds on");
  return { count, hash: packHash.toString("hex"), index: await encodeIndex({ hashes, checksums, offsets }, packHash) };
}
