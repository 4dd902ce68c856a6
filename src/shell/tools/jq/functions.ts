import { clock } from "../../../lib/clock.ts";
import { strftime } from "../dates/format.ts";
import { Unsupported } from "../errors.ts";
import { Regex } from "../regex/regex.ts";
import { checkCount, fromBytes, split, toBytes } from "../strings.ts";
import { quoted } from "../tool.ts";
import type { Work } from "../work.ts";
import { compareJson, described, JqError, type Json, joinTexts, parseJson, stringify, textOf, typeOf } from "./json.ts";
import { charged, index, operate, without, withValue } from "./operations.ts";

/** A function of its input and of one value of each argument. */
type Native = (input: Json, args: Json[], work: Work) => Json;

function wrong(value: Json | undefined, wanted: string): never {
  throw new JqError(`${described(value ?? null)} is not ${wanted}`);
}

const string = (value?: Json) => (typeof value === "string" ? value : wrong(value, "a string"));
const number = (value?: Json) => (typeof value === "number" ? value : wrong(value, "a number"));
const array = (value?: Json) => (Array.isArray(value) ? value : wrong(value, "an array"));
const container = (value: Json) =>
  value instanceof Map || Array.isArray(value) ? value : wrong(value, "an object or an array");
const object = (members: Record<string, Json>) => new Map(Object.entries(members));
const lengthOf = (text: string) => text.replace(/[\u{10000}-\u{10ffff}]/gu, "_").length;

function contains(whole: Json, part: Json, work: Work): boolean {
  work.spend(typeof whole === "string" ? 10 + whole.length : 10);
  if (typeof whole === "string" && typeof part === "string") return whole.includes(part);
  if (Array.isArray(whole) && Array.isArray(part))
    return part.every((item) => whole.some((other) => contains(other, item, work)));
  if (whole instanceof Map && part instanceof Map)
    return [...part].every(([key, item]) => whole.has(key) && contains(whole.get(key) ?? null, item, work));
  return whole === part;
}

/** The items of an array, gathered by their keys, in the order of those. */
function groupsOf(input: Json, [keys]: Json[], work: Work): Json[][] {
  const pairs = array(input).map((item, at) => ({ item, key: array(keys)[at] ?? null }));
  pairs.sort((a, b) => compareJson(a.key, b.key, work));
  const groups: Json[][] = [];
  for (const [at, { item, key }] of pairs.entries()) {
    if (at === 0 || compareJson(key, pairs[at - 1]?.key ?? null, work)) groups.push([]);
    groups.at(-1)?.push(item);
  }
  return groups;
}

const lastRegex = new WeakMap<Work, { key: string; regex: Regex }>();

function matchesOf(input: Json, [pattern, modifiers]: Json[], work: Work): Json[] {
  const [text, letters] = [string(input), string(modifiers ?? "")];
  if (/[^gi]/.test(letters)) throw new Unsupported(`the modifiers "${letters}"`, "Use g and i.");
  const [key, last] = [`${letters}/${string(pattern)}`, lastRegex.get(work)];
  const regex =
    last?.key === key
      ? last.regex
      : new Regex(
          [string(pattern)],
          { dialect: "perl", ignoresCase: letters.includes("i"), dotSkipsNewline: true },
          work,
        );
  lastRegex.set(work, { key, regex });
  const names = new Map([...regex.names].map(([name, group]) => [group, name]));
  const matches = regex.findAll(text).take(letters.includes("g") ? Infinity : 1);
  return Array.from(matches, ({ groups, starts }) => {
    work.spend(groups.length * (300 + (text.length >> 4)));
    const [whole = new Map(), ...captures] = groups.map((group, at) => {
      const offset = group === undefined ? -1 : lengthOf(text.slice(0, starts[at]));
      return object({
        offset,
        length: lengthOf(group ?? ""),
        string: group ?? null,
        ...(at > 0 && { name: names.get(at) ?? null }),
      });
    });
    return whole.set("captures", captures);
  });
}

const row =
  (separator: string, cellOf: (text: string) => string, nothing = ""): Native =>
  (input, _, work) =>
    joinTexts(
      array(input).map((cell) =>
        cell === null
          ? nothing
          : typeof cell === "object"
            ? wrong(cell, "valid in a row")
            : typeof cell === "string"
              ? cellOf(cell)
              : stringify(cell, work),
      ),
      separator,
    );

const ESCAPES: Record<string, string> = {
  "\t": "\\t",
  "\n": "\\n",
  "\r": "\\r",
  "\\": "\\\\",
  "<": "&lt;",
  ">": "&gt;",
  "&": "&amp;",
  "'": "&#39;",
  '"': "&quot;",
};
const escaped = (text: string, pattern: RegExp) =>
  text.replace(pattern, (character) => ESCAPES[character] ?? character);

const MATH = {
  floor: Math.floor,
  ceil: Math.ceil,
  sqrt: Math.sqrt,
  fabs: Math.abs,
  abs: Math.abs,
  log: Math.log,
  log2: Math.log2,
  log10: Math.log10,
  exp: Math.exp,
  expm1: Math.expm1,
  log1p: Math.log1p,
  trunc: Math.trunc,
};

/** A time is seconds, or the array that `gmtime` gives. */
function timeOf(input: Json): number {
  if (!Array.isArray(input)) return Math.floor(number(input)) * 1000;
  const part = (at: number) => number(input[at]);
  return Date.UTC(part(0), part(1), part(2), part(3), part(4), part(5));
}

function single(values: Iterable<Json>, text: string): Json {
  const [value, extra] = values;
  if (value === undefined || extra !== undefined) throw new JqError(`Cannot parse '${text.slice(0, 30)}' as JSON`);
  return value;
}

export const NATIVES = new Map<string, Native>([
  ...Object.entries(MATH).map(([name, compute]): [string, Native] => [`${name}/0`, (input) => compute(number(input))]),
  ...Object.entries({
    "round/0": (input) => Math.sign(number(input)) * Math.round(Math.abs(number(input))),
    "pow/2": (_, [base, exponent]) => number(base) ** number(exponent),
    "fmin/2": (_, [a, b]) => Math.min(number(a), number(b)),
    "fmax/2": (_, [a, b]) => Math.max(number(a), number(b)),
    "infinite/0": () => Infinity,
    "type/0": typeOf,
    "length/0": (input) =>
      typeof input === "string"
        ? lengthOf(input)
        : input instanceof Map
          ? input.size
          : Array.isArray(input)
            ? input.length
            : Math.abs(number(input ?? 0)),
    "utf8bytelength/0": (input) => toBytes(string(input)).length,
    "keys_unsorted/0": (input) => [...container(input).keys()],
    "has/1": (input, [key]) =>
      input instanceof Map
        ? input.has(string(key))
        : input !== null && number(key) >= 0 && number(key) < array(input).length,
    "contains/1": (input, [part = null], work) =>
      typeOf(input) === typeOf(part) ? contains(input, part, work) : wrong(part, `of the type ${typeOf(input)}`),
    "setpath/2": (input, [path, value], work) => withValue(input, array(path), value, work),
    "delpaths/1": (input, [paths], work) => without(input, array(paths).map(array), work),
    "_groups/1": groupsOf,
    "_matches/2": matchesOf,
    "add/0"(input, _, work) {
      const items = [...container(input).values()];
      if (items.length > 0 && items.every((item) => typeof item === "string")) return joinTexts(items, "");
      if (items.length === 0 || !items.every((item) => Array.isArray(item)))
        return items.reduce<Json>((sum, item) => operate("+", sum, item, work), null);
      checkCount(items.reduce((sum, item) => sum + item.length, 0));
      return items.flat();
    },
    "from_entries/0": (input, _, work) =>
      new Map(
        [...container(input).values()].map((entry) => {
          const firstOf = (names: string) =>
            names.split(" ").reduce<Json>((found, name) => found ?? index(entry, name, work), null);
          return [textOf(firstOf("key k name Name Key K") ?? wrong(null, "a key"), work), firstOf("value v Value")];
        }),
      ),
    "indices/1"(input, [part = null], work) {
      if (input === null) return null;
      const [items, wanted] =
        typeof input === "string"
          ? [split(input, ""), split(string(part), "")]
          : [array(input), Array.isArray(part) ? part : [part]];
      return [...items.keys()].filter(
        (at) =>
          wanted.length > 0 &&
          wanted.every(
            (item, ahead) => at + ahead < items.length && !compareJson(item, items[at + ahead] ?? null, work),
          ),
      );
    },
    "reverse/0": (input) =>
      typeof input === "string" ? [...input].reverse().join("") : array(input ?? []).toReversed(),
    "join/1": (input, [separator], work) =>
      row(string(separator ?? ""), (text) => text)([...container(input).values()], [], work),
    "split/1": (input, [separator], work) => operate("/", string(input), string(separator), work),
    "startswith/1": (input, [part]) => string(input).startsWith(string(part)),
    "endswith/1": (input, [part]) => string(input).endsWith(string(part)),
    "trim/0": (input) => string(input).trim(),
    "ltrim/0": (input) => string(input).trimStart(),
    "rtrim/0": (input) => string(input).trimEnd(),
    "ascii_downcase/0": (input) => string(input).replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
    "ascii_upcase/0": (input) => string(input).replace(/[a-z]+/g, (letters) => letters.toUpperCase()),
    "explode/0": (input, _, work) =>
      charged(split(string(input), ""), work) &&
      Array.from(string(input), (character) => character.codePointAt(0) ?? 0),
    "implode/0": (input) =>
      array(input)
        .map((code) => String.fromCodePoint(number(code)))
        .join(""),
    "tojson/0": (input, _, work) => stringify(input, work),
    "tostring/0": (input, _, work) => textOf(input, work),
    "fromjson/0": (input, _, work) => single(parseJson(string(input), work), string(input)),
    "tonumber/0": (input) =>
      typeof input === "string" && /^\s*[+-]?[\d.]+(e[+-]?\d+)?\s*$/i.test(input) && !Number.isNaN(Number(input))
        ? Number(input)
        : number(input),
    "now/0": () => clock.now() / 1000,
    "strftime/1": (input, [format]) => strftime(string(format), timeOf(input)),
    "fromdate/0": (input) =>
      /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(string(input))
        ? Date.parse(string(input)) / 1000
        : wrong(input, 'a date in the format "%Y-%m-%dT%H:%M:%SZ"'),
    "error/1"(_, [message = null]) {
      throw new JqError(message);
    },
    "@text/0": (input, _, work) => textOf(input, work),
    "@json/0": (input, _, work) => stringify(input, work),
    "@csv/0": row(",", (text) => `"${text.replaceAll('"', '""')}"`),
    "@tsv/0": row("\t", (text) => escaped(text, /[\t\n\r\\]/g)),
    "@sh/0": (input, _, work) => row(" ", quoted, "null")(Array.isArray(input) ? input : [input], [], work),
    "@html/0": (input, _, work) => escaped(textOf(input, work), /[<>&'"]/g),
    "@uri/0": (input, _, work) => encodeURIComponent(textOf(input, work).toWellFormed()),
    "@base64/0": (input, _, work) => btoa(toBytes(textOf(input, work))),
    "@base64d/0": (input, _, work) => fromBytes(Buffer.from(textOf(input, work), "base64").toString("latin1")),
  } satisfies Record<string, Native>),
]);
