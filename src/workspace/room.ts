import { withMemory } from "../lib/memory.ts";
import { MAX_FILE_BYTES } from "../protocol/limits.ts";
import type { Tree } from "./tree.ts";

const BYTES_PER_NODE = 2000;

/** What work takes that holds one file at a time, in up to three copies. */
export const roomFor = (nodes: number, largestFile: number): number => nodes * BYTES_PER_NODE + 3 * largestFile;

/** Runs such work on these files, once the isolate has room. It may wait, so call it outside a transaction. */
export function withRoomFor<T>(tree: Tree, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const largest = tree.values().reduce((most, node) => Math.max(most, node.kind === "file" ? node.size : 0), 0);
  // Only a git pack is larger, and that is read in pieces.
  return withMemory(roomFor(tree.size, Math.min(largest, MAX_FILE_BYTES)), work, signal);
}
