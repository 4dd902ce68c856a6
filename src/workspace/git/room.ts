import { MIB, withMemory } from "../../lib/memory.ts";
import type { Tree } from "../tree.ts";

const BYTES_PER_NODE = 2000;
/** A file and two versions of it, or the store's caches and a history's hashes. */
const MOST_FOR_CONTENTS = 30 * MIB;

/** Runs git work with the memory that this project may need. It may wait, so call it outside a transaction. */
export function withRoomForGit<T>(tree: Tree, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const largest = tree.values().reduce((most, node) => Math.max(most, node.kind === "file" ? node.size : 0), 0);
  return withMemory(tree.size * BYTES_PER_NODE + Math.min(MOST_FOR_CONTENTS, 4 * largest), work, signal);
}
