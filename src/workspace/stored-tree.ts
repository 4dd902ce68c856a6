import { clock } from "../lib/clock.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import { readBlob } from "../storage/blobs.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import type { Draft } from "./draft.ts";
import { FileError, followLinks, isGitPath, type Node, sortedNodes, type Tree } from "./tree.ts";

const FIELDS = ["kind", "mode", "hash", "size", "target"];

/** A tree as a version stores it: in order, with no `.git` and no times, so that equal files give equal bytes. */
export function encodeTree(tree: Tree): Uint8Array {
  return Buffer.from(JSON.stringify(sortedNodes(tree), FIELDS));
}

export async function readTree(sql: SqlExecutor, hash: string): Promise<Tree> {
  const nodes: [string, Node][] = JSON.parse(new TextDecoder().decode(await readBlob(sql, hash)));
  return new Map(nodes.map(([path, node]) => [path, { ...node, modifiedAt: clock.now() }]));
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

export const isSameNode = (a: Node | undefined, b: Node | undefined): boolean =>
  JSON.stringify(a, FIELDS) === JSON.stringify(b, FIELDS);

/** Where two trees differ in more than times, leaving out `.git`. */
export const differingPaths = (a: Tree, b: Tree): string[] =>
  [...new Set([...a.keys(), ...b.keys()])]
    .filter((path) => !isGitPath(path) && !isSameNode(a.get(path), b.get(path)))
    .sort();

/** Makes the files those of `tree`, and leaves `.git` as it is. */
export function draftTree(draft: Draft, tree: Tree): void {
  for (const path of differingPaths(draft.tree, tree)) draft.changes.set(path, tree.get(path) ?? null);
}
