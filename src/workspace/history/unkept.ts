import { readBlob } from "../../storage/blobs.ts";
import type { SqlExecutor } from "../../storage/sql.ts";
import { storedValue } from "../../storage/values.ts";
import type { Draft } from "../draft.ts";
import { isKept } from "../workspace.ts";

const MAX_COMPARED_BYTES = 1_000_000;

/** A run, as the author of versions. */
export interface RunAuthor {
  runId: string;
  label: string;
}

/** Who made the changes that no version holds yet. At most one of the two is set. */
export const unkeptEdits = storedValue<true>("unkept_manual_edits");
export const unkeptRun = storedValue<RunAuthor>("unkept_run_changes");

/** Whether `after` is `before` with something put in at one place, as typing makes it. */
function onlyAdds(before: Uint8Array, after: Uint8Array): boolean {
  const at = before.findIndex((byte, index) => byte !== after[index]);
  if (at < 0) return true;
  const added = after.length - before.length;
  return added > 0 && Buffer.compare(before.subarray(at), after.subarray(at + added)) === 0;
}

/** Whether the draft would replace or remove, at one of these paths, a content that is nowhere else. */
export async function losesContent(draft: Draft, transaction: SqlExecutor, paths: string[]): Promise<boolean> {
  const staying = new Set(draft.changes.values().flatMap((node) => (node?.kind === "file" ? [node.hash] : [])));
  for (const path of paths) {
    const [old, next] = [draft.tree.get(path), draft.changes.get(path)];
    if (old?.kind !== "file" || staying.has(old.hash) || (await isKept(transaction, old.hash))) continue;
    const bytes = next?.kind === "file" && old.size <= MAX_COMPARED_BYTES && draft.contents.get(next.hash);
    if (!bytes || !onlyAdds(await readBlob(transaction, old.hash), bytes)) return true;
  }
  return false;
}
