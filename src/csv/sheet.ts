import { Pace } from "../lib/pace.ts";
import { clip, figure } from "../lib/words.ts";
import type { CsvChoices, CsvPreview } from "../protocol/csv.ts";
import { ApiError } from "../protocol/errors.ts";
import { MAX_CSV_ROWS } from "../protocol/limits.ts";
import { decodeCsv } from "./decode.ts";
import { unguarded } from "./formulas.ts";
import { countLastLines, findLayout, isSeparatorLine, namesUnits } from "./layout.ts";
import { columnLetter, filledIn, type Line, linesIn } from "./lines.ts";

const MAX_COLUMNS = 200;
const MAX_CELLS = 500_000;
const MAX_BLANK_LINES = 20_000;
const MAX_LISTED = 30;
const MS_PER = { line: 0.005, cell: 0.001, byte: 5e-6 };

/** The table that is in a file, still as text. */
export interface Sheet {
  encoding: string;
  headerLine: number;
  /** One for each column. It is "" where the file has none. */
  headers: string[];
  /** Of the header's line, with any empty ones at its end. Without a header, of the first row. */
  headerCells: number;
  rows: Line[];
  leftOut: CsvPreview["leftOut"];
}

const tooMany = (what: string, limit: number, advice: string) =>
  new ApiError("too_large", `One import takes at most ${figure(limit)} ${what}. ${advice}`);
const tooManyRows = () => tooMany("rows", MAX_CSV_ROWS, "Split the file");

/** Without the empty cells at its end. */
const widthOf = ({ cells }: Line) => cells.findLastIndex(Boolean) + 1;

/** Excel may save a million empty rows below the last one. */
function withoutBlankEnd(text: string): string {
  let [at, end] = [text.length, text.length];
  for (; at > 0 && ",;\t \r\n".includes(text.charAt(at - 1)); at--) if ("\r\n".includes(text.charAt(at - 1))) end = at;
  return text.slice(0, end);
}

/** `isKnown` says whether a text names one of the table's fields. */
export async function readSheet(
  bytes: Uint8Array,
  isKnown: (header: string) => boolean,
  choices: CsvChoices,
): Promise<Sheet> {
  const pace = new Pace();
  const { text, encoding } = decodeCsv(bytes, choices.encoding);
  const { delimiter, headerLine, firstLine } = findLayout(text, isKnown, choices.headerLine);
  await pace.spend(bytes.length * MS_PER.byte);

  const leftOut: Sheet["leftOut"] = [];
  const leaveOut = (line: Line, why: Sheet["leftOut"][number]["why"]) =>
    leftOut.push({ line: line.number, why, text: clip(filledIn(line).join(" · "), 100) });
  const rows: Line[] = [];
  const afterBlank = new Set<Line>();
  let header: Line | undefined;
  let [cells, blanks, followsBlank] = [0, 0, false];
  for (const line of linesIn(withoutBlankEnd(text), delimiter)) {
    await pace.spend(MS_PER.line + line.cells.length * MS_PER.cell);
    const isBlank = filledIn(line).length === 0;
    if (!isBlank && !isSeparatorLine(text, line)) {
      if (widthOf(line) > MAX_COLUMNS) throw tooMany("columns", MAX_COLUMNS, `Line ${line.number} has more`);
      line.cells = line.cells.slice(0, MAX_COLUMNS);
      const repeatsHeader = header?.cells.every((cell, index) => cell === line.cells[index]) && widthOf(header) > 1;
      if (line.number === headerLine) header = line;
      else if (line.number >= firstLine && !repeatsHeader) rows.push(line);
      else if (leftOut.length < MAX_LISTED) leaveOut(line, repeatsHeader ? "header" : "title");
      cells += line.cells.length;
      if (followsBlank && rows.length > 1) afterBlank.add(line);
      if (rows.length > MAX_CSV_ROWS + MAX_LISTED) throw tooManyRows();
      if (cells > MAX_CELLS)
        throw tooMany("cells", MAX_CELLS, "Split the file, or delete columns that you do not need");
    }
    if (isBlank && ++blanks > MAX_BLANK_LINES) throw tooMany("blank lines", MAX_BLANK_LINES, "Delete them");
    followsBlank = isBlank;
  }
  if (headerLine > 0 && !header) throw new ApiError("bad_request", `Line ${headerLine} has no names of columns`);

  if (header && widthOf(header) > 1 && rows[0] && rows[1] && namesUnits(rows[0]))
    leaveOut(rows.shift() as Line, "units");
  const headerCells = (header ?? rows[0])?.cells.length ?? 0;
  if (choices.keepLastLines === "false") {
    const count = await countLastLines(rows, headerCells, afterBlank);
    for (const line of rows.splice(rows.length - count)) leaveOut(line, "end");
  }
  if (rows.length > MAX_CSV_ROWS) throw tooManyRows();

  const widest = rows.reduce((most, line) => Math.max(most, widthOf(line)), header ? widthOf(header) : 0);
  const spilt = header && rows.find((line) => widthOf(line) > header.cells.length);
  if (spilt) {
    const place = `Line ${spilt.number}, column ${columnLetter(widthOf(spilt) - 1)}`;
    const mark = delimiter === "\t" ? "a tab" : `"${delimiter}"`;
    throw new ApiError(
      "bad_request",
      `${place}: this line has more cells than the header in line ${headerLine}. A value that holds ${mark} must be in quotes`,
    );
  }
  // Where a program quotes every cell, a pair of quotes says no more than an empty cell.
  const quotesAll = (header ?? rows[0])?.startsQuoted;
  for (const line of rows) {
    line.cells = line.cells.map((cell) => (cell ? unguarded(cell) : quotesAll ? null : cell));
    await pace.spend(line.cells.length * MS_PER.cell);
  }
  const headers = Array.from({ length: widest }, (_, index) => clip(header?.cells[index]?.trim() ?? "", 100));
  return { encoding, headerLine, headers, headerCells, rows, leftOut };
}
