import { ToolError, Unsupported } from "../errors.ts";
import { Regex } from "../regex/regex.ts";
import { checkCount, checkLength, split } from "../strings.ts";
import type { Run } from "../tool.ts";
import type { Paced } from "../work.ts";
import { fromInput, isTrue, numberOf, type Table, textOf, type Value } from "./values.ts";

/** A name that a function was given before anyone used it may still become an array, for the caller too. */
export interface Cell {
  value?: Value;
  table?: Table;
  origin?: Cell;
}

const MAX_HELD_BYTES = 40_000_000;
const sizeOf = (value: Value) =>
  typeof value === "string" ? value.length : typeof value === "object" ? value.text.length + 40 : 0;
const ENTRY_BYTES = 100;
const FIELD_BYTES = 24;
const LONG_RECORD = 200;

/** A slice would keep all of the input that it was cut from. */
const copied = (text: string) => (text.length < 13 ? text : [" ", text].join("").slice(1));
const isBlank = (code: number) => code === 32 || code === 9 || code === 10;

const DEFAULTS = {
  FS: " ",
  OFS: " ",
  ORS: "\n",
  RS: "\n",
  SUBSEP: "\x1c",
  OFMT: "%.6g",
  NR: 0,
  FNR: 0,
  RSTART: 0,
  RLENGTH: -1,
};

/** A program's variables and its current record. */
export class Memory {
  locals = new Map<string, Cell>();
  readonly #globals = new Map<string, Cell>(Object.entries(DEFAULTS).map(([name, value]) => [name, { value }]));
  readonly #regexes = new Map<string, Regex>();
  readonly #run: Run;
  #record = "";
  #separator = " ";
  #fields: string[] | undefined;
  /** The fields that the program has set, which keep their type. */
  #assigned: Map<number, Value> | undefined;
  #held = 0;

  constructor(run: Run) {
    this.#run = run;
  }

  cell(name: string): Cell {
    const known = this.locals.get(name) ?? this.#globals.get(name);
    const cell = known ?? {};
    if (!known) this.#globals.set(name, cell);
    return cell;
  }

  get(name: string): Value {
    if (name === "NF") return this.#split().length;
    const { value, table } = this.cell(name);
    if (table) throw new ToolError(`attempt to use array \`${name}' in a scalar context`);
    return value;
  }

  text(name: string): string {
    return textOf(this.get(name));
  }

  set(name: string, value: Value): void {
    if (name === "NF") this.#rebuild(numberOf(value));
    else this.cell(name).value = value;
  }

  table(name: string): Table {
    const cell = this.cell(name);
    if (cell.value !== undefined) throw new ToolError(`attempt to use scalar \`${name}' as an array`);
    const table = cell.table ?? new Map();
    for (let each: Cell | undefined = cell; each; each = each.origin) each.table = table;
    return table;
  }

  #hold(bytes: number): void {
    this.#held += bytes;
    this.#run.work.held += bytes;
    if (this.#held > MAX_HELD_BYTES) throw new Unsupported("keeping more than 40 MB in arrays");
  }

  put(table: Table, key: string, value: Value): void {
    const isNew = !table.has(key);
    this.#hold(sizeOf(value) + (isNew ? key.length + ENTRY_BYTES : -sizeOf(table.get(key))));
    table.set(isNew ? copied(key) : key, value);
  }

  remove(table: Table, keys: Iterable<string> = table.keys()): void {
    for (const key of keys) {
      this.#run.work.spend(10);
      if (table.has(key)) this.#hold(-sizeOf(table.get(key)) - key.length - ENTRY_BYTES);
      table.delete(key);
    }
  }

  regex(source: string): Regex {
    const ignoresCase = isTrue(this.get("IGNORECASE"));
    const key = `${ignoresCase}${source}`;
    if (this.#regexes.size > 50) this.#regexes.clear();
    const regex =
      this.#regexes.get(key) ??
      new Regex([source], { dialect: "awk", ignoresCase, warn: (message) => this.#run.warn(message) }, this.#run.work);
    this.#regexes.set(key, regex);
    return regex;
  }

  /** One space stands for any blanks, another single character for itself, and anything longer is a pattern. */
  *split(text: string, separator: string, isPattern = false): Paced<string[]> {
    const { work } = this.#run;
    if (work.takes(text.length)) yield;
    if (text === "") return [];
    if (!isPattern && separator !== " " && separator.length <= 1)
      return separator ? split(text, separator) : Array.from(split(text, "").join(""));
    const parts = [];
    let at = 0;
    if (!isPattern && separator === " ") {
      for (let end = 0; end <= text.length; end++) {
        if (end < text.length && !isBlank(text.charCodeAt(end))) continue;
        if (end > at) checkCount(parts.push(text.slice(at, end)));
        if (work.takes(3)) yield;
        at = end + 1;
      }
      return parts;
    }
    const regex = this.regex(separator);
    for (let match = yield* regex.find(text); match; match = yield* regex.findAfter(text, match)) {
      if (match.end === match.start) continue;
      checkCount(parts.push(text.slice(at, match.start)));
      at = match.end;
    }
    parts.push(text.slice(at));
    return parts;
  }

  *#fieldsOfRecord(): Paced<string[]> {
    if (this.get("RS") !== "") return yield* this.split(this.#record, this.#separator);
    const fields = [];
    for (const line of split(this.#record, "\n"))
      for (const field of yield* this.split(line, this.#separator)) checkCount(fields.push(field));
    return fields;
  }

  /** Call it before a field is used, so that a long record is split with pauses. */
  splitRecord(): Promise<void> | undefined {
    if (this.#fields || this.#record.length < LONG_RECORD) return undefined;
    const { work } = this.#run;
    return work.finish(this.#fieldsOfRecord()).then((fields) => {
      this.#fields = fields;
      return work.reserve(4 * this.#record.length + FIELD_BYTES * fields.length);
    });
  }

  #split(): string[] {
    this.#fields ??= this.#run.work.finishNow(this.#fieldsOfRecord());
    return this.#fields;
  }

  #rebuild(count: number): void {
    checkCount(count);
    const [fields, glue] = [this.#split(), this.text("OFS")];
    while (fields.length < count) this.#assign(fields.length, "");
    fields.length = Math.max(0, Math.trunc(count) || 0);
    checkLength(fields.reduce((sum, text) => sum + text.length + glue.length, 0));
    this.#record = fields.join(glue);
    this.#run.work.spend(3 * fields.length + (this.#record.length >> 4));
  }

  #assign(at: number, value: Value): void {
    this.#split()[at] = textOf(value);
    if (value === "") return void this.#assigned?.delete(at);
    this.#assigned ??= new Map();
    this.#assigned.set(at, value);
  }

  field(index: number): Value {
    if (!(index >= 0)) throw new ToolError(`attempt to access field ${index}`);
    const text = index === 0 ? this.#record : this.#split()[index - 1];
    return text === undefined ? "" : (this.#assigned?.get(index - 1) ?? fromInput(text));
  }

  setField(index: number, value: Value): void {
    if (!(index >= 0)) throw new ToolError(`attempt to access field ${index}`);
    checkCount(index);
    if (index === 0) {
      this.#record = textOf(value);
      this.#separator = this.text("FS");
      this.#fields = undefined;
      this.#assigned = undefined;
      return;
    }
    while (this.#split().length < index) this.#assign(this.#split().length, "");
    this.#assign(index - 1, value);
    this.#rebuild(this.#split().length);
  }
}
