import { Unsupported } from "../errors.ts";
import { checkLength, compare, Scanner, TextBuilder } from "../strings.ts";
import type { Work } from "../work.ts";

/** An object is a Map, since JavaScript's would move a key such as "2" to the front. */
export type Json = null | boolean | number | string | Json[] | Map<string, Json>;

/** An error that `try` can catch. */
export class JqError extends Error {
  readonly value: Json;

  constructor(value: Json) {
    super(typeof value === "string" ? value : "(not a string)");
    this.value = value;
  }
}

const TYPES = ["null", "boolean", "number", "string", "array", "object"];
/** A value that is read costs about this many bytes, so counting it as steps bounds the memory. */
const VALUE_STEPS = 50;

export const typeOf = (value: Json): string =>
  value === null ? "null" : Array.isArray(value) ? "array" : typeof value;

export const isTrue = (value: Json): boolean => value !== null && value !== false;

export function compareJson(a: Json, b: Json, work: Work): number {
  work.spend(typeof a === "string" ? 5 + (a.length >> 4) : 5);
  if (typeOf(a) !== typeOf(b)) return compare(TYPES.indexOf(typeOf(a)), TYPES.indexOf(typeOf(b)));
  if (a instanceof Map && b instanceof Map) {
    const keys = [...a.keys()].sort();
    const valuesOf = (object: Map<string, Json>) => keys.map((key) => object.get(key) ?? null);
    work.spend(20 * (a.size + b.size));
    return compareJson(keys, [...b.keys()].sort(), work) || compareJson(valuesOf(a), valuesOf(b), work);
  }
  if (!Array.isArray(a) || !Array.isArray(b)) return compare(a, b);
  for (let index = 0; index < Math.min(a.length, b.length); index++) {
    const order = compareJson(a[index] ?? null, b[index] ?? null, work);
    if (order) return order;
  }
  return compare(a.length, b.length);
}

/** Each value of a text that holds any number of them. */
export function* parseJson(text: string, work: Work): Generator<Json> {
  const scanner = new Scanner(text);
  const sees = (token: string) => scanner.match(/[ \t\r\n]*/y) && scanner.eat(token);
  const invalid = () =>
    new JqError(`invalid JSON at ${JSON.stringify(text.slice(scanner.at, scanner.at + 30) || "the end")}`);

  function items(end: string, read: () => void): void {
    for (let count = 0; !sees(end); count++) {
      if (count > 0 && !sees(",")) throw invalid();
      read();
    }
  }

  function value(depth: number): Json {
    work.spend(VALUE_STEPS);
    if (depth > 256) throw new Unsupported("JSON that is 256 levels deep");
    if (sees("[")) {
      const array: Json[] = [];
      items("]", () => array.push(value(depth + 1)));
      return array;
    }
    if (sees("{")) {
      const object = new Map<string, Json>();
      work.spend(2 * VALUE_STEPS);
      items("}", () => {
        const key = value(depth + 1);
        if (typeof key !== "string" || !sees(":")) throw invalid();
        object.set(key, value(depth + 1));
      });
      return object;
    }
    const start = scanner.at;
    try {
      return JSON.parse(scanner.match(/"[^"\\]*(?:\\.[^"\\]*)*"|[\w.+-]+/y)?.[0] ?? "");
    } catch {
      scanner.at = start;
      throw invalid();
    }
  }

  scanner.eat("\uFEFF");
  while (sees("") && !scanner.isDone) yield value(0);
}

export function stringify(root: Json, work: Work, indent = "", sortsKeys = false): string {
  const result = new TextBuilder();
  function write(value: Json, margin: string): void {
    work.spend(typeof value === "string" ? 10 + value.length : 10);
    if (typeof value !== "object" || value === null) {
      result.add(
        JSON.stringify(
          typeof value === "number" ? Math.max(-Number.MAX_VALUE, Math.min(value, Number.MAX_VALUE)) : value,
        ),
      );
      return;
    }
    const entries = [...value.entries()];
    if (sortsKeys) entries.sort(([a], [b]) => compare(a, b));
    result.add(Array.isArray(value) ? "[" : "{");
    for (const [index, [key, item]] of entries.entries()) {
      result.add(
        `${index > 0 ? "," : ""}${margin}${indent}${typeof key === "string" ? `${JSON.stringify(key)}:${indent && " "}` : ""}`,
      );
      write(item, margin + indent);
    }
    result.add((entries.length > 0 ? margin : "") + (Array.isArray(value) ? "]" : "}"));
  }
  write(root, indent && "\n");
  return result.toString();
}

export const textOf = (value: Json, work: Work): string => (typeof value === "string" ? value : stringify(value, work));

export function joinTexts(texts: string[], separator: string): string {
  checkLength(texts.reduce((sum, text) => sum + text.length + separator.length, 0));
  return texts.join(separator);
}

/** A value as an error names it. */
export function described(value: Json): string {
  return typeof value === "object" && value !== null
    ? typeOf(value)
    : `${typeOf(value)} (${JSON.stringify(value).slice(0, 30)})`;
}
