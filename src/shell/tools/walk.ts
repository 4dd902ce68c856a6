import { below, type Run, type Stat } from "./tool.ts";

export interface Entry {
  /** As it is printed: the start of the walk, and then the names below it. */
  path: string;
  name: string;
  stat: Stat;
  depth: number;
}

interface WalkOptions {
  followsLinks: boolean;
  /** An entry that is not wanted is not entered either. */
  wants(entry: Entry): boolean | Promise<boolean>;
}

/** What is directly in a folder, in the order of the names. A link to a folder around it is never followed. */
export async function entriesIn(run: Run, folder: string, followsLinks: boolean, depth = 1): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const name of (await run.attempt(folder, () => run.list(folder || "."))) ?? []) {
    const path = below(folder, name);
    const own = await run.stat(path, false);
    const target = followsLinks && own?.isSymbolicLink ? await run.stat(path) : undefined;
    const stat = target && !(target.isDirectory && (await leadsBack(run, path))) ? target : own;
    if (stat) entries.push({ path, name, stat, depth });
  }
  return entries;
}

async function leadsBack(run: Run, link: string): Promise<boolean> {
  const target = await run.fs.realpath(run.path(link));
  const names = run.path(link).split("/");
  for (let count = 1; count < names.length; count++) {
    if ((await run.fs.realpath(names.slice(0, count).join("/") || "/")) === target) return true;
  }
  return false;
}

/** The files below a folder. "" is the current one, without `./` in the paths. */
export async function* filesBelow(run: Run, folder: string, options: WalkOptions, depth = 1): AsyncGenerator<Entry> {
  for (const entry of await entriesIn(run, folder, options.followsLinks, depth)) {
    if (entry.stat.isSymbolicLink || !(await options.wants(entry))) continue;
    if (entry.stat.isDirectory) yield* filesBelow(run, entry.path, options, depth + 1);
    else yield entry;
  }
}
