import { createHash } from "node:crypto";
import type { GitContext } from "just-git";
import { flattenTree, readBlob, readCommit } from "just-git/repo";
import { LRUCache } from "lru-cache";
import type { SourceTree } from "../../protocol/capsule.ts";
import { isEnvFile } from "../../protocol/env-file.ts";
import type { FileDiff } from "../../protocol/versions.ts";
import { diffTrees } from "../diff.ts";
import { encodeText } from "../lossless-text.ts";
import type { Checkout } from "./checkout.ts";

const SUBMODULE = "160000";

/** A tree's files. Two with the same `id` have the same content and mode. */
export type Snapshot = Map<string, { id: string; read(): Promise<Uint8Array> }>;

/** git's hash of a content, by the workspace's. With it, a status reads only the files that are new to it. */
const blobHashes = new LRUCache<string, string>({ max: 10_000 });

const blobHashOf = (bytes: Uint8Array) =>
  createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");

export async function commitSnapshot(repository: GitContext, commit: string | null | undefined): Promise<Snapshot> {
  const entries = commit ? await flattenTree(repository, (await readCommit(repository, commit)).tree) : [];
  return new Map(
    entries
      .filter(({ mode, path }) => mode !== SUBMODULE && !isEnvFile(path))
      .map(({ path, mode, hash }) => [path, { id: `${mode} ${hash}`, read: () => readBlob(repository, hash) }]),
  );
}

/** The files that a commit of everything would hold. */
export async function workingSnapshot(checkout: Checkout): Promise<Snapshot> {
  const snapshot: Snapshot = new Map();
  for (const path of await checkout.lsFiles("--cached", "--others", "--exclude-standard")) {
    const node = checkout.files.tree.get(path);
    if (node?.kind === "link") {
      const target = encodeText(node.target);
      snapshot.set(path, { id: `120000 ${blobHashOf(target)}`, read: async () => target });
    }
    if (node?.kind !== "file") continue;
    const read = async () => (await checkout.files.read(path)).bytes;
    let blobHash = blobHashes.get(node.hash);
    if (!blobHash) {
      const { bytes, hash } = await checkout.files.read(path);
      blobHash = blobHashOf(bytes);
      blobHashes.set(hash, blobHash);
    }
    snapshot.set(path, { id: `${node.mode & 0o111 ? "100755" : "100644"} ${blobHash}`, read });
  }
  return snapshot;
}

export function changesBetween(before: Snapshot, after: Snapshot): Pick<FileDiff, "path" | "change">[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path)?.id !== after.get(path)?.id)
    .sort()
    .map((path) => ({ path, change: !before.has(path) ? "added" : after.has(path) ? "changed" : "deleted" }));
}

export async function diffSnapshots(before: Snapshot, after: Snapshot): Promise<FileDiff[]> {
  const changes = changesBetween(before, after);
  async function changedPart(snapshot: Snapshot): Promise<SourceTree> {
    const files = new Map<string, { hash: string; size: number }>();
    for (const { path } of changes) {
      const file = snapshot.get(path);
      if (file) files.set(path, { hash: file.id, size: (await file.read()).length });
    }
    return { files, read: async (path) => new Uint8Array((await snapshot.get(path)?.read()) ?? []) };
  }
  return diffTrees(await changedPart(before), await changedPart(after));
}
