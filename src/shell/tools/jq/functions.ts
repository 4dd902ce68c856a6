import { clock } from "../../../lib/clock.ts";
import { strftime } from "../dates/format.ts";
import { Unsupported } from "../errors.ts";
import { Regex } from "../regex/regex.ts";
import { sorted } from "../sorting.ts";
import { checkCount, fromBytes, lengthOf, lowerAscii, split, toBytes, upperAscii } from "../strings.ts";
import { quoted } from "../tool.ts";
import type { Paced, Work } from "../work.ts";
import {
  collected,
  compareJson,
  described,
  JqError,
  type Json,
  joinTexts,
  jsonOf,
  parseJson,
  stringify,
  textOf,
  typeOf,
} from "./json.ts";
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

function* contains(whole: Json, part: Json, work: Work): Paced<boolean> {
  if (work.takes(typeof whole === "string" ? 10 + (whole.length >> 3) : 10)) yield;
  if (typeof whole === "string" && typeof part === "string") return whole.includes(part);
  if (whole instanceof Map && part instanceof Map) {
    for (const [key, item] of part)
      if (!whole.has(key) || !(yield* contains(whole.get(key) ?? null, item, work))) return false;
    return true;
  }
  if (!Array.isArray(whole) || !Array.isArray(part)) return whole === part;
  for (const item of part) {
    let at = 0;
    while (at < whole.length && !(yield* contains(whole[at] ?? null, item, work))) at++;
    if (at === whole.length) return false;
  }
  return true;
}

/** The items of an array, gathered by their keys, in the order of those. */
function* groupsOf(input: Json, [given]: Json[], work: Work): Paced<Json[][]> {
  const [items, keys] = [array(input), array(given)];
  const byKey = (a = 0, b = 0) => compareJson(keys[a] ?? null, keys[b] ?? null, work);
  const order = yield* sorted([...items.keys()], byKey, work, 1);
  const groups: Json[][] = [];
  for (let start = 0, end = 1; start < order.length; end++) {
    if (work.takes(10)) yield;
    if (end < order.length && !byKey(order[start], order[end])) continue;
    groups.push(
      charged(
        order.slice(start, end).map((at) => items[at] ?? null),
        work,
      ),
    );
    start = end;
  }
  return groups;
}

function* sumOf(input: Json, _: Json[], work: Work): Paced<Json> {
  const items = [...container(input).values()];
  if (items.length > 0 && items.every((item) => typeof item === "string")) return joinTexts(items, "");
  if (items.length > 0 && items.every((item) => Array.isArray(item))) {
    checkCount(items.reduce((sum, item) => sum + item.length, 0));
    return items.flat();
  }
  let sum: Json = items[0] instanceof Map ? new Map() : null;
  const [merged, held] = [sum, work.held];
  for (const item of items) {
    if (work.takes(item instanceof Map ? 10 * item.size : 10)) yield;
    if (merged && sum === merged && item instanceof Map) for (const [key, value] of item) merged.set(key, value);
    else sum = operate("+", sum, item, work);
    work.held = held;
  }
  return sum;
}

function* objectOf(input: Json, _: Json[], work: Work): Paced<Json> {
  const result = new Map<string, Json>();
  for (const entry of container(input).values()) {
    if (work.takes(60)) yield;
    const firstOf = (names: string[]) => names.reduce<Json>((found, name) => found ?? index(entry, name, work), null);
    const key = firstOf(["key", "k", "name", "Name", "Key", "K"]) ?? wrong(null, "a key");
    result.set(textOf(key, work), firstOf(["value", "v", "Value"]));
  }
  return result;
}

const lastRegex = new WeakMap<Work, { key: string; regex: Regex }>();

function* matchesOf(input: Json, [pattern, modifiers]: Json[], work: Work): Paced<Json[]> {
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
  const matches: Json[] = [];
  let [measured, characters] = [0, 0];
  for (let match = yield* regex.find(text); match; match = yield* regex.findAfter(text, match)) {
    const { start, groups, starts } = match;
    [measured, characters] = [start, characters + lengthOf(text.slice(measured, start))];
    const [whole = new Map(), ...captures] = groups.map((group, at) => {
      const from = starts[at] ?? 0;
      const offset = characters + lengthOf(text.slice(start, from)) - lengthOf(text.slice(from, start));
      const members = {
        offset: group === undefined ? -1 : offset,
        length: lengthOf(group ?? ""),
        string: group ?? null,
      };
      return charged(object(at > 0 ? { ...members, name: names.get(at) ?? null } : members), work);
    });
    matches.push(whole.set("captures", charged(captures, work)));
    if (!letters.includes("g")) break;
  }
  return matches;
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

function* fromJson(input: Json, _: Json[], work: Work): Paced<Json> {
  const text = string(input);
  const [value, extra] = yield* collected(parseJson(toBytes(text), work), work, 2);
  if (value === undefined || extra !== undefined) throw new JqError(`Cannot parse '${text.slice(0, 30)}' as JSON`);
  return value;
}

function* asText(input: Json, _: Json[], work: Work): Paced<Json> {
  return typeof input === "string" ? input : yield* jsonOf(input, work);
}

/** The functions that can take long. */
export const PACED_NATIVES = new Map<string, (input: Json, args: Json[], work: Work) => Paced<Json>>(
  Object.entries({
    "contains/1": (input, [part = null], work) =>
      typeOf(input) === typeOf(part) ? contains(input, part, work) : wrong(part, `of the type ${typeOf(input)}`),
    "delpaths/1": (input, [paths], work) => without(input, array(paths).map(array), work),
    "_groups/1": groupsOf,
    "_matches/2": matchesOf,
    "add/0": sumOf,
    "from_entries/0": objectOf,
    "fromjson/0": fromJson,
    "tojson/0": (input, _, work) => jsonOf(input, work),
    "@json/0": (input, _, work) => jsonOf(input, work),
    "tostring/0": asText,
    "@text/0": asText,
  } satisfies Record<string, (input: Json, args: Json[], work: Work) => Paced<Json>>),
);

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
    "setpath/2": (input, [path, value], work) => withValue(input, array(path), value, work),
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
      typeof input === "string" ? [...split(input, "").join("")].reverse().join("") : array(input ?? []).toReversed(),
    "join/1": (input, [separator], work) =>
      row(string(separator ?? ""), (text) => text)([...container(input).values()], [], work),
    "split/1": (input, [separator], work) => operate("/", string(input), string(separator), work),
    "startswith/1": (input, [part]) => string(input).startsWith(string(part)),
    "endswith/1": (input, [part]) => string(input).endsWith(string(part)),
    "trim/0": (input) => string(input).trim(),
    "ltrim/0": (input) => string(input).trimStart(),
    "rtrim/0": (input) => string(input).trimEnd(),
    "ascii_downcase/0": (input) => lowerAscii(string(input)),
    "ascii_upcase/0": (input) => upperAscii(string(input)),
    "explode/0": (input, _, work) =>
      charged(split(string(input), ""), work) &&
      Array.from(string(input), (character) => character.codePointAt(0) ?? 0),
    "implode/0": (input) =>
      array(input)
        .map((code) => String.fromCodePoint(number(code)))
        .join(""),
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
    "@csv/0": row(",", (text) => `"${text.replaceAll('"', '""')}"`),
    "@tsv/0": row("\t", (text) => escaped(text, /[\t\n\r\\]/g)),
    "@sh/0": (input, _, work) => row(" ", quoted, "null")(Array.isArray(input) ? input : [input], [], work),
    "@html/0": (input, _, work) => escaped(textOf(input, work), /[<>&'"]/g),
    "@uri/0": (input, _, work) => encodeURIComponent(textOf(input, work).toWellFormed()),
    "@base64/0": (input, _, work) => btoa(toBytes(textOf(input, work))),
    "@base64d/0": (input, _, work) => fromBytes(Buffer.from(textOf(input, work), "base64").toString("latin1")),
  } satisfies Record<string, Native>),
]);
