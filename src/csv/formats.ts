// What a whole column says of how its numbers or dates are written.
import { Pace } from "../lib/pace.ts";
import { type Column, isId, isTime } from "../protocol/columns.ts";
import type { CellFormat } from "../protocol/csv.ts";
import { isDateFormat } from "./cells.ts";
import { readDate } from "./dates.ts";
import { formatsOfNumber } from "./numbers.ts";

const MS_PER_CELL = 0.005;
const DATE_FORMATS = ["dayFirst", "monthFirst"] as const;

export interface ColumnFormat {
  holdsDates: boolean;
  /** The one that was chosen, or else the only one that a cell needs. */
  format?: CellFormat;
  /** Those that a person may choose. There are none where the choice would change nothing. */
  formats: CellFormat[];
}

const formatsOfDate = (text: string) => DATE_FORMATS.filter((format) => readDate(text, format));
const startsWithYear = (text: string) => /^\s*\d{4}/.test(text);

async function onlyNeeded(cells: string[], formatsOf: (text: string) => CellFormat[]) {
  const pace = new Pace();
  const needed = new Set<CellFormat>();
  for (const cell of cells) {
    const [format, other] = formatsOf(cell);
    if (format && !other) needed.add(format);
    await pace.spend(MS_PER_CELL);
  }
  return needed.size === 1 ? [...needed][0] : undefined;
}

/** `cells` are those of the column that are not empty. */
export async function formatOf(column: Column, cells: string[], chosen?: CellFormat): Promise<ColumnFormat> {
  const sample = cells.slice(0, 100);
  const areDates = sample.filter((cell) => formatsOfDate(cell).length > 0).length > sample.length / 2;
  const dateFormats = cells.every(startsWithYear) ? [] : [...DATE_FORMATS];
  const chosenForDates = isDateFormat(chosen) ? chosen : undefined;
  if (column.choices || isId(column)) return { holdsDates: false, formats: [] };
  if (isTime(column) || (column.type === "number" && areDates))
    return {
      holdsDates: true,
      format: chosenForDates ?? (await onlyNeeded(cells, formatsOfDate)),
      formats: dateFormats,
    };
  // Text is kept as it is written, unless a person asks.
  if (column.type === "string" && areDates)
    return { holdsDates: chosenForDates !== undefined, format: chosenForDates, formats: dateFormats };
  if (column.type !== "number" || !cells.some((cell) => /[.,]/.test(cell))) return { holdsDates: false, formats: [] };
  const format = (chosenForDates ? undefined : chosen) ?? (await onlyNeeded(cells, formatsOfNumber));
  return { holdsDates: false, format, formats: ["decimalPoint", "decimalComma"] };
}
