import { posix } from "node:path";
import { diffArrays } from "diff";
import { strftime } from "../dates/format.ts";
import { ToolError, Unsupported } from "../errors.ts";
import { globOf } from "../regex/glob.ts";
import { linesOf } from "../strings.ts";
import { below, type Run, tool } from "../tool.ts";

/** The lines from `a` up to `aEnd` become those from `b` up to `bEnd`. */
interface Change {
  a: number;
  aEnd: number;
  b: number;
  bEnd: number;
}

const MAX_EDITS = 2000;

/** A line keeps its newline, so that a last line without one differs. */
const endedLines = (text: string) =>
  linesOf(text).map((line, index, { length }) => (index < length - 1 || text.endsWith("\n") ? `${line}\n` : line));

function keysOf({ flags }: Run, lines: string[]): string[] {
  return lines.map((line) => {
    let key = flags.has("i") ? line.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()) : line;
    if (flags.has("b", "Z")) key = key.trimEnd();
    return flags.has("w", "b") ? key.replace(/[\t-\r ]+/g, flags.has("w") ? "" : " ") : key;
  });
}

/** Moves each run of changed lines to join its neighbours, then beside a change in the other file or else down. */
function slide(keys: string[], changed: boolean[], otherChanged: boolean[]): void {
  /** Whether the other file has a change after so many unchanged lines. */
  const facing = [false];
  for (const isChanged of otherChanged) isChanged ? facing.splice(-1, 1, true) : facing.push(false);
  for (let [start, kept] = [0, 0]; start < keys.length; start++, kept++) {
    if (!changed[start]) continue;
    let end = start;
    const move = (by: number) => {
      [changed[by < 0 ? start - 1 : end], changed[by < 0 ? end - 1 : start]] = [true, false];
      [start, end, kept] = [start + by, end + by, kept + by];
    };
    const grow = () => {
      while (changed[start - 1]) start--;
      while (changed[end]) end++;
    };
    let beside: number | undefined;
    for (let length = -1; length !== end - start; ) {
      grow();
      length = end - start;
      for (; start > 0 && keys[start - 1] === keys[end - 1]; grow()) move(-1);
      beside = facing[kept] ? end : undefined;
      while (end < keys.length && keys[start] === keys[end]) {
        move(1);
        grow();
        if (facing[kept]) beside = end;
      }
    }
    while (beside !== undefined && end > beside) move(-1);
    start = end;
  }
}

function changesOf(run: Run, a: string[], b: string[]): Change[] {
  // A line that only one file has is changed for sure. Leaving those out keeps the search small.
  const shared = (keys: string[], others: Set<string>) =>
    [...keys.keys()].filter((index) => others.has(keys[index] ?? ""));
  const [inA, inB] = [shared(a, new Set(b)), shared(b, new Set(a))];
  function comparator(left: number, right: number): boolean {
    run.work.spend(5);
    return a[left] === b[right];
  }
  const parts = diffArrays(inA, inB, { comparator, maxEditLength: MAX_EDITS });
  if (!parts) throw new Unsupported("comparing files that differ so much", "Use diff -q.");
  const [lostA, newB] = [a.map(() => true), b.map(() => true)];
  let [left, right] = [0, 0];
  for (const { count, added, removed } of parts) {
    for (let each = 0; each < count; each++) {
      if (!added) lostA[inA[left++] ?? 0] = removed;
      if (!removed) newB[inB[right++] ?? 0] = added;
    }
  }
  slide(a, lostA, newB);
  slide(b, newB, lostA);
  const changes: Change[] = [];
  for (let [aEnd, bEnd] = [0, 0]; aEnd < a.length || bEnd < b.length; aEnd++, bEnd++) {
    const start = { a: aEnd, b: bEnd };
    while (lostA[aEnd]) aEnd++;
    while (newB[bEnd]) bEnd++;
    if (aEnd > start.a || bEnd > start.b) changes.push({ ...start, aEnd, bEnd });
  }
  return changes;
}

const marked = (mark: string, lines: string[]) =>
  lines.map((line) => mark + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`)).join("");

function printNormal(run: Run, changes: Change[], left: string[], right: string[]): void {
  const range = (start: number, end: number) => (end > start + 1 ? `${start + 1},${end}` : `${end}`);
  for (const { a, aEnd, b, bEnd } of changes) {
    const kind = a === aEnd ? "a" : b === bEnd ? "d" : "c";
    run.print(`${range(a, aEnd)}${kind}${range(b, bEnd)}\n${marked("< ", left.slice(a, aEnd))}`);
    run.print(`${kind === "c" ? "---\n" : ""}${marked("> ", right.slice(b, bEnd))}`);
  }
}

function printUnified(run: Run, changes: Change[], left: string[], right: string[]): void {
  const context = Number(run.flags.value("U", "unified") || 3);
  if (!Number.isInteger(context) || context < 0) throw new ToolError("invalid context length");
  const range = (start: number, end: number) =>
    end === start + 1 ? `${end}` : `${end > start ? start + 1 : start},${end - start}`;
  let [first, body] = [changes[0], ""];
  for (const [index, change] of changes.entries()) {
    const next = changes[index + 1];
    const goesOn = next && next.a - change.aEnd <= 2 * context;
    const after = left.slice(change.aEnd, goesOn ? next.a : change.aEnd + context);
    body +=
      marked("-", left.slice(change.a, change.aEnd)) +
      marked("+", right.slice(change.b, change.bEnd)) +
      marked(" ", after);
    if (goesOn || !first) continue;
    const before = left.slice(Math.max(0, first.a - context), first.a);
    run.print(
      `@@ -${range(first.a - before.length, change.aEnd + after.length)} +${range(first.b - before.length, change.bEnd + after.length)} @@\n`,
    );
    run.print(marked(" ", before) + body);
    [first, body] = [next, ""];
  }
}

async function compareFiles(run: Run, names: string[], heading: string): Promise<void> {
  const { flags } = run;
  const texts = [];
  const labels = [];
  for (const [index, name] of names.entries()) {
    const stat = await run.stat(name);
    const text = flags.has("N") && !stat && name !== "-" ? "" : await run.attempt(name, () => run.read(name));
    if (text === undefined) return;
    texts.push(flags.has("strip-trailing-cr") ? text.replaceAll("\r\n", "\n") : text);
    const time = strftime("%F %T.%N %z", stat?.mtime.getTime() ?? 0);
    labels.push(flags.values("label")[index] ?? `${name.includes(" ") ? `"${name}"` : name}\t${time}`);
  }
  const both = names.map((name, index) => flags.values("label")[index] ?? name).join(" and ");
  const isBinary = !flags.has("a") && texts.some((text) => text.includes("\0"));
  const [left = [], right = []] = texts[0] === texts[1] ? [] : texts.map(endedLines);
  const [a, b] = [keysOf(run, left), keysOf(run, right)];
  if (a.length === b.length && a.every((key, index) => key === b[index]))
    return run.print(flags.has("s") ? `Files ${both} are identical\n` : "");
  run.exitCode ||= 1;
  if (flags.has("q") || isBinary) return run.print(`${flags.has("q") ? "Files" : "Binary files"} ${both} differ\n`);
  const isUnified = flags.has("u", "U", "unified");
  run.print(heading + (isUnified ? `--- ${labels[0]}\n+++ ${labels[1]}\n` : ""));
  (isUnified ? printUnified : printNormal)(run, changesOf(run, a, b), left, right);
}

async function compareFolders(run: Run, folders: string[]): Promise<void> {
  const { flags, work } = run;
  const excluded = flags.values("x").map((glob) => globOf(glob, work));
  const lists = [];
  for (const folder of folders) lists.push((await run.stat(folder)) ? await run.list(folder) : []);
  for (const name of [...new Set(lists.flat())].sort()) {
    if (excluded.some((glob) => glob.test(name))) continue;
    const paths = folders.map((folder) => below(folder, name));
    const [a, b] = await Promise.all(paths.map((path) => run.stat(path)));
    const kinds = [a ?? b, b ?? a].map((stat) => (stat?.isDirectory ? "directory" : "regular file"));
    if (!(a && b) && !flags.has("N")) {
      run.print(`Only in ${folders[a ? 0 : 1]}: ${name}\n`);
      run.exitCode ||= 1;
    } else if (kinds[0] !== kinds[1]) {
      run.print(`File ${paths[0]} is a ${kinds[0]} while file ${paths[1]} is a ${kinds[1]}\n`);
      run.exitCode ||= 1;
    } else if (kinds[0] !== "directory") {
      const shown = paths.map((path) => (path.includes(" ") ? `"${path}"` : path));
      await compareFiles(run, paths, `${["diff", ...flags.typed, ...shown].join(" ")}\n`);
    } else if (flags.has("r")) await compareFolders(run, paths);
    else run.print(`Common subdirectories: ${paths.join(" and ")}\n`);
  }
}

export const diff = tool({
  name: "diff",
  flags: `u U= unified=? q,brief s,report-identical-files r,recursive N,new-file x,exclude= i,ignore-case
    w,ignore-all-space b,ignore-space-change Z,ignore-trailing-space strip-trailing-cr a,text normal label= color=?`,
  approximates: /^(-c|--context|--version|comparing files that differ so much)$/,
  errorCode: 2,
  async run(run) {
    const [first, second, extra] = run.flags.operands;
    if (first === undefined || second === undefined || extra !== undefined) throw new ToolError("takes two operands");
    if (run.flags.value("color") === "always") throw new Unsupported("--color=always");
    const [a, b] = [(await run.stat(first))?.isDirectory, (await run.stat(second))?.isDirectory];
    if (a && b) return compareFolders(run, [first, second]);
    await compareFiles(
      run,
      [a ? below(first, posix.basename(second)) : first, b ? below(second, posix.basename(first)) : second],
      "",
    );
  },
});
