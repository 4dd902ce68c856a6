import type { IFileSystem } from "just-bash/browser";
import type { FileSystem } from "just-git";
import { isEnvFile } from "../../protocol/env-file.ts";

const IGNORE_RULES = /\/(?:\.gitignore|\.git\/info\/exclude)$/;
const PACK = /\/objects\/pack\/pack-\w{40}\.pack$/;

/** With what patches/ adds to just-git's interface. */
interface PatchedFileSystem extends FileSystem {
  chmod(path: string, mode: number): Promise<void>;
  /** A tracked file that stays out of the working tree, so that its absence is no change. */
  skipsWorktree(path: string): boolean;
  /** No link leads out of this file system, so one with any target may be checked out. */
  confinesLinks: boolean;
}

interface WriteChecks {
  /** Is shown each write that a limit may refuse. */
  noted?<T>(work: Promise<T>): Promise<T>;
  /** May refuse a pack, which just-git stores before it unpacks it. */
  checkPack?(pack: Uint8Array): void;
}

/** The files as just-git needs them. */
export function gitFileSystem(
  fs: IFileSystem,
  { noted = (work) => work, checkPack }: WriteChecks = {},
): PatchedFileSystem {
  const lstat = (path: string) => fs.lstat(path).catch(() => undefined);

  async function isHollow(path: string): Promise<boolean> {
    if (!(await lstat(path))?.isDirectory) return false;
    for (const name of await fs.readdir(path)) if (!(await isHollow(`${path}/${name}`))) return false;
    return true;
  }

  /** A folder with no file in it gives way, as in git. An env file is not written, or a pull could change the app's secrets. */
  async function put(path: string, write: () => Promise<void>): Promise<void> {
    if (isEnvFile(path)) return;
    if (await isHollow(path)) await fs.rm(path, { recursive: true });
    await noted(write());
  }

  return {
    async readFile(path) {
      const text = await fs.readFile(path);
      // just-git would take a carriage return or a byte order mark as part of a pattern, and ignore nothing.
      return IGNORE_RULES.test(path) ? text.replace(/^\ufeff|\r$/gm, "") : text;
    },
    readFileBuffer: (path) => fs.readFileBuffer(path),
    writeFile: (path, content) =>
      put(path, async () => {
        if (PACK.test(path) && typeof content !== "string") checkPack?.(content);
        await fs.writeFile(path, content);
      }),
    symlink: (target, path) => put(path, () => fs.symlink(target, path)),
    async exists(path) {
      // The log of a deleted branch a/b leaves a folder where the log of a branch a belongs.
      if (path.includes("/.git/logs/") && (await isHollow(path))) return false;
      // A link to nothing is still there to be committed.
      return (await lstat(path)) !== undefined;
    },
    stat: (path) => fs.stat(path),
    // just-git takes a mode with more bits for one of git's own.
    lstat: (path) => fs.lstat(path).then((stat) => ({ ...stat, mode: stat.mode & 0o777 })),
    mkdir: (path, options) => noted(fs.mkdir(path, options)),
    readdir: (path) => fs.readdir(path),
    rm: (path, options) => fs.rm(path, options),
    readlink: (path) => fs.readlink(path),
    async chmod(path, mode) {
      const stat = await lstat(path);
      if (stat?.isFile && stat.mode !== mode) await fs.chmod(path, mode);
    },
    // A repository may hold an env file, and a project never does.
    skipsWorktree: isEnvFile,
    confinesLinks: true,
  };
}
