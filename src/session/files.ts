import { ApiError } from "../protocol/errors.ts";
import type { FileAccess } from "../workspace/access.ts";
import { FileError, followLinks, type Tree } from "../workspace/tree.ts";

/** The hashes of which the file must have one, `"*"` when it need only exist, or `"absent"` when it must not. */
export type Precondition = string[] | "*" | "absent" | undefined;

function checkPrecondition(tree: Tree, path: string, expected: Precondition): void {
  const node = tree.get(path);
  if (expected === "absent") {
    if (node) throw new ApiError("stale", `${path} already exists`);
    return;
  }
  if (!expected || (node?.kind === "file" && (expected === "*" || expected.includes(node.hash)))) return;
  throw new ApiError("stale", `${path} has ${node ? "changed" : "been deleted"} since it was read`);
}

async function withApiErrors<T>(path: string, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    if (error.code === "ENOENT") throw new ApiError("not_found", `There is no file ${path}`);
    throw new ApiError("conflict", error.message);
  }
}

export async function listFiles(workspace: FileAccess): Promise<{ path: string; size: number }[]> {
  return [...(await workspace.source()).files].map(([path, { size }]) => ({ path, size }));
}

export const readFile = (workspace: FileAccess, path: string) => withApiErrors(path, workspace.read(path));

/** Gives the new content's hash. */
export function writeFile(workspace: FileAccess, path: string, bytes: Uint8Array, expected: Precondition) {
  const written = workspace.change((draft) => {
    const at = followLinks(draft.tree, path);
    checkPrecondition(draft.tree, at, expected);
    return draft.write(at, bytes);
  });
  return withApiErrors(path, written);
}

/** Deletes a file, or a folder with all that is in it. */
export function deleteFile(workspace: FileAccess, path: string, expected: Precondition): Promise<void> {
  const deleted = workspace.change((draft) => {
    const at = followLinks(draft.tree, path, { last: false });
    checkPrecondition(draft.tree, at, expected);
    if (!draft.tree.has(at)) throw new FileError("ENOENT", path);
    draft.remove(at);
  });
  return withApiErrors(path, deleted);
}

/** Renames a file or a folder, and never replaces one. */
export function moveFile(workspace: FileAccess, from: string, to: string): Promise<void> {
  const moved = workspace.change((draft) => {
    const [source = "", destination = ""] = [from, to].map((path) => followLinks(draft.tree, path, { last: false }));
    const node = draft.tree.get(source);
    if (!node) throw new FileError("ENOENT", from);
    if (draft.tree.has(destination)) throw new ApiError("conflict", `${to} already exists`);
    if (destination.startsWith(`${source}/`)) throw new ApiError("conflict", "A folder cannot move into itself");
    draft.remove(source);
    draft.copy(source, node, destination);
  });
  return withApiErrors(from, moved);
}
