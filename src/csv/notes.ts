// What may have been read otherwise than it was meant. None of it stops an import.
import { type Column, isNamedAsTime } from "../protocol/columns.ts";
import type { CsvChoices } from "../protocol/csv.ts";
import { isEmpty } from "./cells.ts";
import type { ColumnFormat } from "./formats.ts";
import { saysTotal } from "./layout.ts";
import { isShortened } from "./numbers.ts";
import type { Sheet } from "./sheet.ts";

/** A spreadsheet's count of days, or 20260331. */
const DAY_NUMBER = /^(?:[2-6]\d{4}(?:[.,]\d+)?|(?:19|20)\d{6})$/;

export function notesOnSheet(
  { rows, headers, headerCells, encoding }: Sheet,
  { encoding: chosen }: CsvChoices,
): string[] {
  const short = rows.filter(({ cells }) => cells.length < headers.length);
  const narrowest = rows.reduce((least, { cells }) => Math.min(least, cells.length), Number.POSITIVE_INFINITY);
  const long = rows.find(({ cells }) => cells.length > Math.max(headerCells, narrowest));
  const total = rows.find(saysTotal);
  return [
    !chosen &&
      encoding === "windows-1252" &&
      "The file is not UTF-8, so it is read as Windows-1252. Check its accents.",
    short[0] &&
      `Line ${short[0].number} is short of cells${short[1] ? `, the first of ${short.length}` : ""}. Those at the end count as empty.`,
    long &&
      `Line ${long.number} has more cells than others. If a value in it holds the separator, put that value in quotes.`,
    total && `Line ${total.number} may be a total. It is imported as a row.`,
  ].filter((note) => typeof note === "string");
}

export function notesOnColumn(
  { rows }: Sheet,
  index: number,
  column: Column & { place: string },
  { holdsDates, formats }: ColumnFormat,
  { timeZone }: CsvChoices,
): string[] {
  const { place, type } = column;
  const cells = rows.flatMap(({ number, cells }) =>
    cells[index]?.trim() ? { number, text: cells[index].trim() } : [],
  );
  const word = cells.find(({ text }) => isEmpty(column, text));
  const shortened = type === "string" && cells.find(({ text }) => isShortened(text));
  return [
    shortened &&
      `"${shortened.text}" in line ${shortened.number}, ${place}, may have lost digits in Excel. If so, give that column the format Number, and save again.`,
    holdsDates &&
      type === "number" &&
      `The dates in ${place} are stored as milliseconds since 1970, read in ${timeZone}.`,
    !holdsDates &&
      formats.includes("dayFirst") &&
      `The dates in ${place} stay as they are written. If the app writes them like 2026-03-31, choose their format.`,
    word && `"${word.text}" in line ${word.number}, ${place}, counts as an empty cell.`,
    isNamedAsTime(column) &&
      cells[0] &&
      cells.every(({ text }) => DAY_NUMBER.test(text)) &&
      `"${cells[0].text}" in ${place} is stored as that number. If it is a date, give the column a date's format in Excel, and save again.`,
  ].filter((note) => typeof note === "string");
}
