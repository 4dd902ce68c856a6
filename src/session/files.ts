import type { FileList } from "../protocol/api.ts";
import { ApiError } from "../protocol/errors.ts";
import type { FileAccess } from "../workspace/access.ts";
import type { Draft } from "../workspace/draft.ts";
import { FileError, followLinks, isGitPath, isHollow, parentOf, sortedNodes, type Tree } from "../workspace/tree.ts";

/** The hashes of which the file must have one, `"*"` when it need only exist, or `"absent"` when it must not. */
export type Precondition = string[] | "*" | "absent" | undefined;

function checkPrecondition(tree: Tree, path: string, expected: Precondition): void {
  const node = tree.get(path);
  if (expected === "absent") {
    if (node && !isHollow(tree, path)) throw new ApiError("stale", `${path} already exists`);
    return;
  }
  if (!expected || (node?.kind === "file" && (expected === "*" || expected.includes(node.hash)))) return;
  throw new ApiError("stale", `${path} has ${node ? "changed" : "been deleted"} since it was read`);
}

const IN_PLAIN_WORDS: Partial<Record<FileError["code"], (path: string) => string>> = {
  EISDIR: (path) => `${path} is a folder, not a file`,
  ENOTDIR: (path) => `${path} is a file, so nothing can go inside it`,
  ELOOP: (path) => `The links in ${path} lead in a circle`,
};

async function withApiErrors<T>(path: string, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    if (error.code === "ENOENT") throw new ApiError("not_found", `There is no file ${path}`);
    throw new ApiError("conflict", IN_PLAIN_WORDS[error.code]?.(error.path) ?? error.message);
  }
}

function refuseGitPath(path: string): void {
  if (isGitPath(path)) throw new ApiError("bad_request", "The name .git is kept for git's own folder. Choose another");
}

/** A folder with no file in it gives up its name. */
function makeRoom(draft: Draft, path: string): void {
  if (isHollow(draft.tree, path)) draft.remove(path);
}

export async function listFiles(workspace: FileAccess): Promise<FileList> {
  const files = [...(await workspace.source()).files].map(([path, file]) => ({ path, ...file }));
  const nodes = sortedNodes(workspace.tree);
  const parents = new Set(nodes.map(([path]) => parentOf(path)));
  return {
    files,
    emptyFolders: nodes.flatMap(([path, { kind }]) => (kind !== "directory" || parents.has(path) ? [] : path)),
  };
}

export const readFile = (workspace: FileAccess, path: string) => withApiErrors(path, workspace.read(path));

/** Gives the new content's hash. */
export function writeFile(workspace: FileAccess, path: string, bytes: Uint8Array, expected: Precondition) {
  const written = workspace.change((draft) => {
    const at = followLinks(draft.tree, path);
    // A script may write git's own files. One that is made as a new file of the project would only vanish.
    if (expected === "absent") refuseGitPath(at);
    checkPrecondition(draft.tree, at, expected);
    makeRoom(draft, at);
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
    if (!isGitPath(source)) refuseGitPath(destination);
    if (draft.tree.has(destination) && !isHollow(draft.tree, destination))
      throw new ApiError("conflict", `${to} already exists`);
    if (destination.startsWith(`${source}/`)) throw new ApiError("conflict", "A folder cannot move into itself");
    makeRoom(draft, destination);
    draft.remove(source);
    draft.copy(source, node, destination);
  });
  return withApiErrors(from, moved);
}
