// Reads a CSV file for a table. It knows the table's fields and nothing of its rows, and it writes nothing.
import { Pace } from "../lib/pace.ts";
import { fold } from "../lib/plain-text.ts";
import { clip } from "../lib/words.ts";
import { allColumnsOf, type Column, columnsOf, ID_COLUMN, isTime, readable } from "../protocol/columns.ts";
import type { CsvChoices, CsvPreview } from "../protocol/csv.ts";
import type { FieldInfo } from "../protocol/data.ts";
import { ApiError } from "../protocol/errors.ts";
import { isEmpty, Misfit, readCell } from "./cells.ts";
import { instantsIn } from "./dates.ts";
import { formatOf } from "./formats.ts";
import { columnLetter } from "./lines.ts";
import { notesOnColumn, notesOnSheet } from "./notes.ts";
import { currencyIn } from "./numbers.ts";
import { readSheet } from "./sheet.ts";
import { isRequired } from "./values.ts";

const SAMPLE_ROWS = 5;
const MAX_LISTED_PROBLEMS = 10;
const MS_PER = { cell: 0.004, date: 0.02, character: 2e-5, item: 0.003 };

/** The first of a file's problems by line, and the number of them all. */
class Problems {
  count = 0;
  #first: { line: number; message: string }[] = [];

  /** Line 0 is the file as a whole. */
  add(line: number, message: string): void {
    this.count++;
    this.#first = [...this.#first, { line, message }].sort((a, b) => a.line - b.line).slice(0, MAX_LISTED_PROBLEMS);
  }

  get messages(): string[] {
    return this.#first.map(({ message }) => message);
  }
}

export interface CsvTable {
  /** The table's columns that the file has, each with what a message calls the file's. */
  columns: (Column & { place: string })[];
  /** A value for each of `columns`, or `undefined` for an empty cell. */
  rows: { line: number; values: unknown[] }[];
  /** What new rows get in columns that the file lacks. */
  filled: Map<string, unknown>;
  problems: Problems;
  shown: Pick<CsvPreview, "encoding" | "headerLine" | "columns" | "missing" | "sample" | "leftOut" | "notes">;
}

const TEXT: Column = { ...ID_COLUMN, name: "text" };

const keyOf = (name: string) => fold(name.slice(0, 100)).replace(/[^\p{L}\p{N}]/gu, "");

/** From the closest likeness to the loosest: `Price (€)` names `price`, and `City` names `address.city`. */
function matchersOf(columns: Column[]): ((header: string) => Column | undefined)[] {
  const by = (nameOf: (column: Column) => string) => {
    const groups = Map.groupBy(columns, (column) => keyOf(nameOf(column)));
    return (header: string) => {
      const [column, other] = groups.get(keyOf(header)) ?? [];
      return other ? undefined : column;
    };
  };
  const byName = by(({ name }) => name);
  return [
    (header) => columns.find(({ name }) => name === header),
    byName,
    (header) => byName(header.slice(0, 100).replace(/\(.*\)|\[.*\]/, "")),
    by(({ path }) => path.at(-1) ?? ""),
  ];
}

/** The table's column for each of the file's. */
function targetsOf(headers: string[], columns: Column[], chosen: CsvChoices["fields"] = {}): (Column | undefined)[] {
  const targets: (Column | undefined)[] = headers.map(() => undefined);
  for (const [number, name] of Object.entries(chosen)) {
    const column = columns.find((each) => each.name === name);
    const refuse = (cause: string) => new ApiError("bad_request", `fields: ${cause}`);
    if (Number(number) > headers.length) throw refuse(`The file has no column ${number}`);
    if (name !== null && !column) throw refuse(`The table has no field "${clip(name, 100)}"`);
    if (column && targets.includes(column)) throw refuse(`Two columns go to ${name}`);
    targets[Number(number) - 1] = column;
  }
  for (const match of matchersOf(columns)) {
    for (const [index, header] of headers.entries()) {
      const column = Object.hasOwn(chosen, index + 1) ? undefined : match(header);
      if (column && !targets.includes(column)) targets[index] ??= column;
    }
  }
  return targets;
}

/** Throws when the file is no table at all. What a choice or an edit of a cell can mend is in `problems`. */
export async function readCsv(bytes: Uint8Array, fields: FieldInfo[], choices: CsvChoices): Promise<CsvTable> {
  const pace = new Pace();
  const all = allColumnsOf(fields);
  const matchers = matchersOf(all);
  const sheet = await readSheet(bytes, (header) => matchers.some((match) => match(header)), choices);
  const { encoding, headerLine, headers, leftOut } = sheet;
  const targets = targetsOf(headers, all, choices.fields);
  const instantOf = instantsIn(choices.timeZone);
  const sample = sheet.rows.slice(0, SAMPLE_ROWS).map(({ number }) => ({ line: number, cells: headers.map(() => "") }));
  const declared = columnsOf(fields);
  const unfilled = declared.filter(({ name }) => !targets.some((column) => column?.name === name));
  const missing = unfilled.filter(isRequired).map(({ name }) => name);
  const table: CsvTable = {
    columns: [],
    rows: sheet.rows.map(({ number }) => ({ line: number, values: [] })),
    filled: new Map(),
    problems: new Problems(),
    shown: { encoding, headerLine, columns: [], missing, sample, leftOut, notes: notesOnSheet(sheet, choices) },
  };

  for (const [index, header] of headers.entries()) {
    const column = targets[index];
    const example = clip(sheet.rows.find(({ cells }) => cells[index])?.cells[index] ?? "", 100);
    if (!column) {
      table.shown.columns.push({ header, example, field: null, formats: [] });
      continue;
    }
    const place = `column ${columnLetter(index)}${header && ` (${header})`}`;
    const placed = { ...column, place };
    const isText = column.type === "string" && !column.choices && !isTime(column) && column !== ID_COLUMN;
    const cells = sheet.rows.map(({ cells: { [index]: cell = null } }) =>
      cell === null || isEmpty(column, cell) || (cell === "" && !isText && !column.choices) ? undefined : cell,
    );
    const filled = cells.filter((cell) => cell !== undefined);
    const found = await formatOf(column, filled, choices.formats?.[index + 1]);
    const { holdsDates, format, formats } = found;
    const holdsAmounts = column.type === "number" && !holdsDates;
    let currency: string | undefined;
    for (const [at, { line, values }] of table.rows.entries()) {
      const cell = cells[at];
      let value = cell ? readCell(cell, column, { format, instantOf }, holdsDates) : cell;
      const own = holdsAmounts && cell && !(value instanceof Misfit) ? currencyIn(cell) : undefined;
      currency ??= own;
      if (own && own !== currency) value = new Misfit(`is in ${own}, and a line above is in ${currency}`);
      if (value instanceof Misfit)
        table.problems.add(line, `Line ${line}, ${place}: "${clip(cell ?? "", 60)}" ${value.cause}`);
      values.push(value);
      // A time in milliseconds would not show whether it was read rightly.
      const shown = () => (holdsDates && cell ? readCell(cell, TEXT, { format, instantOf }, true) : value);
      sample[at]?.cells.splice(index, 1, clip(value instanceof Misfit ? "?" : readable(shown()), 100));
      const items = Array.isArray(value) ? value.length : 0;
      await pace.spend(
        items * MS_PER.item + (holdsDates ? MS_PER.date : MS_PER.cell) + (cell?.length ?? 0) * MS_PER.character,
      );
    }
    table.shown.notes.push(...notesOnColumn(sheet, index, placed, found, choices));
    table.columns.push(placed);
    table.shown.columns.push({ header, example, field: column.name, format, formats });
  }

  for (const [name, text] of Object.entries(choices.fill ?? {})) {
    const column = unfilled.find((each) => each.name === name);
    if (!column) throw new ApiError("bad_request", `fill: "${clip(name, 100)}" is not a field that lacks a column`);
    const { holdsDates } = await formatOf(column, [text]);
    const value = text ? readCell(text, column, { instantOf }, holdsDates) : undefined;
    if (value instanceof Misfit) table.problems.add(0, `The value for ${name}: "${clip(text, 60)}" ${value.cause}`);
    else table.filled.set(name, value);
  }

  const names = declared.map(({ name }) => name);
  if (table.columns.length === 0)
    table.problems.add(0, `No column is named as a field (${clip(names.join(", "), 300)}). Choose where each goes`);
  else if (table.rows.length === 0) table.problems.add(0, `There are no rows below the header in line ${headerLine}`);
  return table;
}
