import { LRUCache } from "lru-cache";
import { sha256Hex } from "../lib/digest.ts";
import { droppable, MIB } from "../lib/memory.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import { ApiError } from "../protocol/errors.ts";
import type { InstalledPackage, PackageStore, PackageTree } from "../protocol/packages.ts";
import { type Entry, edgesAt, type Layout, locate, nameAt } from "./edges.ts";
import { manifestPaths, readManifests } from "./manifests.ts";

const BYTES_PER_ENTRY = 800;

const layouts = droppable(
  new LRUCache<string, Layout>({ maxSize: 2 * MIB, sizeCalculation: ({ size }) => size * BYTES_PER_ENTRY }),
);

export function treeOfLayout(store: PackageStore, hash: string, layout: Layout): PackageTree {
  const opened = new Map<string, Promise<InstalledPackage>>();

  async function open(location: string, { name = nameAt(location), version = "", integrity }: Entry) {
    if (!integrity) throw new ApiError("refused", `${name} does not come from the registry, so an app cannot use it`);
    return { name, version, integrity, location, ...(await store.open({ name, version, integrity })) };
  }

  async function at(location = ""): Promise<InstalledPackage | undefined> {
    const entry = location && layout.get(location);
    if (entry && !opened.has(location)) opened.set(location, open(location, entry));
    return opened.get(location);
  }

  const declared = new Set(edgesAt(layout, "").map(({ name }) => name));
  return { hash, declared, at, find: (name, from) => at(locate(layout, name, from?.location ?? "")) };
}

async function readTree(source: SourceTree, capsuleRoot: string, store: PackageStore): Promise<PackageTree> {
  const key = manifestPaths(source, capsuleRoot)
    .map((path) => source.files.get(path)?.hash)
    .join();
  let layout = layouts.get(key);
  if (!layout) {
    const { packageJson, lock } = await readManifests(source, capsuleRoot);
    layout = lock.layout.set("", packageJson.root);
  }
  layouts.set(key, layout);
  return treeOfLayout(store, sha256Hex(store.projectId + key), layout);
}

/** It reads nothing until it is asked, so an app that imports no package never meets its package.json. */
export function withPackages(source: SourceTree, capsuleRoot: string, store: PackageStore): SourceTree {
  let tree: Promise<PackageTree> | undefined;
  return { ...source, packages: () => (tree ??= readTree(source, capsuleRoot, store)) };
}
