import { putBlob, readBlob } from "../storage/blobs.ts";
import { within } from "../storage/sql.ts";
import type { FileAccess } from "./access.ts";
import { addUsage, Draft, NO_USAGE, usageOf } from "./draft.ts";
import { FileError, followLinks, IndexedTree, nodeAt } from "./tree.ts";

export type StagedFiles = Omit<FileAccess, "source">;

/**
 * Makes many steps one change: all that `work` writes is stored, or nothing. Contents go to SQLite as they are written,
 * so memory holds one file at a time. `work` runs in a transaction, and must not wait for the network.
 */
export function atomically<T>(files: FileAccess, work: (staged: StagedFiles) => Promise<T>): Promise<T> {
  return files.change((whole, transaction) => {
    const tree = new IndexedTree(whole.tree);
    let usage = [...tree].reduce((total, [path, node]) => addUsage(total, usageOf(path, node)), NO_USAGE);

    async function read(path: string) {
      const node = nodeAt(tree, followLinks(tree, path));
      if (node?.kind !== "file") throw new FileError(node ? "EISDIR" : "ENOENT", path);
      return { bytes: await readBlob(transaction, node.hash), hash: node.hash };
    }

    return work({
      tree,
      sql: within(transaction),
      read,
      readIn: (_, path) => read(path),
      async change(plan) {
        const step = new Draft(tree);
        const planned = await plan(step, transaction);
        usage = step.usageAfter(usage);
        for (const [path, node] of step.changes) {
          if (node) tree.set(path, node);
          else tree.delete(path);
          whole.changes.set(path, node);
        }
        for (const [hash, bytes] of step.contents) whole.stored.add(await putBlob(transaction, bytes, hash));
        for (const hash of step.stored) whole.stored.add(hash);
        return planned;
      },
    });
  });
}
