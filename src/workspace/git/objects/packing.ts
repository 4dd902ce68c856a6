// Writes a pack, with at most an object and its base in memory.
import { createHash } from "node:crypto";
import { Pace } from "../../../lib/pace.ts";
import { piecesOf } from "../../../storage/ranges.ts";
import { deltaOf, numberBytes } from "./delta.ts";
import { type GitObject, HASH_BYTES } from "./object.ts";
import { OFFSET_DELTA, PACK_HEADER_BYTES, PACK_START, type Pack, TYPES } from "./pack.ts";
import type { PackIndex } from "./pack-index.ts";
import { deflateTo, type Write } from "./zlib.ts";

const MAX_DELTA_DEPTH = 50;
const OBJECT_MS = 0.05;

export interface Packed {
  pack: Pack;
  index: PackIndex;
  offset: number;
}

interface Objects {
  read(hash: string): Promise<GitObject>;
  findPacked(hash: string): Promise<Packed | undefined>;
}

function entryHeader(code: number, size: number, baseDistance?: number): Uint8Array {
  const distance = baseDistance === undefined ? [] : [baseDistance & 0x7f];
  for (let rest = (baseDistance ?? 0) >> 7; rest > 0; rest >>= 7) distance.unshift(0x80 | (--rest & 0x7f));
  return Uint8Array.of(...numberBytes(Math.floor(size / 16) * 128 + code * 16 + (size % 16)), ...distance);
}

/** `names` is as `reachable` gives it. Gives the number of deltas. */
export async function writePack(objects: Objects, names: Map<string, string>, out: Write): Promise<number> {
  const checksum = createHash("sha1");
  const written = new Map<string, { offset: number; depth: number }>();
  let [size, deltas] = [0, 0];

  function write(bytes: Uint8Array): Promise<void> {
    checksum.update(bytes);
    size += bytes.length;
    return out(bytes);
  }

  function begin(hash: string, code: number, dataSize: number, baseHash = ""): Promise<void> {
    const base = written.get(baseHash);
    written.set(hash, { offset: size, depth: base ? base.depth + 1 : 0 });
    if (base) deltas++;
    return write(entryHeader(code, dataSize, base && size - base.offset));
  }

  /** Copies an entry of a stored pack without inflating it. A delta needs its base in the new pack, and ahead of it. */
  async function reuse(hash: string): Promise<boolean> {
    const packed = await objects.findPacked(hash);
    if (!packed) return false;
    const { pack, index, offset } = packed;
    const entry = await pack.entryAt(offset);
    const base = entry.type ? undefined : index.at(pack.baseOffset(entry.base)).hash;
    if (base && !names.has(base)) return false;
    if (base) await add(base);
    await begin(hash, entry.type ? TYPES.indexOf(entry.type) : OFFSET_DELTA, entry.size, base);
    const end = index.at(offset).next ?? pack.bytes.size - HASH_BYTES;
    for await (const piece of piecesOf(pack.bytes, entry.dataStart, end)) await write(piece);
    return true;
  }

  const lastOfName = new Map<string | undefined, string>();

  async function encode(hash: string): Promise<void> {
    const { type, content } = await objects.read(hash);
    const last = lastOfName.get(names.get(hash));
    const base = last && (written.get(last)?.depth ?? 0) < MAX_DELTA_DEPTH && (await objects.read(last));
    const delta = base && base.type === type && (await deltaOf(base.content, content));
    await (delta ? begin(hash, OFFSET_DELTA, delta.length, last) : begin(hash, TYPES.indexOf(type), content.length));
    await deflateTo(write, [delta || content]);
  }

  async function add(hash: string): Promise<void> {
    if (written.has(hash)) return;
    if (!(await reuse(hash))) await encode(hash);
    lastOfName.set(names.get(hash), hash);
    await new Pace().spend(OBJECT_MS);
  }

  const header = Buffer.concat([PACK_START], PACK_HEADER_BYTES);
  header.writeUInt32BE(names.size, PACK_START.length);
  await write(header);
  for (const hash of names.keys()) await add(hash);
  await out(checksum.digest());
  return deltas;
}
