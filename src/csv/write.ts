import Papa from "papaparse";
import { type Column, valueAt } from "../protocol/columns.ts";
import { guarded } from "./formulas.ts";
import { isPlainItem } from "./lists.ts";
import { formatsOfNumber } from "./numbers.ts";

type Separator = "," | ";";

function numberText(value: number, separator: Separator): string {
  const text = separator === ";" ? String(value).replace(".", ",") : String(value);
  // 1.234 could be a thousand and more, and 1.2340 cannot.
  return formatsOfNumber(text).length > 1 ? text.replace(/[.,]\d+/, "$&0") : text;
}

/** `null` is an empty cell, and "" is written in quotes. */
function cellOf(column: Column, value: unknown, separator: Separator): string | null {
  if (value === undefined) return null;
  if (typeof value === "number") return numberText(value, separator);
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  const emptyMeansMore = column.mayBeAbsent || column.default !== undefined;
  if (typeof value === "string") return value === "" && !emptyMeansMore ? null : guarded(value);
  if (Array.isArray(value) && value.length === 0) return emptyMeansMore ? "[]" : null;
  return guarded(Array.isArray(value) && value.every(isPlainItem) ? value.join(", ") : JSON.stringify(value));
}

const needsQuotes = (cell: string) => /^$|^\s|\s$|\t/.test(cell);

const lineOf = (cells: (string | null)[], delimiter: Separator) =>
  `${Papa.unparse([cells], { delimiter, quotes: needsQuotes })}\r\n`;

/** Excel reads a file as UTF-8 only after a byte order mark. */
export const csvHeader = (columns: Column[], separator: Separator): string =>
  `\uFEFF${lineOf(
    columns.map(({ name }) => guarded(name)),
    separator,
  )}`;

export const csvLine = (columns: Column[], row: object, separator: Separator): string =>
  lineOf(
    columns.map((column) => cellOf(column, valueAt(row, column.path), separator)),
    separator,
  );
