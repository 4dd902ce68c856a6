import { clock } from "../../lib/clock.ts";
import { sha256Hex } from "../../lib/digest.ts";
import { merge } from "../../lib/merge.ts";
import { Pace } from "../../lib/pace.ts";
import type { UndoEffects } from "../../protocol/versions.ts";
import { textOf } from "../diff.ts";
import { differingPaths, isSameNode } from "../stored-tree.ts";
import { type Node, parentOf, sortedNodes, type Tree } from "../tree.ts";
import type { Versions } from "../versions.ts";
import { agentsSince } from "./lineage.ts";

/** A merge's time can grow with the square of its lines, and its result is held in memory. */
const MAX_MERGED_LINES = 5000;
const MAX_MERGED_FILE_BYTES = 500_000;
const MAX_MERGED_BYTES = 8_000_000;
const MERGED_PER_MS = 2000;

export interface Undo extends UndoEffects {
  tree: Tree;
  /** Those of the tree's contents that are new, by hash. */
  contents: Map<string, Uint8Array>;
}

/** Gives every node its folders. One whose folder is a file again cannot stay, and its path is given. */
function dropStrays(tree: Map<string, Node>): string[] {
  const strays: string[] = [];
  for (const [path, { kind }] of sortedNodes(tree)) {
    for (let folder = parentOf(path); folder && tree.has(path); folder = parentOf(folder)) {
      if (!tree.has(folder)) tree.set(folder, { kind: "directory", mode: 0o755, modifiedAt: clock.now() });
      else if (tree.get(folder)?.kind !== "directory") tree.delete(path);
    }
    if (!tree.has(path) && kind !== "directory") strays.push(path);
  }
  return strays;
}

/** The files without what the agent has done since version `id`. People's edits stay, but where they overlap with it. */
export async function planUndo(versions: Versions, current: Tree, id: string): Promise<Undo> {
  const tree = new Map(sortedNodes(current));
  const contents = new Map<string, Uint8Array>();
  const lost = new Set<string>();
  let room = MAX_MERGED_BYTES;

  async function mergeable(node: Node | undefined): Promise<string | undefined> {
    if (node?.kind !== "file" || node.size > Math.min(room, MAX_MERGED_FILE_BYTES)) return undefined;
    const text = textOf(contents.get(node.hash) ?? (await versions.content(node.hash)));
    return text !== undefined && text.split(/(?<=\n)/).length <= MAX_MERGED_LINES ? text : undefined;
  }

  /** The file at `path`, with the change from `was` to `is` taken out. */
  async function without(path: string, was: Node | undefined, is: Node | undefined): Promise<Node | undefined> {
    const now = tree.get(path);
    if (isSameNode(now, is) || isSameNode(now, was)) return was;
    const [edited, base, old] = [await mergeable(now), await mergeable(is), await mergeable(was)];
    if (now?.kind !== "file" || edited === undefined || base === undefined || old === undefined) {
      lost.add(path);
      return was;
    }
    const { mine: withEdits, theirs: undone } = merge(base, edited, old);
    await new Pace().spend(1 + base.length / MERGED_PER_MS);
    if (undone !== withEdits) lost.add(path);
    const bytes = Buffer.from(undone);
    const hash = sha256Hex(bytes);
    contents.set(hash, bytes);
    room -= bytes.length;
    return { ...now, hash, size: bytes.length };
  }

  const undone = agentsSince(await versions.steps(), id);
  for (const step of undone) {
    const [was, is] = [await versions.treeBefore(step.id), await versions.tree(step.id)];
    for (const path of differingPaths(was, is)) {
      const node = await without(path, was.get(path), is.get(path));
      if (node) tree.set(path, node);
      else tree.delete(path);
    }
  }
  for (const path of dropStrays(tree)) lost.add(path);

  const target = await versions.tree(id);
  const isFile = (path: string) => (tree.get(path) ?? target.get(path))?.kind !== "directory";
  const used = new Set(tree.values().flatMap((node) => (node.kind === "file" ? [node.hash] : [])));
  return {
    tree,
    contents: new Map([...contents].filter(([hash]) => used.has(hash))),
    turns: [...new Map(undone.map(({ runId, label }) => [runId, { runId, label }])).values()],
    kept: differingPaths(target, tree).filter((path) => isFile(path) && !lost.has(path)),
    lost: [...lost].sort(),
  };
}
