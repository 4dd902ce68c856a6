import { posix } from "node:path";
import { strftime } from "../dates/format.ts";
import { ToolError, Unsupported } from "../errors.ts";
import { Output } from "../output.ts";
import { globOf } from "../regex/glob.ts";
import { linesFrom } from "../scan.ts";
import { lowerAscii } from "../strings.ts";
import { below, type Run, tool } from "../tool.ts";
import type { Paced, Work } from "../work.ts";
import type { Change } from "./changes.ts";
import { compareLines, type Lines } from "./compared-lines.ts";

function withoutLastBlanks(line: string): string {
  let end = line.length;
  while (end > 0 && /[\t-\r ]/.test(line.charAt(end - 1))) end--;
  return line.slice(0, end);
}

/** Puts `gap` for each run of blanks. A pattern would keep every match of a long line until the last is found. */
function withGaps(line: string, gap: "" | " "): string {
  if (line.length < 10_000) return line.replace(/[\t-\r ]+/g, gap);
  const bytes = Buffer.from(line, "latin1");
  let length = 0;
  for (let at = 0; at < line.length; at++) {
    const code = line.charCodeAt(at);
    if (code !== 32 && (code < 9 || code > 13)) bytes[length++] = code;
    else if (gap && bytes[length - 1] !== 32) bytes[length++] = 32;
  }
  return bytes.toString("latin1", 0, length);
}

function keyMaker({ flags, work }: Run): (line: string) => string {
  const [ignoresCase, trims] = [flags.has("i"), flags.has("b", "Z")];
  const gap = flags.has("w") ? "" : flags.has("b") ? " " : undefined;
  return (line) => {
    let key = ignoresCase ? lowerAscii(line) : line;
    if (trims) key = withoutLastBlanks(key);
    if (gap === undefined) return key;
    work.spend(10 + key.length);
    return withGaps(key, gap);
  };
}

function* withoutReturns(bytes: string, work: Work): Paced<string> {
  const result = new Output();
  for (let at = 0; at < bytes.length; ) {
    const piece = linesFrom(bytes, at, work);
    if (work.takes(piece.length)) yield;
    result.addBytes(piece.replaceAll("\r\n", "\n"));
    at += piece.length;
  }
  return result.bytes();
}

/** Needs no memory for the lines, and stops at the first that differs. */
function* areEqual([a, b]: [string, string], keyOf: (line: string) => string, work: Work): Paced<boolean> {
  let [x, y] = [0, 0];
  while (x < a.length && y < b.length) {
    const left = a.slice(x, a.indexOf("\n", x) + 1 || a.length);
    const right = b.slice(y, b.indexOf("\n", y) + 1 || b.length);
    work.advance(left.length);
    if (work.takes(10 + (left.length >> 2))) yield;
    if (left !== right && keyOf(left) !== keyOf(right)) return false;
    x += left.length;
    y += right.length;
  }
  return x === a.length && y === b.length;
}

interface Comparison {
  left: Lines;
  right: Lines;
  changes: Change[];
}

function* printLines(run: Run, mark: string, lines: Lines, start: number, end: number): Paced<void> {
  for (let index = start; index < end; index++) {
    const line = lines.at(index);
    if (run.work.takes(15 + (line.length >> 2))) yield;
    run.printBytes(mark);
    run.printBytes(line);
    if (!line.endsWith("\n")) run.printBytes("\n\\ No newline at end of file\n");
  }
}

const rangeOf = ({ skipped }: Lines, start: number, end: number) =>
  end > start + 1 ? `${skipped + start + 1},${skipped + end}` : `${skipped + end}`;

function* printNormal(run: Run, { left, right, changes }: Comparison): Paced<void> {
  for (const { a, aEnd, b, bEnd } of changes) {
    const kind = a === aEnd ? "a" : b === bEnd ? "d" : "c";
    run.printBytes(`${rangeOf(left, a, aEnd)}${kind}${rangeOf(right, b, bEnd)}\n`);
    yield* printLines(run, "< ", left, a, aEnd);
    if (kind === "c") run.printBytes("---\n");
    yield* printLines(run, "> ", right, b, bEnd);
  }
}

/** The changes that share their context, each with the lines that it covers. */
function* hunksOf({ left, changes }: Comparison, context: number): Generator<Change & { changes: Change[] }> {
  let from = 0;
  for (const [index, last] of changes.entries()) {
    const [first = last, next] = [changes[from], changes[index + 1]];
    if (next && next.a - last.aEnd <= 2 * context) continue;
    const [before, after] = [Math.min(context, first.a), Math.min(context, left.count - last.aEnd)];
    const bounds = { a: first.a - before, aEnd: last.aEnd + after, b: first.b - before, bEnd: last.bEnd + after };
    yield { ...bounds, changes: changes.slice(from, index + 1) };
    from = index + 1;
  }
}

function* printUnified(run: Run, comparison: Comparison, context: number): Paced<void> {
  const { left, right } = comparison;
  const range = ({ skipped }: Lines, start: number, end: number) =>
    end === start + 1 ? `${skipped + end}` : `${skipped + (end > start ? start + 1 : start)},${end - start}`;
  for (const hunk of hunksOf(comparison, context)) {
    run.printBytes(`@@ -${range(left, hunk.a, hunk.aEnd)} +${range(right, hunk.b, hunk.bEnd)} @@\n`);
    let done = hunk.a;
    for (const { a, aEnd, b, bEnd } of hunk.changes) {
      yield* printLines(run, " ", left, done, a);
      yield* printLines(run, "-", left, a, aEnd);
      yield* printLines(run, "+", right, b, bEnd);
      done = aEnd;
    }
    yield* printLines(run, " ", left, done, hunk.aEnd);
  }
}

function* printInContext(run: Run, comparison: Comparison, context: number): Paced<void> {
  const sides = [
    { lines: comparison.left, start: "a", end: "aEnd", mark: "- ", frame: ["***************\n***", "****"] },
    { lines: comparison.right, start: "b", end: "bEnd", mark: "+ ", frame: ["---", "----"] },
  ] as const;
  for (const hunk of hunksOf(comparison, context)) {
    for (const { lines, start, end, mark, frame } of sides) {
      run.printBytes(`${frame.join(` ${rangeOf(lines, hunk[start], hunk[end])} `)}\n`);
      if (hunk.changes.every((change) => change[start] === change[end])) continue;
      let done = hunk[start];
      for (const change of hunk.changes) {
        const isInBoth = change.a < change.aEnd && change.b < change.bEnd;
        yield* printLines(run, "  ", lines, done, change[start]);
        yield* printLines(run, isInBoth ? "! " : mark, lines, change[start], change[end]);
        done = change[end];
      }
      yield* printLines(run, "  ", lines, done, hunk[end]);
    }
  }
}

async function compareFiles(run: Run, names: string[], heading: string): Promise<void> {
  const { flags, work } = run;
  const contents: [string, string] = ["", ""];
  const labels = [];
  for (const [index, name] of names.entries()) {
    const stat = await run.stat(name);
    const bytes = flags.has("N") && !stat && name !== "-" ? "" : await run.attempt(name, () => run.readBytes(name));
    if (bytes === undefined) return;
    contents[index] = flags.has("strip-trailing-cr") ? await work.finish(withoutReturns(bytes, work)) : bytes;
    const time = strftime("%F %T.%N %z", stat?.mtime.getTime() ?? 0);
    labels.push(flags.values("label")[index] ?? `${name.includes(" ") ? `"${name}"` : name}\t${time}`);
  }
  const both = names.map((name, index) => flags.values("label")[index] ?? name).join(" and ");
  const isBinary = !flags.has("a") && contents.some((bytes) => bytes.includes("\0"));
  const keyOf = keyMaker(run);
  if (contents[0] === contents[1] || (await work.finish(areEqual(contents, keyOf, work))))
    return run.print(flags.has("s") ? `Files ${both} are identical\n` : "");
  run.exitCode ||= 1;
  if (flags.has("q") || isBinary) return run.print(`${flags.has("q") ? "Files" : "Binary files"} ${both} differ\n`);
  const context = Number(flags.value("U", "unified", "C", "context") || 3);
  if (!Number.isInteger(context) || context < 0) throw new ToolError("invalid context length");
  const comparison = await work.finish(compareLines(contents, context, keyOf, work));
  run.print(heading);
  if (flags.has("u", "U", "unified")) {
    run.print(`--- ${labels[0]}\n+++ ${labels[1]}\n`);
    await work.finish(printUnified(run, comparison, context));
  } else if (flags.has("c", "C", "context")) {
    run.print(`*** ${labels[0]}\n--- ${labels[1]}\n`);
    await work.finish(printInContext(run, comparison, context));
  } else await work.finish(printNormal(run, comparison));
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
  flags: `u U= unified=? c C= context=? q,brief s,report-identical-files r,recursive N,new-file x,exclude= i,ignore-case
    w,ignore-all-space b,ignore-space-change Z,ignore-trailing-space strip-trailing-cr a,text normal label= color=?`,
  approximates: /^--version$/,
  appetite: 5,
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
