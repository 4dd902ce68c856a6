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

  constructor(code: keyof typeof REASONS, path: string) {
    super(`${code}: ${REASONS[code]}, '${posix.join(MOUNT_POINT, path)}'`);
    this.code = code;
  }
}

export const nodeAt = (tree: Tree, path: string): Node | undefined => (path === "" ? ROOT : tree.get(path));

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const isGitPath = (path: string): boolean => path === ".git" || path.startsWith(".git/");

/** Every node but git's own, in the order of their paths. */
export const sortedNodes = (tree: Tree): [string, Node][] =>
  [...tree].filter(([path]) => !isGitPath(path)).sort(([a], [b]) => (a < b ? -1 : 1));

/** Everything below a directory, at any depth. */
export function descendants(tree: Tree, directory: string): [string, Node][] {
  const prefix = directory === "" ? "" : `${directory}/`;
  return [...tree].filter(([path]) => path.startsWith(prefix));
}

/** The path with the symbolic links in it followed. It need not exist. A link that leaves /app leads nowhere. */
export function followLinks(tree: Tree, path: string, { last = true } = {}): string {
  let pending = path.split("/").filter(Boolean);
  let resolved = "";
  for (let hops = 0; pending.length > 0; ) {
    const next = posix.join(resolved, pending.shift() ?? "");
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
