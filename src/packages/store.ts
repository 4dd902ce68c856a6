import { inflateRawSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import { droppable, MIB } from "../lib/memory.ts";
import { Pace } from "../lib/pace.ts";
import { ApiError } from "../protocol/errors.ts";
import {
  BLOCK_BYTES,
  type PackageFiles,
  type PackageId,
  type PackageListing,
  type Packages,
} from "../protocol/packages.ts";
import type { Sql } from "../storage/sql.ts";
import { noteHeld } from "./held.ts";
import { wantedBy } from "./specs.ts";
import { digestIn } from "./tarball.ts";

const BYTES_PER_FILE = 200;
const FILES_PER_MS = 500;
const MS_PER_BLOCK = 2;

interface Index {
  sizes: Map<string, number>;
  places: Map<string, PackageListing[number]>;
}

/** By project and digest, so that finding one here also says that the project holds it. */
const indexes = droppable(
  new LRUCache<string, Index>({ maxSize: 6 * MIB, sizeCalculation: ({ sizes }) => (sizes.size + 1) * BYTES_PER_FILE }),
);
const blocks = droppable(new LRUCache<string, Uint8Array>({ maxSize: 8 * MIB, sizeCalculation: () => BLOCK_BYTES }));

async function blockOf(packages: Packages, digest: string, kind: number, num: number): Promise<Uint8Array> {
  const key = `${digest} ${kind} ${num}`;
  const known = blocks.get(key);
  if (known) return known;
  const block = inflateRawSync(await packages.getByName(digest).block(kind, num), { chunkSize: BLOCK_BYTES });
  blocks.set(key, block);
  await new Pace().spend(MS_PER_BLOCK);
  return block;
}

/** Has the builder keep a package for this project, and gives its files. */
export async function openPackage(
  packages: Packages,
  sql: Sql,
  projectId: string,
  id: PackageId,
): Promise<PackageFiles> {
  const { name, version } = id;
  if (!wantedBy(name, version) || !/^\d[\w.+-]*$/.test(version))
    throw new ApiError("refused", `${name}@${version} is not a package of the registry`);
  const digest = digestIn(id);
  async function hold(): Promise<Index> {
    await noteHeld(sql, digest);
    const listing: PackageListing = JSON.parse(
      new TextDecoder().decode(await packages.getByName(digest).hold(id, projectId)),
    );
    await new Pace().spend(listing.length / FILES_PER_MS);
    return {
      sizes: new Map(listing.map(([path, , , size]) => [path, size])),
      places: new Map(listing.map((place) => [place[0], place])),
    };
  }
  const index = indexes.get(`${projectId} ${digest}`) ?? (await hold());
  indexes.set(`${projectId} ${digest}`, index);

  /** Files that are read at once often share a block. */
  const arriving = new Map<string, Promise<Uint8Array>>();
  function blockAt(kind: number, num: number): Promise<Uint8Array> {
    const key = `${kind} ${num}`;
    const block = arriving.get(key) ?? blockOf(packages, digest, kind, num).finally(() => arriving.delete(key));
    arriving.set(key, block);
    return block;
  }

  async function read(path: string): Promise<Uint8Array> {
    const place = index.places.get(path);
    if (!place) throw new Error(`${name} has no ${path}`);
    const [, kind, start, size] = place;
    const bytes = new Uint8Array(size);
    for (let done = 0; done < size; ) {
      const block = await blockAt(kind, Math.floor((start + done) / BLOCK_BYTES));
      const part = block.subarray((start + done) % BLOCK_BYTES).subarray(0, size - done);
      bytes.set(part, done);
      done += part.length;
    }
    return bytes;
  }
  return { files: index.sizes, read };
}
