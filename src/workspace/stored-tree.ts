import { clock } from "../lib/clock.ts";
import { Pace } from "../lib/pace.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import type { ChunkTree } from "../protocol/versions.ts";
import { readBlob } from "../storage/blobs.ts";
import { Chunker, chunksOf, treeOver } from "../storage/chunked.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import type { Draft } from "./draft.ts";
import { FileError, followLinks, isGitPath, type Node, sortedNodes, type Tree } from "./tree.ts";

const FIELDS = ["kind", "mode", "hash", "size", "target"];

const NODE_MS = 0.01;

/** A tree as a version stores it: in order, with no `.git` and no times, so that equal files give equal bytes. */
export async function encodeTree(tree: Tree): Promise<ChunkTree> {
  const chunker = new Chunker();
  const pace = new Pace();
  for (const entry of sortedNodes(tree)) {
    chunker.add(entry[0], JSON.stringify(entry, FIELDS));
    await pace.spend(NODE_MS);
  }
  return treeOver(chunker.end());
}

/** `seen` is as for `chunksOf`: with it, this gives only the nodes that earlier calls may not have. */
export async function readTree(sql: SqlExecutor, hash: string, seen?: Set<string>): Promise<Tree> {
  const tree = new Map<string, Node>();
  const modifiedAt = clock.now();
  for await (const chunk of chunksOf(sql, hash, seen)) {
    const nodes: [string, Node][] = JSON.parse(new TextDecoder().decode(chunk));
    for (const [path, node] of nodes) tree.set(path, Object.assign(node, { modifiedAt }));
    await new Pace().spend((nodes.length * NODE_MS) / 2);
  }
  return tree;
}

/** A tree as the compiler reads one: its files, and links to them, without `.git`. */
export function sourceOf(sql: SqlExecutor, tree: Tree): SourceTree {
  const files = new Map<string, { hash: string; size: number }>();
  for (const [path, own] of sortedNodes(tree)) {
    try {
      const node = own.kind === "link" ? tree.get(followLinks(tree, path)) : own;
      if (node?.kind === "file") files.set(path, { hash: node.hash, size: node.size });
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
    }
  }
  return sourceWith(sql, files);
}

export function sourceWith(sql: SqlExecutor, files: SourceTree["files"]): SourceTree {
  const read = async (path: string) => {
    const file = files.get(path);
    if (!file) throw new FileError("ENOENT", path);
    return readBlob(sql, file.hash);
  };
  return { files, read };
}

const contentOf = (node?: Node) => (node?.kind === "file" ? node.hash : node?.kind === "link" && node.target);

export const isSameNode = (a: Node | undefined, b: Node | undefined): boolean =>
  a?.kind === b?.kind && a?.mode === b?.mode && contentOf(a) === contentOf(b);

/** Where two trees differ in more than times, leaving out `.git`. */
export const differingPaths = (a: Tree, b: Tree): string[] =>
  [...new Set([...a.keys(), ...b.keys()])]
    .filter((path) => !isGitPath(path) && !isSameNode(a.get(path), b.get(path)))
    .sort();

/** Makes the files those of `tree`, and leaves `.git` as it is. */
export function draftTree(draft: Draft, tree: Tree): void {
  for (const path of differingPaths(draft.tree, tree)) draft.changes.set(path, tree.get(path) ?? null);
}
