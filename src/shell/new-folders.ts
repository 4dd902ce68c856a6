import { posix } from "node:path";
import type { IFileSystem } from "just-bash/browser";

const MAX_NOTES = 10;

/**
 * Writing a file makes the folders above it, where bash would fail, and programs rely on that. So that a misspelt path
 * does not pass unseen, this makes `fs` add a line for each such folder to the list that it returns.
 */
export function noteNewFolders(fs: IFileSystem): string[] {
  const notes: string[] = [];
  function noting<Args extends unknown[]>(
    write: (...args: Args) => Promise<void>,
    targetOf: (...args: Args) => string,
  ) {
    return async (...args: Args) => {
      const folder = posix.dirname(targetOf(...args));
      const isNew = !folder.startsWith("/dev") && !(await fs.exists(folder));
      await write.apply(fs, args);
      if (isNew && notes.length < MAX_NOTES) notes.push(`bash: note: there was no folder ${folder}, so it was made\n`);
    };
  }
  fs.writeFile = noting(fs.writeFile, (...[path]) => path);
  fs.appendFile = noting(fs.appendFile, (...[path]) => path);
  fs.cp = noting(fs.cp, (...[, to]) => to);
  fs.mv = noting(fs.mv, (...[, to]) => to);
  return notes;
}
