import { clock } from "../lib/clock.ts";
import { sha256Hex } from "../lib/digest.ts";
import { isEnvFile } from "../protocol/env-file.ts";
import { ApiError } from "../protocol/errors.ts";
import {
  formatMegabytes,
  MAX_FILE_BYTES,
  MAX_PATH_BYTES,
  MAX_PROJECT_BYTES,
  MAX_PROJECT_FILES,
} from "../protocol/limits.ts";
import { descendants, FileError, isGitPath, type Node, nodeAt, parentOf, type Tree } from "./tree.ts";

/** Folders and git's own files do not count as a project's files, but they too must have a bound. */
const MAX_NODES = 8 * MAX_PROJECT_FILES;
const MAX_LINK_CHARACTERS = 4096;

export interface Usage {
  files: number;
  bytes: number;
  nodes: number;
}

export const NO_USAGE: Usage = { files: 0, bytes: 0, nodes: 0 };

export function usageOf(path: string, node: Node | null | undefined): Usage {
  if (!node) return NO_USAGE;
  const files = node.kind === "directory" || isGitPath(path) ? 0 : 1;
  return { files, bytes: node.kind === "file" ? node.size : 0, nodes: 1 };
}

export function addUsage(total: Usage, part: Usage, sign: 1 | -1 = 1): Usage {
  return {
    files: total.files + sign * part.files,
    bytes: total.bytes + sign * part.bytes,
    nodes: total.nodes + sign * part.nodes,
  };
}

export function checkUsage(usage: Usage): void {
  const refuse = (limit: string) => new ApiError("limit_reached", `A project holds at most ${limit}`);
  if (usage.files > MAX_PROJECT_FILES) throw refuse(`${MAX_PROJECT_FILES} files`);
  if (usage.bytes > MAX_PROJECT_BYTES) throw refuse(formatMegabytes(MAX_PROJECT_BYTES));
  if (usage.nodes > MAX_NODES) throw refuse(`${MAX_NODES} files, folders and git objects together`);
}

export function checkFileSize(path: string, size: number): void {
  if (size <= (isGitPath(path) ? MAX_PROJECT_BYTES : MAX_FILE_BYTES)) return;
  throw new ApiError("too_large", `${path} is too large: one file holds at most ${formatMegabytes(MAX_FILE_BYTES)}`);
}

function checkPath(path: string): void {
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) {
    throw new ApiError("bad_request", `A path holds at most ${MAX_PATH_BYTES} bytes`);
  }
  if (path.includes("\0") || !path.isWellFormed()) {
    throw new ApiError("bad_request", "A path cannot hold a NUL character or half of a surrogate pair");
  }
}

/** Changes to a tree that will be stored together or not at all. */
export class Draft {
  /** The tree before any of them. */
  readonly tree: Tree;
  /** `null` removes a path. */
  readonly changes = new Map<string, Node | null>();
  /** New file contents, by hash. */
  readonly contents = new Map<string, Uint8Array>();
  /** Contents that were stored ahead of these changes. Those that no file ends up with are deleted again. */
  readonly stored = new Set<string>();

  constructor(tree: Tree) {
    this.tree = tree;
  }

  #at(path: string): Node | undefined {
    return this.changes.has(path) ? (this.changes.get(path) ?? undefined) : nodeAt(this.tree, path);
  }

  /** Puts a node in place, with any missing folders above it. It never swaps a folder for a file, or the reverse. */
  put(path: string, node: Node): void {
    checkPath(path);
    const existing = this.#at(path);
    if (existing && (existing.kind === "directory") !== (node.kind === "directory")) {
      throw new FileError(existing.kind === "directory" ? "EISDIR" : "ENOTDIR", path);
    }
    if (path === "") return;
    this.makeDirectory(parentOf(path));
    this.changes.set(path, node);
  }

  makeDirectory(path: string, mode = 0o755): void {
    if (this.#at(path)?.kind !== "directory") this.put(path, { kind: "directory", mode, modifiedAt: clock.now() });
  }

  /** Gives the content's hash. An existing file keeps its mode. */
  write(path: string, bytes: Uint8Array, mode?: number): string {
    checkFileSize(path, bytes.length);
    const hash = sha256Hex(bytes);
    const existing = this.#at(path);
    mode ??= existing?.kind === "file" ? existing.mode : 0o644;
    this.put(path, { kind: "file", hash, size: bytes.length, mode, modifiedAt: clock.now() });
    this.contents.set(hash, bytes);
    return hash;
  }

  link(path: string, target: string): void {
    if (target.length > MAX_LINK_CHARACTERS) throw new FileError("EINVAL", path);
    this.put(path, { kind: "link", target, mode: 0o777, modifiedAt: clock.now() });
  }

  /** Puts a node at `to`, with all that the stored tree has below `from`. */
  copy(from: string, node: Node, to: string): void {
    if (from === "" || to.startsWith(`${from}/`)) throw new FileError("EINVAL", to);
    this.put(to, node);
    if (node.kind !== "directory") return;
    for (const [path, below] of descendants(this.tree, from)) this.put(to + path.slice(from.length), below);
  }

  /** Removes a path and everything below it. */
  remove(path: string): void {
    if (this.#at(path)?.kind === "directory") {
      for (const [below] of descendants(this.tree, path)) this.changes.set(below, null);
    }
    if (path !== "") this.changes.set(path, null);
  }

  /** The files among these changes that hold an app's secrets. */
  envFiles(): { path: string; hash: string }[] {
    return [...this.changes].flatMap(([path, node]) =>
      node?.kind === "file" && isEnvFile(path) ? { path, hash: node.hash } : [],
    );
  }

  /** Takes back the writing of a file, and its content unless another file has it too. */
  discard(path: string): void {
    const node = this.changes.get(path);
    this.changes.delete(path);
    const hashOf = (other: typeof node) => (other?.kind === "file" ? other.hash : "");
    if (![...this.changes.values()].some((other) => hashOf(other) === hashOf(node))) this.contents.delete(hashOf(node));
  }

  /** What the project would hold after these changes. Throws when that is past a limit. */
  usageAfter(before: Usage): Usage {
    let usage = before;
    for (const [path, node] of this.changes) {
      usage = addUsage(addUsage(usage, usageOf(path, this.tree.get(path)), -1), usageOf(path, node));
    }
    checkUsage(usage);
    return usage;
  }
}
