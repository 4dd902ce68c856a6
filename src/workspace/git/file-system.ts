import type { IFileSystem } from "just-bash/browser";
import type { FileSystem } from "just-git";
import { Pace } from "../../lib/pace.ts";
import { isEnvFile } from "../../protocol/env-file.ts";
import { msToStore } from "../../storage/blobs.ts";
import type { StagedFiles } from "../staging.ts";
import { LargeFiles, type Noted } from "./large-files.ts";
import { LongTexts } from "./long-texts.ts";
import { ObjectStore } from "./objects/store.ts";

const IGNORE_RULES = /\/(?:\.gitignore|\.git\/info\/exclude)$/;
const INDEX = /\/\.git\/index$/;
/** just-git parses it, or writes it, in one step. */
const INDEX_BYTES_PER_MS = 15_000;
const LOOK_MS = 0.03;
const CHANGE_MS = 0.3;

/** All that git sees, and the project's files, which are mounted in it. */
export interface GitFiles {
  fs: IFileSystem;
  files: StagedFiles;
}

/** With what patches/ adds to just-git's interface. */
interface PatchedFileSystem extends FileSystem {
  chmod(path: string, mode: number): Promise<void>;
  /** A tracked file that stays out of the working tree, so that its absence is no change. */
  skipsWorktree(path: string): boolean;
  /** No link leads out of this file system, so one with any target may be checked out. */
  confinesLinks: boolean;
  objectStoreAt(gitDir: string): ObjectStore;
  blobHashOf(path: string): Promise<string>;
  longTexts: LongTexts;
  /** Counts work that touches no file. */
  spend(ms: number): Promise<void>;
}

/** The files as just-git needs them. It never pauses by itself, so every call here counts its work. */
export function gitFileSystem({ fs, files }: GitFiles, noted: Noted = (work) => work): PatchedFileSystem {
  const pace = new Pace();
  const large = new LargeFiles(fs, files, noted);
  const paced = <T>(ms: number, work: () => Promise<T>) => pace.spend(ms).then(work);
  const lstat = (path: string) => paced(LOOK_MS, () => fs.lstat(path).catch(() => undefined));

  /** `length` is of bytes or of names. */
  async function taken<T extends { length: number }>(read: Promise<T>, ms = msToStore): Promise<T> {
    const result = await read;
    await pace.spend(ms(result.length));
    return result;
  }

  async function isHollow(path: string): Promise<boolean> {
    if (!(await lstat(path))?.isDirectory) return false;
    for (const name of await fs.readdir(path)) if (!(await isHollow(`${path}/${name}`))) return false;
    return true;
  }

  /** A folder with no file in it gives way, as in git. An env file is not written, or a pull could change the app's secrets. */
  async function put(path: string, write: () => Promise<void>): Promise<void> {
    if (isEnvFile(path)) return;
    if (await isHollow(path)) await fs.rm(path, { recursive: true });
    await noted(paced(CHANGE_MS, write));
  }

  const system: PatchedFileSystem = {
    async readFile(path) {
      const text = await taken(fs.readFile(path));
      // just-git would take a carriage return or a byte order mark as part of a pattern, and ignore nothing.
      return IGNORE_RULES.test(path) ? text.replace(/^\ufeff|\r$/gm, "") : text;
    },
    readFileBuffer: (path) =>
      taken(fs.readFileBuffer(path), (bytes) => msToStore(bytes) + (INDEX.test(path) ? bytes / INDEX_BYTES_PER_MS : 0)),
    async writeFile(path, content) {
      if (INDEX.test(path)) await pace.spend(content.length / INDEX_BYTES_PER_MS);
      await put(path, () => fs.writeFile(path, content));
    },
    symlink: (target, path) => put(path, () => fs.symlink(target, path)),
    async exists(path) {
      // The log of a deleted branch a/b leaves a folder where the log of a branch a belongs.
      if (path.includes("/.git/logs/") && (await isHollow(path))) return false;
      // A link to nothing is still there to be committed.
      return (await lstat(path)) !== undefined;
    },
    stat: (path) => paced(LOOK_MS, () => fs.stat(path)),
    // just-git takes a mode with more bits for one of git's own.
    lstat: (path) => paced(LOOK_MS, () => fs.lstat(path)).then((stat) => ({ ...stat, mode: stat.mode & 0o777 })),
    async mkdir(path, options) {
      if (options?.recursive && (await lstat(path))?.isDirectory) return;
      await noted(paced(CHANGE_MS, () => fs.mkdir(path, options)));
    },
    readdir: (path) => taken(fs.readdir(path), (names) => LOOK_MS + names / 500),
    rm: (path, options) => paced(CHANGE_MS, () => fs.rm(path, options)),
    readlink: (path) => fs.readlink(path),
    async chmod(path, mode) {
      const stat = await lstat(path);
      if (stat?.isFile && stat.mode !== mode) await fs.chmod(path, mode);
    },
    // A repository may hold an env file, and a project never does.
    skipsWorktree: isEnvFile,
    confinesLinks: true,
    objectStoreAt: (gitDir) => new ObjectStore(system, large, gitDir),
    blobHashOf: (path) => large.blobHashOf(path),
    longTexts: new LongTexts(),
    spend: (ms) => pace.spend(ms),
  };
  return system;
}
