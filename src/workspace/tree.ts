import { posix } from "node:path";

export type Node = { mode: number; modifiedAt: number } & (
  | { kind: "file"; hash: string; size: number }
  | { kind: "directory" }
  | { kind: "link"; target: string }
);

/** Nodes by path relative to /app. The root, `""`, is implied. */
export type Tree = ReadonlyMap<string, Node>;

/** Where the shell sees the project's files. */
export const MOUNT_POINT = "/app";

const ROOT: Node = { kind: "directory", mode: 0o755, modifiedAt: 0 };
const MAX_LINK_HOPS = 40;

const REASONS = {
  ENOENT: "no such file or directory",
  EEXIST: "file already exists",
  EISDIR: "is a directory",
  ENOTDIR: "not a directory",
  ENOTEMPTY: "directory not empty",
  EINVAL: "invalid argument",
  ELOOP: "too many levels of symbolic links",
};

/** Its message starts with the POSIX code, which is how just-bash and just-git tell failures apart. */
export class FileError extends Error {
  readonly code: keyof typeof REASONS;
  readonly path: string;

  constructor(code: keyof typeof REASONS, path: string) {
    super(`${code}: ${REASONS[code]}, '${posix.join(MOUNT_POINT, path)}'`);
    this.code = code;
    this.path = path;
  }
}

export const nodeAt = (tree: Tree, path: string): Node | undefined => (path === "" ? ROOT : tree.get(path));

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const isGitPath = (path: string): boolean => path === ".git" || path.startsWith(".git/");

/** Every node but git's own, in the order of their paths. */
export const sortedNodes = (tree: Tree): [string, Node][] =>
  [...tree].filter(([path]) => !isGitPath(path)).sort(([a], [b]) => (a < b ? -1 : 1));

/** Nodes that also know each folder's children, so that listing a folder costs nothing for the others. */
export class IndexedTree extends Map<string, Node> {
  readonly #children = new Map<string, Set<string>>();

  constructor(nodes: Iterable<[string, Node]> = []) {
    super();
    for (const [path, node] of nodes) this.set(path, node);
  }

  override set(path: string, node: Node): this {
    const parent = parentOf(path);
    this.#children.set(parent, (this.#children.get(parent) ?? new Set<string>()).add(path));
    return super.set(path, node);
  }

  override delete(path: string): boolean {
    const siblings = this.#children.get(parentOf(path));
    if (siblings?.delete(path) && siblings.size === 0) this.#children.delete(parentOf(path));
    return super.delete(path);
  }

  childrenOf(directory: string): string[] {
    return [...(this.#children.get(directory) ?? [])];
  }
}

/** The paths of what is directly in a directory. */
export const childrenOf = (tree: Tree, directory: string): string[] =>
  tree instanceof IndexedTree
    ? tree.childrenOf(directory)
    : [...tree.keys().filter((path) => parentOf(path) === directory)];

/** Everything below a directory, at any depth. A folder comes before what is in it. */
export function descendants(tree: Tree, directory: string): [string, Node][] {
  return childrenOf(tree, directory).flatMap((path): [string, Node][] => {
    const node = tree.get(path);
    return node ? [[path, node], ...(node.kind === "directory" ? descendants(tree, path) : [])] : [];
  });
}

/** Whether a folder has no file or link in it, at any depth. */
export const isHollow = (tree: Tree, path: string): boolean =>
  tree.get(path)?.kind === "directory" && descendants(tree, path).every(([, { kind }]) => kind === "directory");

/** An accent is one character with its letter, or two. Either way finds a name, and a new name is stored as one. */
function storedName(tree: Tree, folder: string, name: string): string {
  const composed = name.normalize();
  if (composed === name.normalize("NFD") && composed === name) return name;
  if (tree.has(posix.join(folder, name))) return name;
  const sibling = childrenOf(tree, folder).find((path) => posix.basename(path).normalize() === composed);
  return sibling ? posix.basename(sibling) : composed;
}

/**
 * Where a path leads, with the symbolic links in it followed. It need not exist. A link that leaves /app leads nowhere.
 * `exact` is for git, to which two spellings of an accent are two names.
 */
export function followLinks(tree: Tree, path: string, { last = true, exact = false } = {}): string {
  let pending = path.split("/").filter(Boolean);
  let resolved = "";
  for (let hops = 0; pending.length > 0; ) {
    const name = pending.shift() ?? "";
    const next = posix.join(resolved, exact ? name : storedName(tree, resolved, name));
    const node = tree.get(next);
    if (node?.kind !== "link" || (pending.length === 0 && !last)) {
      resolved = next;
      continue;
    }
    if (++hops > MAX_LINK_HOPS) throw new FileError("ELOOP", path);
    const target = posix.relative(MOUNT_POINT, posix.resolve(MOUNT_POINT, resolved, node.target));
    if (target === ".." || target.startsWith("../")) throw new FileError("ENOENT", path);
    pending = [...target.split("/").filter(Boolean), ...pending];
    resolved = "";
  }
  return resolved;
}
