// git's objects in git's own files, loose and packed. just-git's store holds whole packs in memory, and never pauses.
import { createHash } from "node:crypto";
import type { FileSystem } from "just-git";
import { MIB, withMemory } from "../../../lib/memory.ts";
import { Pace } from "../../../lib/pace.ts";
import { MAX_PROJECT_BYTES } from "../../../protocol/limits.ts";
import type { LargeFiles } from "../large-files.ts";
import { indexPack } from "./indexing.ts";
import { allocate, type GitObject, hashOf, headerOf, type ObjectType } from "./object.ts";
import { newObjectCache, Pack, TYPES } from "./pack.ts";
import { PackIndex } from "./pack-index.ts";
import { type Packed, writePack } from "./packing.ts";
import { reachable, type Wanted } from "./reachable.ts";
import { deflateSmall, deflateTo, inflateAt, lengthOf, SMALL_BYTES, type Write } from "./zlib.ts";

/** With what just-git then does to an object, such as parsing it. */
const msToUse = (type: ObjectType, bytes: number) => 0.03 + bytes / (type === "blob" ? 200_000 : 15_000);

export class ObjectStore {
  readonly #fs: FileSystem;
  readonly #large: LargeFiles;
  readonly #folder: string;
  readonly #cache = newObjectCache();
  readonly #pace = new Pace();
  #packs: Promise<Omit<Packed, "offset">[]> | undefined;

  constructor(fs: FileSystem, large: LargeFiles, gitDir: string) {
    this.#fs = fs;
    this.#large = large;
    this.#folder = `${gitDir}/objects`;
  }

  #loosePath(hash: string): string {
    return `${this.#folder}/${hash.slice(0, 2)}/${hash.slice(2)}`;
  }

  async #namesIn(folder: string): Promise<string[]> {
    const path = `${this.#folder}/${folder}`;
    return (await this.#fs.exists(path)) ? this.#fs.readdir(path) : [];
  }

  async #openPacks() {
    const names = new Set(await this.#namesIn("pack"));
    const packs: Omit<Packed, "offset">[] = [];
    for (const name of names) {
      const indexName = name.replace(/\.pack$/, ".idx");
      if (indexName === name || !names.has(indexName)) continue;
      const index = new PackIndex(await this.#fs.readFileBuffer(`${this.#folder}/pack/${indexName}`));
      const bytes = await this.#large.open(`${this.#folder}/pack/${name}`);
      packs.push({ index, pack: new Pack(name, bytes, (hash) => index.offsetOf(hash), this.#cache) });
    }
    return packs;
  }

  #allPacks() {
    this.#packs ??= this.#openPacks();
    return this.#packs;
  }

  invalidatePacks(): void {
    this.#packs = undefined;
  }

  async findPacked(hash: string): Promise<Packed | undefined> {
    const packs = await this.#allPacks();
    await this.#pace.spend(0.002 * packs.length);
    for (const { pack, index } of packs) {
      const offset = index.offsetOf(hash);
      if (offset !== undefined) return { pack, index, offset };
    }
    return undefined;
  }

  async exists(hash: string): Promise<boolean> {
    return (await this.findPacked(hash)) !== undefined || this.#fs.exists(this.#loosePath(hash));
  }

  async findByPrefix(prefix: string): Promise<string[]> {
    if (prefix.length < 4) return [];
    const loose = (await this.#namesIn(prefix.slice(0, 2))).map((name) => prefix.slice(0, 2) + name);
    const packed = (await this.#allPacks()).flatMap(({ index }) => index.startingWith(prefix));
    return [...new Set([...loose.filter((hash) => hash.startsWith(prefix)), ...packed])];
  }

  async read(hash: string): Promise<GitObject> {
    const packed = await this.findPacked(hash);
    const object = packed ? await packed.pack.objectAt(packed.offset) : await this.#readLoose(hash);
    await this.#pace.spend(msToUse(object.type, object.content.length));
    return object;
  }

  async #readLoose(hash: string): Promise<GitObject> {
    const known = this.#cache.get(hash);
    if (known) return known;
    // just-git knows a missing object by these words.
    if (!(await this.#fs.exists(this.#loosePath(hash)))) throw new Error(`object ${hash} not found`);
    const corrupt = () => new Error(`corrupt loose object ${hash}`);
    let object: GitObject | undefined;
    let filled = 0;
    await inflateAt(await this.#large.open(this.#loosePath(hash)), 0, MAX_PROJECT_BYTES, (piece) => {
      const start = object ? 0 : piece.indexOf(0) + 1;
      if (!object) {
        const [name, size] = Buffer.from(piece.subarray(0, Math.min(start - 1, 32)))
          .toString()
          .split(" ");
        const type = TYPES.find((type) => type === name);
        if (!type || !(Number(size) <= MAX_PROJECT_BYTES)) throw corrupt();
        object = { type, content: allocate(Number(size)) };
      }
      if (filled + piece.length - start > object.content.length) throw corrupt();
      object.content.set(piece.subarray(start), filled);
      filled += piece.length - start;
    });
    if (!object || hashOf(object) !== hash) throw corrupt();
    this.#cache.set(hash, object);
    return object;
  }

  /** The content may come in pieces. */
  async write(type: ObjectType, content: Uint8Array | Uint8Array[]): Promise<string> {
    const pieces = [content].flat();
    const parts = [headerOf(type, lengthOf(pieces)), ...pieces];
    const hash = parts.reduce((sum, part) => sum.update(part), createHash("sha1")).digest("hex");
    await this.#pace.spend(msToUse(type, lengthOf(parts)));
    if (await this.exists(hash)) return hash;
    const path = this.#loosePath(hash);
    await this.#fs.mkdir(path.slice(0, path.lastIndexOf("/")), { recursive: true });
    if (lengthOf(parts) <= SMALL_BYTES) await this.#fs.writeFile(path, await deflateSmall(Buffer.concat(parts)));
    else
      await this.#large.spooling(
        (write) => deflateTo(write, parts),
        (_, keep) => keep(path),
      );
    return hash;
  }

  /** Stores the pack that `produce` writes, once it is found whole and within the limit. */
  storePack(produce: (write: Write) => Promise<unknown>, limit?: number): Promise<{ count: number; hash?: string }> {
    return this.#large.spooling(produce, async (bytes, keep) => {
      if (bytes.size === 0) return { count: 0 };
      const room = Math.min(16 * MIB, 8 * bytes.size);
      const { count, hash, index } = await withMemory(room, () => indexPack(bytes, limit));
      if (count === 0) return { count };
      const path = `${this.#folder}/pack/pack-${hash}`;
      await this.#fs.mkdir(`${this.#folder}/pack`, { recursive: true });
      await keep(`${path}.pack`);
      await this.#fs.writeFile(`${path}.idx`, index);
      this.invalidatePacks();
      return { count, hash };
    });
  }

  /** A function that writes the pack. It may be empty: git refuses a push that moves a ref and has no pack. */
  async packFor(wanted: Wanted): Promise<(write: Write) => Promise<unknown>> {
    const names = await reachable(this, wanted);
    return (write) => writePack(this, names, write);
  }

  /** Packs what the tips lead to: all of it, or what is loose. No limit applies to what is here already. */
  async repack(tips: string[], all: boolean, stopAt: Set<string>) {
    const names = await reachable(this, { wants: tips, haves: [], stopAt });
    if (!all) for (const hash of names.keys()) if (await this.findPacked(hash)) names.delete(hash);
    if (names.size === 0) return undefined;
    let deltas = 0;
    const { hash } = await this.storePack(async (write) => {
      deltas = await writePack(this, names, write);
    }, Number.POSITIVE_INFINITY);
    return { hash, deltas, objects: names };
  }
}
