import { ToolError } from "../errors.ts";
import { linesIn, piecesOf } from "../scan.ts";
import { checkLength, fromBytes } from "../strings.ts";
import { type Run, tool } from "../tool.ts";
import type { Paced } from "../work.ts";

/** Runs `print` on each line's bytes, and ends the line as it was ended. */
async function eachLine(run: Run, print: (line: string) => Paced<void>): Promise<void> {
  function* printLines(bytes: string): Paced<void> {
    let read = 0;
    for (const line of linesIn(bytes, run.work)) {
      if (run.work.takes(25)) yield;
      yield* print(line);
      read += line.length + 1;
      if (read <= bytes.length) run.printBytes("\n");
    }
  }
  for await (const { bytes } of run.inputs()) await run.work.finish(printLines(bytes));
}

/** A byte that goes on with a character takes no column. */
const widthOf = (code: number) => ((code & 0xc0) === 0x80 ? 0 : 1);

export const rev = tool({
  name: "rev",
  flags: "",
  run: (run) =>
    eachLine(run, function* (line) {
      for (const piece of [...piecesOf(line, run.work)].reverse()) {
        if (run.work.takes(40 + 3 * piece.length)) yield;
        run.print([...fromBytes(piece)].reverse().join(""));
      }
    }),
});

export const fold = tool({
  name: "fold",
  flags: "w,width= # s,spaces b,bytes",
  run(run) {
    const { flags, work } = run;
    const [width, atSpaces, inBytes] = [flags.count("w", "#") ?? 80, flags.has("s"), flags.has("b")];
    if (width < 1) throw new ToolError(`invalid number of columns: '${width}'`);
    function columnAfter(code: number, column: number): number {
      if (inBytes) return column + 1;
      if (code === 9) return column + 8 - (column % 8);
      return code === 13 ? 0 : code === 8 ? Math.max(0, column - 1) : column + widthOf(code);
    }
    return eachLine(run, function* (line) {
      let start = 0;
      for (let at = 0, column = 0, afterBlank = 0; at < line.length; ) {
        if (work.takes(1)) yield;
        const code = line.charCodeAt(at);
        const next = columnAfter(code, column);
        if (next <= width || next === column || at === start) {
          column = next;
          at++;
          if (atSpaces && (code === 32 || code === 9)) afterBlank = at;
          continue;
        }
        if (afterBlank > start) at = afterBlank;
        run.printBytes(`${line.slice(start, at)}\n`);
        work.spend(10);
        start = at;
        column = 0;
      }
      run.printBytes(line.slice(start));
    });
  },
});

/** The tab stop after a column, or `undefined` past the last of a list. */
function stopsOf({ flags }: Run): (column: number) => number | undefined {
  const list = flags.value("t", "#") ?? "8";
  const stops = list.split(/[, ]+/).map(Number);
  if (!stops.every((stop, at) => Number.isInteger(stop) && stop > (stops[at - 1] ?? 0)))
    throw new ToolError(`invalid tab size: '${list}'`);
  checkLength(stops.at(-1) ?? 0);
  const [every = 8] = stops;
  return (column) => (stops.length === 1 ? column + every - (column % every) : stops.find((stop) => stop > column));
}

export const expand = tool({
  name: "expand",
  flags: "t,tabs= # i,initial",
  run(run) {
    const [stopAfter, onlyAtStart] = [stopsOf(run), run.flags.has("i")];
    return eachLine(run, function* (line) {
      let start = 0;
      for (let at = 0, column = 0; at < line.length; at++) {
        if (run.work.takes(1)) yield;
        const code = line.charCodeAt(at);
        if (onlyAtStart && code !== 9 && code !== 32) break;
        const next = code === 9 ? (stopAfter(column) ?? column + 1) : column + widthOf(code);
        if (code === 9) {
          run.printBytes(line.slice(start, at) + " ".repeat(next - column));
          run.work.spend(10);
          start = at + 1;
        }
        column = next;
      }
      run.printBytes(line.slice(start));
    });
  },
});

export const unexpand = tool({
  name: "unexpand",
  flags: "t,tabs= # a,all first-only",
  run(run) {
    const { flags, work } = run;
    const [stopAfter, everywhere] = [stopsOf(run), flags.has("a", "t") && !flags.has("first-only")];
    return eachLine(run, function* (line) {
      let printed = 0;
      for (let at = 0, column = 0, blanks = 0, hasTab = false; at < line.length; at++) {
        if (work.takes(2)) yield;
        const code = line.charCodeAt(at);
        const stop = stopAfter(column);
        const isBlank = code === 32 || code === 9;
        if (stop === undefined || (!isBlank && !everywhere)) break;
        column = code === 9 ? stop : column + widthOf(code);
        blanks = isBlank ? blanks + 1 : 0;
        hasTab &&= isBlank;
        if (!isBlank || column !== stop) continue;
        // One space before a stop stays a space, unless more blanks go with it.
        hasTab ||= blanks > 1 || code === 9 || at === 0 || line[at + 1] === " " || line[at + 1] === "\t";
        if (hasTab) {
          run.printBytes(`${line.slice(printed, at + 1 - blanks)}\t`);
          printed = at + 1;
        }
        blanks = 0;
      }
      run.printBytes(line.slice(printed));
    });
  },
});
