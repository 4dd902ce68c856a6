import type { GitContext } from "just-git";
import { flattenTree, readBlob, readCommit } from "just-git/repo";
import { Pace } from "../../lib/pace.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import { isEnvFile } from "../../protocol/env-file.ts";
import type { FileDiff } from "../../protocol/versions.ts";
import { diffTrees } from "../diff.ts";
import { encodeText } from "../lossless-text.ts";
import { MOUNT_POINT } from "../tree.ts";
import type { Checkout } from "./checkout.ts";
import { LargeFiles } from "./large-files.ts";
import { hashOf } from "./objects/object.ts";

const SUBMODULE = "160000";
const FILE_MS = 0.02;

/** A tree's files. Two with the same `id` have the same content and mode. */
export type Snapshot = Map<string, { id: string; size?: number; read(): Promise<Uint8Array> }>;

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
  const large = new LargeFiles(checkout.fs, checkout.files);
  for (const path of await checkout.lsFiles("--cached", "--others", "--exclude-standard")) {
    const node = checkout.files.tree.get(path);
    if (node?.kind === "link") {
      const target = encodeText(node.target);
      snapshot.set(path, { id: `120000 ${hashOf({ type: "blob", content: target })}`, read: async () => target });
    }
    if (node?.kind !== "file") continue;
    const read = async () => (await checkout.files.read(path)).bytes;
    const blobHash = await large.blobHashOf(`${MOUNT_POINT}/${path}`);
    await new Pace().spend(FILE_MS);
    snapshot.set(path, { id: `${node.mode & 0o111 ? "100755" : "100644"} ${blobHash}`, size: node.size, read });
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
      if (file) files.set(path, { hash: file.id, size: file.size ?? (await file.read()).length });
    }
    return { files, read: async (path) => new Uint8Array((await snapshot.get(path)?.read()) ?? []) };
  }
  return diffTrees(await changedPart(before), await changedPart(after));
}
