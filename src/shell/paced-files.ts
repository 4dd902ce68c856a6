import { AsyncLocalStorage } from "node:async_hooks";
import type { IFileSystem } from "just-bash/browser";
import { Pace } from "../lib/pace.ts";
import { latin1Of } from "./tools/strings.ts";

const READ_MS = 0.3;
const WRITE_MS = 1;
const BYTES_PER_MS = 200_000;
/** Listing a folder, or changing one, looks at every path of the project. */
const PATHS_PER_MS = 5000;

interface ReadLimit {
  /** Told the size of each file before it is read. It may throw. */
  check?(bytes: number): void;
  /** A file read as a buffer is cut to this. */
  firstBytes?: number;
  /** May give less in place of a file that is read as a buffer. `read` is under no limit. */
  shorten?(size: number, read: () => Promise<Uint8Array>): Promise<Uint8Array | undefined>;
}

/** For just-bash's own commands, whose file system cannot be swapped. */
export const readLimit = new AsyncLocalStorage<ReadLimit>();

/** Makes each call of `fs` count as work, whoever makes it: a tool, a glob or a redirection. */
export function paceFiles(fs: IFileSystem, countPaths: () => number): void {
  const pace = new Pace();
  function paced<Args extends unknown[], Result>(call: (...args: Args) => Promise<Result>, ms: () => number) {
    return async (...args: Args) => {
      await pace.spend(ms());
      return call.apply(fs, args);
    };
  }
  const scanMs = () => countPaths() / PATHS_PER_MS;
  const writing =
    (write: IFileSystem["writeFile"]): IFileSystem["writeFile"] =>
    async (path, content, options) => {
      // To just-bash it is a file like any other, which would keep what is thrown away.
      const kept = path === "/dev/null" ? "" : content;
      await write.call(fs, path, kept, options);
      await pace.spend(path === "/dev/null" ? 0 : WRITE_MS + (2 * (await sizeOf(path))) / BYTES_PER_MS);
    };
  const sizeOf = async (path: string) => (await fs.stat(path).catch(() => undefined))?.size ?? 0;
  const reading =
    <Rest extends unknown[], Result>(read: (path: string, ...rest: Rest) => Promise<Result>) =>
    async (path: string, ...rest: Rest) => {
      const size = await sizeOf(path);
      readLimit.getStore()?.check?.(size);
      const content = await read.call(fs, path, ...rest);
      await pace.spend(READ_MS + size / BYTES_PER_MS);
      return content;
    };

  const [readBuffer, readText] = [reading(fs.readFileBuffer), reading(fs.readFile)];
  fs.readFileBuffer = async (path) => {
    const limit = readLimit.getStore();
    const short = await limit?.shorten?.(await sizeOf(path), () => readLimit.run({}, readBuffer, path));
    return short ?? (await readBuffer(path)).subarray(0, limit?.firstBytes);
  };
  fs.readFile = async (path, options) =>
    options === "latin1" ? latin1Of(await readBuffer(path)) : readText(path, options);
  // Without it, just-bash reads a buffer.
  fs.readFileBytes = undefined;
  fs.writeFile = writing(fs.writeFile);
  fs.appendFile = writing(fs.appendFile);
  fs.stat = paced(fs.stat, () => 0.02);
  fs.lstat = paced(fs.lstat, () => 0.02);
  fs.readdir = paced(fs.readdir, () => READ_MS + scanMs());
  fs.mkdir = paced(fs.mkdir, () => WRITE_MS);
  fs.chmod = paced(fs.chmod, () => WRITE_MS);
  fs.utimes = paced(fs.utimes, () => WRITE_MS);
  fs.symlink = paced(fs.symlink, () => WRITE_MS);
  fs.link = paced(fs.link, () => WRITE_MS);
  fs.rm = paced(fs.rm, () => WRITE_MS + scanMs());
  fs.cp = paced(fs.cp, () => WRITE_MS + scanMs());
  fs.mv = paced(fs.mv, () => WRITE_MS + scanMs());
}
