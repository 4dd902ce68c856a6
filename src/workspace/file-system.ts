import { posix } from "node:path";
import type { BufferEncoding, CreateExclusiveOptions, FileContent, IFileSystem } from "just-bash/browser";
import { clock } from "../lib/clock.ts";
import { type ApiError, isApiError, reportBug } from "../protocol/errors.ts";
import { decodeText, encodeText } from "./lossless-text.ts";
import type { StagedFiles } from "./staging.ts";
import { childrenOf, FileError, followLinks, type Node, nodeAt, parentOf } from "./tree.ts";

type Encoding = BufferEncoding | { encoding?: BufferEncoding | null } | undefined;

const encodingOf = (options: Encoding) => (typeof options === "string" ? options : (options?.encoding ?? "utf8"));

const isText = (options: Encoding) => /^utf-?8$/.test(encodingOf(options));

function bytesOf(content: FileContent, options: Encoding): Uint8Array {
  if (typeof content !== "string") return content;
  return isText(options) ? encodeText(content) : Buffer.from(content, encodingOf(options));
}

const stringOf = (bytes: Uint8Array, options: Encoding): string =>
  isText(options) ? decodeText(bytes) : Buffer.from(bytes).toString(encodingOf(options));

function statOf([path, node]: [string, Node]) {
  return {
    isFile: node.kind === "file",
    isDirectory: node.kind === "directory",
    isSymbolicLink: node.kind === "link",
    mode: node.mode,
    size: node.kind === "file" ? node.size : node.kind === "link" ? node.target.length : 0,
    mtime: new Date(node.modifiedAt),
    // Without one, `cp` and `mv` refuse to overwrite a file.
    identity: `workspace:${path}`,
  };
}

export interface FileSystemOptions {
  /** As for `followLinks`. */
  exact?: boolean;
  onBug?(error: ApiError): void;
}

/** just-bash and just-git make mere text of any error, so a bug is logged before they get it. */
function reportingBugs(files: StagedFiles, onBug: FileSystemOptions["onBug"]): StagedFiles {
  function failed(error: unknown): never {
    if (error instanceof FileError || isApiError(error)) throw error;
    const bug = reportBug(error);
    onBug?.(bug);
    throw bug;
  }
  return {
    tree: files.tree,
    sql: files.sql,
    read: (path) => files.read(path).catch(failed),
    readIn: (transaction, path) => files.readIn(transaction, path),
    change: (plan) => files.change(plan).catch(failed),
  };
}

/** The workspace as just-bash and just-git use it. Each call is one transaction. */
export function fileSystemOf(files: StagedFiles, { exact = false, onBug }: FileSystemOptions = {}): IFileSystem {
  const workspace = reportingBugs(files, onBug);
  const { tree } = workspace;
  /** A path as the mount hands it over, with its links followed: all of them, or all but the last. */
  const locate = (path: string, last = true) => followLinks(tree, posix.resolve("/", path), { last, exact });

  function existing(path: string, last = true): [string, Node] {
    const at = locate(path, last);
    const node = nodeAt(tree, at);
    if (!node) throw new FileError("ENOENT", path);
    return [at, node];
  }

  function vacant(path: string): string {
    const at = locate(path, false);
    if (nodeAt(tree, at)) throw new FileError("EEXIST", path);
    return at;
  }

  const readFileBuffer = async (path: string) => (await workspace.read(posix.resolve("/", path))).bytes;
  const amend = (path: string, fields: Partial<Pick<Node, "mode" | "modifiedAt">>) =>
    workspace.change((draft) => {
      const [at, node] = existing(path);
      draft.put(at, { ...node, ...fields });
    });

  return {
    readFileBuffer,
    readFile: async (path, options) => stringOf(await readFileBuffer(path), options),
    stat: async (path) => statOf(existing(path)),
    lstat: async (path) => statOf(existing(path, false)),
    realpath: async (path) => `/${existing(path)[0]}`,
    resolvePath: (base, path) => posix.resolve(base, path),
    getAllPaths: () => ["/", ...tree.keys().map((path) => `/${path}`)],
    chmod: (path, mode) => amend(path, { mode }),
    utimes: (path, _accessed, modified) => amend(path, { modifiedAt: modified.getTime() }),

    async exists(path) {
      try {
        return nodeAt(tree, locate(path)) !== undefined;
      } catch {
        return false;
      }
    },

    async readdir(path) {
      const [at, node] = existing(path);
      if (node.kind !== "directory") throw new FileError("ENOTDIR", path);
      return childrenOf(tree, at)
        .map((child) => posix.basename(child))
        .sort();
    },

    async readlink(path) {
      const [, node] = existing(path, false);
      if (node.kind !== "link") throw new FileError("EINVAL", path);
      return node.target;
    },

    writeFile: (path, content, options) =>
      workspace.change((draft) => void draft.write(locate(path), bytesOf(content, options))),

    appendFile: (path, content, options) =>
      workspace.change(async (draft, transaction) => {
        const at = locate(path);
        const before = tree.has(at) ? [(await workspace.readIn(transaction, at)).bytes] : [];
        draft.write(at, Buffer.concat([...before, bytesOf(content, options)]));
      }),

    createExclusive: (path: string, { mode, directory }: CreateExclusiveOptions) =>
      workspace.change((draft) => {
        if (directory) draft.makeDirectory(vacant(path), mode);
        else draft.write(vacant(path), new Uint8Array(), mode);
      }),

    mkdir: (path, options) =>
      workspace.change((draft) => {
        if (options?.recursive) return draft.makeDirectory(locate(path));
        const at = vacant(path);
        existing(parentOf(at));
        draft.makeDirectory(at);
      }),

    rm: (path, options) =>
      workspace.change((draft) => {
        const at = locate(path, false);
        const node = nodeAt(tree, at);
        if (!node && !options?.force) throw new FileError("ENOENT", path);
        if (node?.kind === "directory" && !options?.recursive && childrenOf(tree, at).length > 0) {
          throw new FileError("ENOTEMPTY", path);
        }
        if (node) draft.remove(at);
      }),

    cp: (from, to, options) =>
      workspace.change((draft) => {
        const [at, node] = existing(from, !options?.recursive);
        if (node.kind === "directory" && !options?.recursive) throw new FileError("EISDIR", from);
        draft.copy(at, { ...node, modifiedAt: clock.now() }, locate(to));
      }),

    mv: (from, to) =>
      workspace.change((draft) => {
        const source = existing(from, false);
        const destination = locate(to, false);
        if (source[0] === destination) return;
        if (source[1].kind === "directory" && childrenOf(tree, destination).length > 0) {
          throw new FileError("ENOTEMPTY", to);
        }
        draft.copy(...source, destination);
        draft.remove(source[0]);
      }),

    symlink: (target, path) => workspace.change((draft) => draft.link(vacant(path), target)),

    // A hard link is a copy: contents are shared until one side is written.
    link: (from, to) => workspace.change((draft) => draft.copy(...existing(from), vacant(to))),
  };
}
