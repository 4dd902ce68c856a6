import Papa from "papaparse";
import { figure } from "../lib/words.ts";
import { ApiError } from "../protocol/errors.ts";

/** One record of a file. With line breaks in quotes, it takes up several of the file's lines. */
export interface Line {
  /** Where it starts, from 1. */
  number: number;
  /** `null` is a cell with nothing in it, and "" one with only a pair of quotes. */
  cells: (string | null)[];
  startsQuoted: boolean;
}

/** Text is parsed a window at a time, so that no line can fill the memory. A row holds at most 1 MB. */
const WINDOWS = [50_000, 1_100_000];
const LINES_AT_ONCE = 500;

/** Empty ones too, of which a spreadsheet may save 16,384. A line is read without a pause. */
const MAX_LINE_CELLS = 50_000;

function countOf(text: string, mark: string): number {
  let count = 0;
  for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) count++;
  return count;
}

/** As a spreadsheet heads it: A to Z, then AA. */
export const columnLetter = (index: number): string =>
  (index < 26 ? "" : columnLetter(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));

/** Papa does not say which cells were in quotes, and only those keep the spaces around them. */
function cellsOf(parsed: string[], source: string, delimiter: string, number: number): Line["cells"] {
  let at = 0;
  return parsed.map((cell, index) => {
    const isQuoted = source[at] === '"';
    at = source.indexOf(delimiter, at + cell.length + (isQuoted ? countOf(cell, '"') + 2 : 0)) + 1;
    if (!isQuoted && /^ +"[^"]*$/.test(cell))
      throw new ApiError(
        "bad_request",
        `Line ${number}, column ${columnLetter(index)}: a space stands before this cell's quote, so the quotes do not hold its value together. Delete the space`,
      );
    const text = isQuoted ? cell : cell.trim();
    // Some programs write ="007" so that Excel keeps the zeros, and some put a space before a quote.
    const wrapped = (isQuoted ? /^="([^"]*)"$/ : /^=?"([^"]*)"$/).exec(text);
    return wrapped?.[1] ?? (isQuoted || text ? text : null);
  });
}

function badQuote(number: number, source: string, delimiter: string): ApiError {
  const before = Papa.parse<string[]>(source, { delimiter }).data[0] ?? [];
  return new ApiError(
    "bad_request",
    `Line ${number}, column ${columnLetter(Math.max(before.length - 1, 0))}: a quote opens this cell, and none closes it at its end. Inside quotes, write a quote twice`,
  );
}

/** Every line, blank ones too. It throws when it reaches one that is too long, or whose quotes are wrong. */
export function* linesIn(text: string, delimiter: string): Generator<Line> {
  // With \n, a file may mix both of the usual line ends. Excel for Mac long wrote \r alone.
  const newline = !text.includes("\r\n") && /[\r\n]/.exec(text)?.[0] === "\r" ? "\r" : "\n";
  let [at, number, tries] = [0, 1, 0];
  while (at < text.length) {
    // Papa drops a byte order mark without counting it.
    while (text[at] === "\uFEFF") at++;
    const size = WINDOWS[tries++];
    if (!size)
      throw new ApiError("bad_request", `Line ${number} is too long for a row, or a quote in it is never closed`);
    const window = text.slice(at, at + size);
    const steps: Papa.ParseStepResult<string[]>[] = [];
    Papa.parse<string[]>(window, {
      delimiter,
      newline,
      // The fast mode splits all of the window before its first step.
      fastMode: false,
      step: (step, parser) => steps.push(step) === LINES_AT_ONCE && parser.abort(),
    });
    if (at + size < text.length && steps.length < LINES_AT_ONCE) steps.pop();
    let start = 0;
    for (const { data, errors, meta } of steps) {
      if (errors[0]) throw badQuote(number, window.slice(start, errors[0].index), delimiter);
      if (data.length > MAX_LINE_CELLS)
        throw new ApiError(
          "too_large",
          `Line ${number} has more than ${figure(MAX_LINE_CELLS)} cells. Delete the empty columns`,
        );
      const source = window.slice(start, meta.cursor);
      yield { number, cells: cellsOf(data, source, delimiter, number), startsQuoted: source[0] === '"' };
      number += countOf(source, newline);
      start = meta.cursor;
      tries = 0;
    }
    at += start;
  }
}

export const filledIn = ({ cells }: Line): string[] => cells.filter((cell): cell is string => Boolean(cell?.trim()));
