// From a cell's text to a field's value.
import { jsonIn } from "../lib/json-in.ts";
import { fold } from "../lib/plain-text.ts";
import { clip } from "../lib/words.ts";
import { type Column, isTime } from "../protocol/columns.ts";
import type { CellFormat } from "../protocol/csv.ts";
import type { ValueInfo } from "../protocol/data.ts";
import { type DateFormat, isoText, readDate, type WrittenDate } from "./dates.ts";
import { itemsIn } from "./lists.ts";
import { formatsOfNumber, isShortened, losesDigits, readNumber } from "./numbers.ts";

/** What is wrong with a cell, in words that follow its text. */
export class Misfit {
  readonly cause: string;

  constructor(cause: string) {
    this.cause = cause;
  }
}

/** How the cells of one column are read. Without a format, each must be clear by itself. */
export interface Reading {
  format?: CellFormat;
  instantOf(date: WrittenDate): number;
}

/** No field holds more, and a cell is read without a pause. */
const MAX_ITEMS = 32_768;

/** As Excel and people write them, without accents. */
const YES = "true yes y 1 x on ✓ ✔ wahr ja j vrai oui verdadero si verdadeiro sim vero waar sant prawda tak".split(" ");
const NO = "false no n 0 off falsch nein faux non falso nao onwaar nee falskt nej falsz nie".split(" ");

/** What databases and spreadsheets write for no value. In a text field these are text. */
const NO_VALUE = /^(?:null|none|nan|#?n\/?a|\\n|[-–—])?$/i;

export const isDateFormat = (format?: CellFormat): format is DateFormat =>
  format === "dayFirst" || format === "monthFirst";

export function isEmpty(shape: ValueInfo, text: string): boolean {
  if (shape.item) return text.trim() === "";
  if (shape.choices) return !shape.choices.includes(text) && text.trim() === "";
  return shape.type !== "string" && NO_VALUE.test(text.trim());
}

function numberIn(text: string, reading: Reading): number | Misfit {
  const format = isDateFormat(reading.format) ? undefined : reading.format;
  const values = (format ? [format] : formatsOfNumber(text)).flatMap((each) => readNumber(text, each) ?? []);
  const [value, other = value] = values;
  if (value === undefined) {
    if (formatsOfNumber(text).length > 0)
      return new Misfit(`is not a number with a decimal ${format === "decimalComma" ? "comma" : "point"}`);
    if (readDate(text, "dayFirst") ?? readDate(text, "monthFirst"))
      return new Misfit("is a date, in a column of numbers");
    return new Misfit(text.includes("%") ? "is a percentage. Write it as a plain number" : "is not a number");
  }
  if (isShortened(text))
    return new Misfit("has lost digits in Excel. Give that column the format Number, and save again");
  if (other !== value) return new Misfit(`could be ${value} or ${other}. Choose this column's decimal mark`);
  return losesDigits(text, value) ? new Misfit("has more digits than a number field keeps") : value;
}

function dateIn(text: string, { format }: Reading): WrittenDate | Misfit {
  const formats: DateFormat[] = isDateFormat(format) ? [format] : ["dayFirst", "monthFirst"];
  const [date, other = date] = formats.flatMap((each) => readDate(text, each) ?? []);
  if (!date || !other) return new Misfit("is not a date. Write it as 2026-03-31, or 2026-03-31 18:30");
  if (date.wallMs === other.wallMs) return date;
  return new Misfit(`could be ${isoText(date)} or ${isoText(other)}. Choose whether the day or the month comes first`);
}

/** Folding hundreds of choices for each cell would take seconds. */
const foldedChoices = new WeakMap<string[], Map<string, string[]>>();

function choiceIn(text: string, choices: string[]): string | Misfit {
  const byFold = foldedChoices.get(choices) ?? Map.groupBy(choices, fold);
  foldedChoices.set(choices, byFold);
  if (byFold.get(fold(text))?.includes(text)) return text;
  const [choice, other] = byFold.get(fold(text.trim())) ?? [];
  const isClear = choice !== undefined && other === undefined;
  return isClear ? choice : new Misfit(`is not one of ${choices.slice(0, 20).join(", ")}`);
}

function listIn(text: string, item: ValueInfo, reading: Reading): unknown {
  const json = jsonIn(text);
  if (Array.isArray(json)) return json;
  if (item.item || item.fields || text.startsWith("[")) return new Misfit('is not a list in JSON, such as ["a", "b"]');
  const items = itemsIn(text, item.type === "number");
  if (items.length > MAX_ITEMS) return new Misfit("is too long for a list");
  if (item.type === "number" && items.length === 1 && /\d,\d/.test(text))
    return new Misfit("could be one number or several. Write the list in JSON, such as [1, 5] or [1.5]");
  const values: unknown[] = [];
  for (const each of items) {
    const value = valueIn(each, item, reading);
    if (value instanceof Misfit) return new Misfit(`has "${clip(each, 60)}", which ${value.cause}`);
    values.push(value);
  }
  return values;
}

function valueIn(text: string, shape: ValueInfo, reading: Reading): unknown {
  if (shape.choices) return choiceIn(text, shape.choices);
  if (shape.item) return listIn(text, shape.item, reading);
  if (shape.fields) return jsonIn(text) ?? new Misfit('is not an object in JSON, such as {"name": "value"}');
  if (shape.type === "number") return numberIn(text, reading);
  if (shape.type !== "boolean") return text;
  const word = fold(text.trim());
  return YES.includes(word) || (NO.includes(word) ? false : new Misfit("is neither yes nor no"));
}

/** A value or a `Misfit`. `holdsDates` is said of the whole column. */
export function readCell(text: string, column: Column, reading: Reading, holdsDates: boolean): unknown {
  if (!holdsDates) return valueIn(text, column, reading);
  const date = dateIn(text, reading);
  if (date instanceof Misfit) return date;
  if (isTime(column)) return new Date(reading.instantOf(date)).toISOString();
  return column.type === "number" ? reading.instantOf(date) : isoText(date);
}
