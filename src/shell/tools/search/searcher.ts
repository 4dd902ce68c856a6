import { encodeText } from "../../../workspace/lossless-text.ts";
import type { Match, Regex } from "../regex/regex.ts";
import { checkCount, linesOf } from "../strings.ts";
import type { Run } from "../tool.ts";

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

  /** The parts of the matches in a whole text that fall on each line. */
  #spansOf(text: string, lines: string[]): Map<number, Match[]> {
    const spans = new Map<number, Match[]>();
    let [index, lineStart] = [0, 0];
    for (const { start, end } of this.#search.regex.findAll(text)) {
      for (let line = lines[index]; line !== undefined; line = lines[index]) {
        const lineEnd = lineStart + line.length;
        if (start <= lineEnd) {
          const [from, to] = [Math.max(0, start - lineStart), Math.min(line.length, end - lineStart)];
          const found = spans.get(index) ?? [];
          found.push({ start: from, end: to, groups: [line.slice(from, to)], starts: [from] });
          spans.set(index, found);
          if (end <= lineEnd + 1) break;
        }
        [index, lineStart] = [index + 1, lineEnd + 1];
      }
    }
    return spans;
  }

  /** `onBinary` is called in place of printing lines. */
  async search(name: string, text: string, onBinary?: () => void): Promise<void> {
    const { regex, report, inverts, lineEnd, spansLines, showsNames, endsNamesWithNul, hidesZero } = this.#search;
    const lines = linesOf(text, lineEnd);
    const spans = spansLines ? this.#spansOf(text, lines) : undefined;
    const matchesAt = (index: number): Iterable<Match> =>
      spans ? (spans.get(index) ?? []) : regex.findAll(lines[index] ?? "");
    const wantsAll = report === "count" || report === "matchCount" || (report === "lines" && !onBinary);
    const limit = Math.min(this.#search.limit, wantsAll ? Infinity : 1);
    const selected = new Set<number>();
    let count = 0;
    for (const [index, line] of lines.entries()) {
      if (selected.size >= limit) break;
      await this.#run.work.pace(30);
      if ((spans ? spans.has(index) : regex.test(line)) === inverts) continue;
      selected.add(index);
      if (report !== "matchCount" || inverts) count++;
      else for (const _ of matchesAt(index)) checkCount(++count);
    }
    this.hasFound ||= count > 0;
    if (report === (count > 0 ? "name" : "nameIfNone")) this.#run.print(name + (endsNamesWithNul ? "\0" : "\n"));
    if ((report === "count" || report === "matchCount") && (count > 0 || !hidesZero)) {
      this.#run.print(`${showsNames ? name + (endsNamesWithNul ? "\0" : ":") : ""}${count}\n`);
    }
    if (report !== "lines" || count === 0) return;
    if (onBinary) onBinary();
    else await this.#printLines(name, lines, selected, matchesAt);
  }

  async #printLines(
    name: string,
    lines: string[],
    selected: Set<number>,
    matchesAt: (index: number) => Iterable<Match>,
  ) {
    const { regex, around, eachMatch, replacement, inverts, lineEnd, ...shown } = this.#search;
    const run = this.#run;
    const hasHeading = shown.hasHeadings && shown.showsNames;
    if (hasHeading) run.print(`${this.#hasPrinted ? "\n" : ""}${name}\n`);
    let [next, offset, measured] = [-1, 0, 0];

    function print(index: number, mark: string, text: string, start = 0): void {
      for (; shown.showsOffsets && measured < index; measured++) offset += sizeOf(lines[measured] ?? "") + 1;
      const hasColumn = shown.showsColumns && mark === ":" && !inverts;
      if (hasColumn || shown.showsOffsets) run.work.spend(start >> 2);
      const column = hasColumn || shown.showsOffsets ? sizeOf(lines[index]?.slice(0, start) ?? "") : 0;
      const fields = [
        shown.showsNames && !hasHeading ? name + (shown.endsNamesWithNul ? "\0" : mark) : "",
        shown.showsNumbers ? index + 1 + mark : "",
        hasColumn ? column + 1 + mark : "",
        shown.showsOffsets ? offset + (eachMatch ? column : 0) + mark : "",
      ];
      const kept = shown.trims ? text.replace(/^[\t-\r ]+/, "") : text;
      const isTooLong = shown.maxBytes !== undefined && sizeOf(kept) >= shown.maxBytes;
      run.print(
        fields.join("") + (isTooLong ? `[Omitted long ${mark === ":" ? "matching" : "context"} line]` : kept) + lineEnd,
      );
    }

    function printSelected(index: number): void {
      const line = lines[index] ?? "";
      const whole = replacement ? regex.replace(line, replacement).text : line;
      const showsMatches = eachMatch === "alone" || (!inverts && (eachMatch || shown.showsColumns));
      if (!showsMatches) print(index, ":", whole);
      for (const match of showsMatches ? matchesAt(index) : []) {
        if (eachMatch !== "alone") print(index, ":", whole, match.start);
        else if (match.end > match.start) print(index, ":", replacement?.(match) ?? match.groups[0] ?? "", match.start);
        if (!eachMatch) break;
      }
    }

    for (const index of selected) {
      const first = Math.max(0, next, index - (around?.before ?? 0));
      const isApart = first !== next && this.#hasPrinted && !(hasHeading && next < 0);
      if (isApart && around?.separator !== undefined) run.print(`${around.separator}\n`);
      next = Math.min(lines.length, index + (around?.after ?? 0) + 1);
      for (let each = first; each < next; each++) {
        await run.work.pace(50);
        if (selected.has(each)) printSelected(each);
        else if (eachMatch !== "alone") print(each, "-", lines[each] ?? "");
      }
      this.#hasPrinted = true;
    }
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
