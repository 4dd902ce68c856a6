import { ToolError, Unsupported } from "../errors.ts";
import { Regex } from "../regex/regex.ts";
import { checkCount, checkLength, split } from "../strings.ts";
import type { Run } from "../tool.ts";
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
  #fields: Value[] | undefined;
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

  put(table: Table, key: string, value: Value): void {
    this.#held += sizeOf(value) + (table.has(key) ? -sizeOf(table.get(key)) : key.length + ENTRY_BYTES);
    if (this.#held > MAX_HELD_BYTES) throw new Unsupported("keeping more than 40 MB in arrays");
    table.set(key, value);
  }

  remove(table: Table, keys: Iterable<string> = table.keys()): void {
    for (const key of keys) {
      if (table.has(key)) this.#held -= sizeOf(table.get(key)) + key.length + ENTRY_BYTES;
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
  split(text: string, separator: string, isPattern = false): string[] {
    this.#run.work.spend(text.length);
    if (text === "") return [];
    if (!isPattern && separator !== " " && separator.length <= 1)
      return separator ? split(text, separator) : Array.from(split(text, "").join(""));
    if (!isPattern && separator === " ") {
      const words = text.split(/[ \t\n]+/, 1_000_001);
      checkCount(words.length);
      return words.filter(Boolean);
    }
    const parts = [];
    let at = 0;
    for (const { start, end } of this.regex(separator).findAll(text)) {
      if (end === start) continue;
      checkCount(parts.push(text.slice(at, start)));
      at = end;
    }
    return [...parts, text.slice(at)];
  }

  #split(): Value[] {
    const lines = () => (this.get("RS") === "" ? split(this.#record, "\n") : [this.#record]);
    this.#fields ??= lines().flatMap((line) => this.split(line, this.#separator).map(fromInput));
    return this.#fields;
  }

  #rebuild(count: number): void {
    checkCount(count);
    const [old, glue] = [this.#split(), this.text("OFS")];
    this.#fields = Array.from({ length: count }, (_, index) => old[index] ?? "");
    const texts = this.#fields.map((value) => textOf(value));
    checkLength(texts.reduce((sum, text) => sum + text.length + glue.length, 0));
    this.#record = texts.join(glue);
    this.#run.work.spend(10 * count + (this.#record.length >> 4));
  }

  field(index: number): Value {
    if (!(index >= 0)) throw new ToolError(`attempt to access field ${index}`);
    return index === 0 ? fromInput(this.#record) : (this.#split()[index - 1] ?? "");
  }

  setField(index: number, value: Value): void {
    if (!(index >= 0)) throw new ToolError(`attempt to access field ${index}`);
    checkCount(index);
    if (index === 0) [this.#record, this.#separator, this.#fields] = [textOf(value), this.text("FS"), undefined];
    else {
      this.#split()[index - 1] = value;
      this.#rebuild(this.#split().length);
    }
  }
}
