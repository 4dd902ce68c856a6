import { encodeText } from "../../../workspace/lossless-text.ts";
import type { Match, Regex } from "../regex/regex.ts";
import { textLinesIn } from "../scan.ts";
import { checkCount, fromBytes, linesOf } from "../strings.ts";
import type { Run } from "../tool.ts";
import type { Paced } from "../work.ts";

/** What grep and rg have in common, once each has read its own flags. */
export interface Search {
  regex: Regex;
  report: "lines" | "count" | "matchCount" | "name" | "nameIfNone" | "nothing";
  inverts: boolean;
  limit: number;
  /** The lines of context. */
  around?: { before: number; after: number; separator?: string };
  /** A line of output for each match, with only the match or with its whole line. */
  eachMatch?: "alone" | "inLine";
  showsNames: boolean;
  showsNumbers: boolean;
  showsOffsets: boolean;
  showsColumns?: boolean;
  /** The name goes above a file's lines. */
  hasHeadings?: boolean;
  trims?: boolean;
  /** A longer line is left out. */
  maxBytes?: number;
  hidesZero?: boolean;
  /** A match may run over several lines. */
  spansLines?: boolean;
  endsNamesWithNul: boolean;
  lineEnd: string;
  replacement?(match: Match): string;
}

const sizeOf = (text: string) => encodeText(text).length;

interface Line {
  text: string;
  /** From 0. */
  index: number;
  /** In bytes. It is counted only when it is shown. */
  offset: number;
  /** What falls on it of the matches that may span lines. */
  spans?: Match[];
}

/** Gives the parts of a whole text's matches for each of its lines in turn. */
function spanner(regex: Regex, text: string): (line: string) => Paced<Match[]> {
  let match: Match | undefined;
  let lineStart = 0;
  return function* (line) {
    if (lineStart === 0) match = yield* regex.find(text);
    const lineEnd = lineStart + line.length;
    const spans: Match[] = [];
    while (match && match.start <= lineEnd) {
      const [start, end] = [Math.max(0, match.start - lineStart), Math.min(line.length, match.end - lineStart)];
      checkCount(5 * spans.push({ start, end, groups: [line.slice(start, end)], starts: [start] }));
      if (match.end > lineEnd + 1) break;
      match = yield* regex.findAfter(text, match);
    }
    lineStart = lineEnd + 1;
    return spans;
  };
}

export class Searcher {
  /** Whether any file has had a selected line. */
  hasFound = false;
  readonly #search: Search;
  readonly #run: Run;
  #hasPrinted = false;

  constructor(search: Search, run: Run) {
    this.#search = search;
    this.#run = run;
  }

  /** `onBinary` is called in place of printing lines. */
  async search(name: string, bytes: string, onBinary?: () => void): Promise<void> {
    const { report, showsNames, endsNamesWithNul, hidesZero } = this.#search;
    const count = await this.#run.work.finish(this.#scan(name, bytes, report === "lines" && !onBinary));
    this.hasFound ||= count > 0;
    if (report === (count > 0 ? "name" : "nameIfNone")) this.#run.print(name + (endsNamesWithNul ? "\0" : "\n"));
    if ((report === "count" || report === "matchCount") && (count > 0 || !hidesZero)) {
      this.#run.print(`${showsNames ? name + (endsNamesWithNul ? "\0" : ":") : ""}${count}\n`);
    }
    if (report === "lines" && count > 0) onBinary?.();
  }

  /** Gives the number of selected lines, or of matches. */
  *#scan(name: string, bytes: string, prints: boolean): Paced<number> {
    const { regex, report, inverts, lineEnd, spansLines, showsOffsets, around } = this.#search;
    const { work } = this.#run;
    const { before = 0, after = 0 } = around ?? {};
    const spansOf = spansLines ? spanner(regex, fromBytes(bytes)) : undefined;
    const limit = Math.min(this.#search.limit, prints || report === "count" || report === "matchCount" ? Infinity : 1);
    const unprinted: Line[] = [];
    let [selected, count, index, offset] = [0, 0, 0, 0];
    /** The line after the context of the last that was selected. */
    let next = -1;
    for (const text of textLinesIn(bytes, work, lineEnd)) {
      if (selected >= limit && index >= next) break;
      if (work.takes(15)) yield;
      const line: Line = { text, index: index++, offset, spans: spansOf && (yield* spansOf(text)) };
      if (showsOffsets) offset += sizeOf(text) + 1;
      if (selected >= limit || (line.spans ? line.spans.length > 0 : yield* regex.matches(text)) === inverts) {
        if (line.index < next) this.#printContext(name, line);
        else if (before > 0 && unprinted.push(line) > 2 * before) unprinted.splice(0, before);
        checkCount(unprinted.length);
        continue;
      }
      selected++;
      count += report === "matchCount" && !inverts ? yield* this.#eachMatch(line, () => true) : 1;
      if (!prints) continue;
      const context = unprinted.splice(0).slice(-before);
      this.#printGap(name, next < 0, next < 0 || line.index - context.length > next);
      for (const each of context) {
        if (work.takes(30)) yield;
        this.#printContext(name, each);
      }
      yield* this.#printSelected(name, line);
      next = index + after;
    }
    return count;
  }

  /** Visits until `goesOn` says no, and gives the number of visits. */
  *#eachMatch({ text, spans }: Line, goesOn: (match: Match) => boolean): Paced<number> {
    const { regex } = this.#search;
    let count = 0;
    for (let match = spans ? spans[0] : yield* regex.find(text); match; ) {
      count++;
      if (!goesOn(match)) break;
      if (this.#run.work.takes(20)) yield;
      match = spans ? spans[count] : yield* regex.findAfter(text, match);
    }
    return count;
  }

  #printGap(name: string, isFirst: boolean, isApart: boolean): void {
    const { hasHeadings, showsNames, around } = this.#search;
    if (isFirst && hasHeadings && showsNames) this.#run.print(`${this.#hasPrinted ? "\n" : ""}${name}\n`);
    else if (isApart && this.#hasPrinted && around?.separator !== undefined) this.#run.print(`${around.separator}\n`);
    this.#hasPrinted = true;
  }

  #printContext(name: string, line: Line): void {
    if (this.#search.eachMatch !== "alone") this.#print(name, line, "-", line.text);
  }

  *#printSelected(name: string, line: Line): Paced<void> {
    const { regex, eachMatch, replacement, inverts, showsColumns, showsOffsets } = this.#search;
    const whole = replacement ? (yield* regex.replace(line.text, replacement)).text : line.text;
    if (eachMatch !== "alone" && (inverts || !(eachMatch || showsColumns))) return this.#print(name, line, ":", whole);
    let [column, measured] = [0, 0];
    yield* this.#eachMatch(line, (match) => {
      if (showsColumns || showsOffsets) column += sizeOf(line.text.slice(measured, match.start));
      measured = match.start;
      if (eachMatch !== "alone") this.#print(name, line, ":", whole, column);
      else if (match.end > match.start)
        this.#print(name, line, ":", replacement?.(match) ?? match.groups[0] ?? "", column);
      return eachMatch !== undefined;
    });
  }

  #print(name: string, { index, offset }: Line, mark: string, text: string, column = 0): void {
    const shown = this.#search;
    let fields = shown.showsNames && !shown.hasHeadings ? name + (shown.endsNamesWithNul ? "\0" : mark) : "";
    if (shown.showsNumbers) fields += index + 1 + mark;
    if (shown.showsColumns && mark === ":" && !shown.inverts) fields += column + 1 + mark;
    if (shown.showsOffsets) fields += offset + (shown.eachMatch ? column : 0) + mark;
    const kept = shown.trims ? text.replace(/^[\t-\r ]+/, "") : text;
    const isTooLong = shown.maxBytes !== undefined && sizeOf(kept) >= shown.maxBytes;
    this.#run.work.spend(20 + (kept.length >> 2));
    this.#run.print(fields);
    this.#run.print(isTooLong ? `[Omitted long ${mark === ":" ? "matching" : "context"} line]` : kept);
    this.#run.print(shown.lineEnd);
  }
}

/** The patterns of -e and -f, or else the first operand. */
export async function patternsOf(run: Run): Promise<string[] | undefined> {
  const { flags } = run;
  if (!flags.has("e", "f")) return flags.operands.shift()?.split("\n");
  const patterns = flags.values("e").map((pattern) => pattern.split("\n"));
  for (const file of flags.values("f")) patterns.push(linesOf(await run.readOrEnd(file)));
  return patterns.flat();
}
