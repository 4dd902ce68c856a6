import { clock } from "../../../lib/clock.ts";
import { strftime } from "../dates/format.ts";
import { DAY } from "../dates/zone.ts";
import { Unsupported } from "../errors.ts";
import { compare } from "../strings.ts";
import { below, type Run, type Stat, tool } from "../tool.ts";
import { type Entry, entriesIn } from "../walk.ts";

export const modeOf = (stat: Stat): string =>
  stat.isSymbolicLink
    ? "lrwxrwxrwx"
    : (stat.isDirectory ? "d" : "-") +
      [..."rwxrwxrwx"].map((letter, bit) => (stat.mode & (256 >> bit) ? letter : "-")).join("");

function humanSize(size: number): string {
  if (size < 1024) return `${size}`;
  const [value, unit] = size > 1023 * 1024 ? [size / 1024 ** 2, "M"] : [size / 1024, "K"];
  return (value > 9.9 ? Math.ceil(value) : (Math.ceil(value * 10) / 10).toFixed(1)) + unit;
}

function sorted({ flags }: Run, entries: Entry[]): Entry[] {
  const key = flags.lastOf("t", "S");
  const rank = ({ stat }: Entry) => (key === "t" ? stat.mtime.getTime() : key ? stat.size : 0);
  const group = ({ stat }: Entry) => Number(flags.has("group-directories-first") && stat.isDirectory);
  return entries.toSorted(
    (a, b) => group(b) - group(a) || (rank(b) - rank(a) || compare(a.name, b.name)) * (flags.has("r") ? -1 : 1),
  );
}

async function printEntries(run: Run, entries: Entry[]): Promise<void> {
  const { flags } = run;
  const sizeOf = ({ size }: Stat) => (flags.has("h") ? humanSize(size) : `${size}`);
  const width = entries.reduce((most, { stat }) => Math.max(most, sizeOf(stat).length), 0);
  for (const { name, path, stat } of entries) {
    const fileMark = !flags.has("F") ? "" : stat.isSymbolicLink ? "@" : stat.mode & 0o111 ? "*" : "";
    const shown = name + (!stat.isDirectory ? fileMark : flags.has("F", "p") ? "/" : "");
    if (!flags.has("l")) {
      run.print(`${shown}\n`);
      continue;
    }
    const time = stat.mtime.getTime();
    const when = strftime(Math.abs(clock.now() - time) < 182 * DAY ? "%b %e %H:%M" : "%b %e  %Y", time);
    const last = stat.isSymbolicLink ? `${name} -> ${await run.fs.readlink(run.path(path))}` : shown;
    run.print(`${modeOf(stat)} 1 user user ${sizeOf(stat).padStart(width)} ${when} ${last}\n`);
  }
}

export const ls = tool({
  name: "ls",
  flags: `1 l a,all A,almost-all d,directory R,recursive h,human-readable r,reverse t S F,classify p
    group-directories-first color=?`,
  errorCode: 2,
  async run(run) {
    const { flags } = run;
    if (flags.value("color") === "always") throw new Unsupported("--color=always");
    const names = flags.operands.length > 0 ? flags.operands : ["."];
    const named: Entry[] = [];
    for (const name of names) {
      const stat = (await run.stat(name, !flags.has("l", "d", "F"))) ?? (await run.stat(name, false));
      if (stat) named.push({ name, path: name, stat, depth: 0 });
      else run.fail(`cannot access '${name}': No such file or directory`);
    }
    const isOpened = ({ stat }: Entry) => stat.isDirectory && !flags.has("d");
    await printEntries(
      run,
      sorted(run, named).filter((entry) => !isOpened(entry)),
    );
    let gap = named.every(isOpened) ? "" : "\n";

    async function printFolder({ path, stat }: Entry): Promise<void> {
      if (names.length > 1 || flags.has("R")) run.print(`${gap}${path}:\n`);
      gap = "\n";
      const inside = (await entriesIn(run, path, false)).filter(
        ({ name }) => flags.has("a", "A") || !name.startsWith("."),
      );
      const dots =
        flags.lastOf("a", "A") === "a"
          ? [".", ".."].map((name) => ({ name, path: below(path, name), stat, depth: 0 }))
          : [];
      const total = inside.reduce((sum, entry) => sum + Math.ceil(entry.stat.size / 4096) * 4, 0);
      if (flags.has("l")) run.print(`total ${flags.has("h") ? humanSize(total * 1024) : total}\n`);
      await printEntries(run, sorted(run, [...dots, ...inside]));
      if (flags.has("R")) for (const entry of sorted(run, inside).filter(isOpened)) await printFolder(entry);
    }
    for (const entry of sorted(run, named).filter(isOpened)) await printFolder(entry);
  },
});
