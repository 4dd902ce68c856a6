import { Unsupported } from "../errors.ts";
import { checkLength, compare, fromBytes, Scanner, TextBuilder, withoutBom } from "../strings.ts";
import type { Paced, Work } from "../work.ts";

/** An object is a Map, since JavaScript's would move a key such as "2" to the front. */
export type Json = null | boolean | number | string | Json[] | Map<string, Json>;

/** Results, with `undefined` between them wherever the work can be paused. */
export type Flow<T> = Generator<T | undefined, void, void>;

/** An error that `try` can catch. */
export class JqError extends Error {
  readonly value: Json;

  constructor(value: Json) {
    super(typeof value === "string" ? value : "(not a string)");
    this.value = value;
  }
}

const TYPES = ["null", "boolean", "number", "string", "array", "object"];
const VALUE_STEPS = 20;
/** Keys and short values recur, and are then held once. */
const MAX_SHARED_TOKENS = 2000;

/** The bytes of a value, without those of its members. */
export function ownSizeOf(value: Json): number {
  if (typeof value === "string") return 16 + value.length;
  if (Array.isArray(value)) return 24 + 5 * value.length;
  return value instanceof Map ? 80 + 16 * value.size : typeof value === "number" && value !== (value | 0) ? 12 : 0;
}

/** The bytes of a value and all in it, or `most` if that is less. */
export function sizeOf(value: Json, most: number): number {
  let size = ownSizeOf(value);
  if (typeof value === "object" && value !== null)
    for (const member of value.values()) if (size < most) size += sizeOf(member, most - size);
  return Math.min(size, most);
}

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

const isSpace = (code: number) => code === 32 || code === 10 || code === 13 || code === 9;

/** Each value of an input that holds any number of them. */
export function* parseJson(bytes: string, work: Work): Flow<Json> {
  const scanner = new Scanner(withoutBom(bytes));
  const { text } = scanner;
  const shared = new Map<string, Json>();
  function sees(token: string): boolean {
    while (isSpace(text.charCodeAt(scanner.at))) scanner.at++;
    return scanner.eat(token);
  }
  const invalid = () =>
    new JqError(`invalid JSON at ${JSON.stringify(fromBytes(text.slice(scanner.at, scanner.at + 30)) || "the end")}`);

  function stringToken(): string {
    for (let end = text.indexOf('"', scanner.at + 1); end > 0; end = text.indexOf('"', end + 1)) {
      let escapes = 0;
      while (text[end - 1 - escapes] === "\\") escapes++;
      if (escapes % 2 === 0) return text.slice(scanner.at, end + 1);
    }
    return "";
  }

  function scalar(): Json {
    const start = scanner.at;
    const token = scanner.sees('"') ? stringToken() : (scanner.match(/[\w.+-]+/y)?.[0] ?? "");
    work.advance(token.length + 1);
    let value = token.length < 40 ? shared.get(token) : undefined;
    if (value === undefined) {
      scanner.at = start;
      try {
        value = JSON.parse(fromBytes(token)) as Json;
      } catch {
        throw invalid();
      }
      work.spend(VALUE_STEPS + (token.length >> 1));
      work.hold(ownSizeOf(value));
      if (token.length < 40 && shared.size < MAX_SHARED_TOKENS) shared.set(token, value);
    }
    scanner.at = start + token.length;
    return value;
  }

  const isAtScalar = () => sees("") && !scanner.sees("[") && !scanner.sees("{");

  function* container(depth: number): Paced<Json> {
    if (depth > 256) throw new Unsupported("JSON that is 256 levels deep");
    const result = scanner.next() === "[" ? ([] as Json[]) : new Map<string, Json>();
    const isArray = Array.isArray(result);
    work.hold(ownSizeOf(result));
    for (let count = 0; !sees(isArray ? "]" : "}"); count++) {
      if (work.takes(VALUE_STEPS)) yield;
      if (count > 0 && !sees(",")) throw invalid();
      const key = isArray ? "" : sees("") && scalar();
      if (typeof key !== "string" || !(isArray || sees(":"))) throw invalid();
      const member = isAtScalar() ? scalar() : yield* container(depth + 1);
      work.hold(isArray ? 8 : 16);
      if (isArray) result.push(member);
      else result.set(key, member);
    }
    // An array that has grown has room to spare.
    return isArray && result.length < 1000 ? result.slice() : result;
  }

  while (sees("") && !scanner.isDone) {
    if (work.takes(VALUE_STEPS)) yield;
    yield isAtScalar() ? scalar() : yield* container(0);
  }
}

export function* collected<T>(flow: Flow<T>, work: Work, most = Infinity): Paced<T[]> {
  const results: T[] = [];
  for (const result of most > 0 ? flow : []) {
    if (result === undefined) yield;
    else if (results.push(result) >= most) break;
    else work.hold(8);
  }
  return results;
}

const scalarText = (value: Json) =>
  JSON.stringify(typeof value === "number" ? Math.max(-Number.MAX_VALUE, Math.min(value, Number.MAX_VALUE)) : value);

export function writeJson(root: Json, add: (text: string) => void, work: Work, indent = "", sortsKeys = false) {
  function* write(value: Json, margin: string): Paced<void> {
    if (work.takes(typeof value === "string" ? 15 + (value.length >> 1) : 15)) yield;
    if (typeof value !== "object" || value === null) return add(scalarText(value));
    const isArray = Array.isArray(value);
    const entries = sortsKeys && !isArray ? [...value].sort(([a], [b]) => compare(a, b)) : value.entries();
    let gap = "";
    add(isArray ? "[" : "{");
    for (const [key, item] of entries) {
      add(`${gap}${margin}${indent}${typeof key === "string" ? `${JSON.stringify(key)}:${indent && " "}` : ""}`);
      gap = ",";
      yield* write(item, margin + indent);
    }
    add((gap && margin) + (isArray ? "]" : "}"));
  }
  return write(root, indent && "\n");
}

export function* jsonOf(value: Json, work: Work): Paced<string> {
  const result = new TextBuilder();
  yield* writeJson(value, (text) => result.add(text), work);
  return result.toString();
}

/** For a value that is mostly small. */
export const stringify = (value: Json, work: Work): string => work.finishNow(jsonOf(value, work));

export const textOf = (value: Json, work: Work): string => (typeof value === "string" ? value : stringify(value, work));

export function joinTexts(texts: string[], separator: string): string {
  checkLength(texts.reduce((sum, text) => sum + text.length + separator.length, 0));
  return texts.join(separator);
}

/** A value as an error names it. */
export function described(value: Json): string {
  return typeof value === "object" && value !== null
    ? typeOf(value)
    : `${typeOf(value)} (${JSON.stringify(typeof value === "string" ? value.slice(0, 30) : value).slice(0, 30)})`;
}
