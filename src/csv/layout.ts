// Where the table is in a file: what separates its cells, which line heads it, and which lines at its end are no rows.
import { Pace } from "../lib/pace.ts";
import { fold } from "../lib/plain-text.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import { readDate } from "./dates.ts";
import { filledIn, type Line, linesIn } from "./lines.ts";
import { formatsOfNumber, readNumber } from "./numbers.ts";

/** The first wins a tie, since the last is the likeliest to be part of a value. */
const DELIMITERS = ["\t", ";", "|", ","];
const SEPARATOR_LINE = /^"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])/i;
const SAMPLE_LINES = 100;
const SAMPLE_CHARACTERS = 50_000;
const MAX_LAST_LINES = 10;
const MS_PER_NUMBER = 0.002;

const TOTAL =
  /^(?:(?:grand|sub)[- ]?)?(?:totals?|totale?s?|totaal|totalt|totaux|sum|summe|summa|suma|soma|somme|gesamt\w*|razem|celkem|(?:closing|ending|final) balance|\w*saldo|solde)\b/;

export interface Layout {
  delimiter: string;
  /** The number of the header's line, or 0. */
  headerLine: number;
  /** The lines before this one are above the table. */
  firstLine: number;
}

const isValue = (cell: string) =>
  formatsOfNumber(cell).length > 0 || Boolean(readDate(cell, "dayFirst") ?? readDate(cell, "monthFirst"));

function sampleOf(text: string, delimiter: string): Line[] {
  const lines: Line[] = [];
  try {
    for (const line of linesIn(text.slice(0, SAMPLE_CHARACTERS), delimiter))
      if (line.number > 10 * SAMPLE_LINES || (filledIn(line).length > 0 && lines.push(line) === SAMPLE_LINES)) break;
  } catch (error) {
    // Under the wrong delimiter, sound quotes look wrong. If this is the right one, reading the file says so.
    if (!isApiError(error)) throw error;
  }
  return lines;
}

/** A width that repeats counts for more the wider it is, since a short table may have more lines above it than in it. */
function usualOf(widths: number[]): number {
  const weighed = [...Map.groupBy(widths, (width) => width)].map(([width, { length }]) => ({
    width,
    weight: length > 1 ? length * width ** 2 : width,
  }));
  return weighed.sort((a, b) => b.weight - a.weight || b.width - a.width)[0]?.width ?? 0;
}

/** The line that names the most fields is the header. If none does, the table starts at the first line of its width. */
function startOf(lines: Line[], isKnown: (header: string) => boolean) {
  const width = usualOf(lines.map(({ cells }) => cells.length));
  const usual = usualOf(lines.filter(({ cells }) => cells.length === width).map((line) => filledIn(line).length));
  const isFull = (line: Line) => filledIn(line).length >= usual;
  const isWords = (line?: Line) => line !== undefined && !filledIn(line).some(isValue);
  // A bank may put a full line of figures above the header, and a header may leave one column without a name.
  const full = lines.findIndex((line) => isFull(line) && line.cells.length <= width);
  const above = lines[full - 1];
  const isHeaderAbove =
    isWords(above) && !isWords(lines[full]) && filledIn(above as Line).length > Math.max(usual - 2, 1);
  const widest = lines.find(isFull);
  const first = isWords(widest) ? widest : isHeaderAbove ? above : isWords(lines[full]) ? lines[full] : widest;
  let best = { line: first, known: 0 };
  for (const line of lines) {
    const filled = filledIn(line);
    const known = new Set(filled.filter(isKnown)).size;
    // One name alone may be a title's word, or a row's.
    const isEnough = known > 1 || line === first;
    if (isEnough && known > best.known) best = { line, known };
  }
  const cells = best.line ? filledIn(best.line) : [];
  return { ...best, isHeader: best.known > 0 || !cells.some(isValue) };
}

export function findLayout(text: string, isKnown: (header: string) => boolean, chosenLine?: number): Layout {
  const stated = SEPARATOR_LINE.exec(text)?.[1];
  const tried = (stated ? [stated] : DELIMITERS).map((delimiter) => {
    const lines = sampleOf(text, delimiter).slice(stated ? 1 : 0);
    const { line, known, isHeader } = startOf(lines, isKnown);
    const width = line?.cells.length ?? 0;
    const below = lines.filter(({ number }) => number >= (line?.number ?? 0));
    const alike = below.filter(({ cells }) => cells.length === width).length;
    const isTable = width > 1 && (alike > 1 || lines.length === 1);
    const number = line?.number ?? 1;
    return { delimiter, number, isHeader, known, isTable: Number(isTable), cells: alike * width };
  });
  // One column of text with commas can pass for a table, so names count before shapes.
  const [best] = tried.sort((a, b) => b.known - a.known || b.isTable - a.isTable || b.cells - a.cells);
  if (!best || !/[^\s,;|"]/.test(text)) throw new ApiError("bad_request", "This file is empty");
  const headerLine = chosenLine ?? (best.isHeader ? best.number : 0);
  return { delimiter: best.delimiter, headerLine, firstLine: headerLine || best.number };
}

export const isSeparatorLine = (text: string, { number }: Line): boolean => number === 1 && SEPARATOR_LINE.test(text);

/** The word comes first, or after a date. */
export function saysTotal(line: Line): boolean {
  const [first = "", second = ""] = filledIn(line);
  const says = (cell: string) => TOTAL.test(fold(cell.slice(0, 40)).trim());
  return says(first) || (says(second) && isValue(first));
}

const UNIT = /^(?:[([].*[)\]]|[-–—%]|\p{Sc})$/u;

/** As the line below a header may be. */
export const namesUnits = (line: Line): boolean => filledIn(line).every((cell) => UNIT.test(cell) && !isValue(cell));

async function addsUp(line: Line, rows: Line[]): Promise<boolean> {
  for (const [index, cell] of line.cells.entries()) {
    for (const format of formatsOfNumber(cell ?? "")) {
      const sum = rows.reduce((sum, { cells }) => sum + (readNumber(cells[index] ?? "", format) ?? 0), 0);
      if (sum !== 0 && Math.abs(sum - (readNumber(cell ?? "", format) ?? 0)) < 0.005) return true;
      await new Pace().spend(rows.length * MS_PER_NUMBER);
    }
  }
  return false;
}

/** A name alone does not make a total: Total is also a petrol station, and Soma a person. */
async function isLastLine(line: Line, rows: Line[], width: number, isSetApart: boolean): Promise<boolean> {
  const filled = filledIn(line);
  const sample = rows.slice(-SAMPLE_LINES);
  const hasGap = sample[0]?.cells.some((_, index) => !line.cells[index] && sample.every(({ cells }) => cells[index]));
  const hasFigure = filled.some((cell) => /\d/.test(cell));
  if (saysTotal(line)) return (hasGap && hasFigure) || isSetApart || addsUp(line, rows);
  if (!hasGap) return false;
  if (isSetApart ? filled.length <= Math.max(1, width / 3) : line.cells.length === 1 && width > 2) return true;
  return filled.every(isValue) && rows.length > 1 && addsUp(line, rows);
}

/** How many of the lines at the end are totals or notes. `afterBlank` has the lines that follow a blank one. */
export async function countLastLines(lines: Line[], width: number, afterBlank: Set<Line>): Promise<number> {
  async function startsEnd(start: number): Promise<boolean> {
    const rows = lines.slice(0, start);
    // Some programs put a blank line after every row.
    const hasBlanks = rows.some((row) => afterBlank.has(row));
    let isSetApart = false;
    for (const line of lines.slice(start)) {
      isSetApart ||= !hasBlanks && afterBlank.has(line);
      if (!(await isLastLine(line, rows, width, isSetApart))) return false;
    }
    return true;
  }
  for (let start = Math.max(1, lines.length - MAX_LAST_LINES); start < lines.length; start++)
    if (await startsEnd(start)) return lines.length - start;
  return 0;
}
