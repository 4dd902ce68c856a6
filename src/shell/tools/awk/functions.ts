import { clock } from "../../../lib/clock.ts";
import { strftime } from "../dates/format.ts";
import { ToolError, Unsupported } from "../errors.ts";
import type { Match } from "../regex/regex.ts";
import { sorted } from "../sorting.ts";
import { lengthOf, offsetOf, TextBuilder } from "../strings.ts";
import type { Interpreter } from "./interpreter.ts";
import type { Expression } from "./parse.ts";
import { compareValues, fromInput, numberOf, sprintf, type Table, textOf, type Value } from "./values.ts";

type Builtin = (awk: Interpreter, args: Expression[]) => Promise<Value>;

const ofValues =
  (compute: (values: Value[], awk: Interpreter) => Value | Promise<Value>): Builtin =>
  async (awk, args) =>
    compute(await awk.values(args), awk);

const ofNumbers = (compute: (a: number, b: number) => number) =>
  ofValues(([a, b]) => compute(numberOf(a), numberOf(b)));

function tableOf(awk: Interpreter, node: Expression | undefined): Table {
  if (node?.kind !== "variable") throw new ToolError("an argument is not an array");
  return awk.memory.table(node.name);
}

async function fill<Item>(awk: Interpreter, table: Table, items: Item[], convert: (item: Item) => Value, first = 1) {
  awk.memory.remove(table);
  for (const [index, item] of items.entries()) {
    if (index % 64 === 63) await awk.work.pace(64 * 40);
    if (item !== undefined) awk.memory.put(table, `${index + first}`, convert(item));
  }
  return items.length;
}

/** Fills in `&`, and in gensub also `\1`. */
function replacer(template: string, hasGroups: boolean): (match: Match) => string {
  const parts = template.split(hasGroups ? /(\\.|&)/s : /(\\\\\\[\\&]|\\\\(?=&)|\\&|&)/);
  return ({ groups }) => {
    const result = new TextBuilder();
    for (const [index, part] of parts.entries()) {
      if (index % 2 === 0) result.add(part);
      else result.add(/^(&|\\\d)$/.test(part) ? (groups[Number(part.slice(1))] ?? "") : part.slice(part.length / 2));
    }
    return result.toString();
  };
}

const substitution =
  (last: number): Builtin =>
  async (awk, [pattern, template, target]) => {
    const [regex, replacement] = [await awk.regex(pattern), replacer(textOf(await awk.value(template)), false)];
    const place = await awk.place(target ?? { kind: "field", index: { kind: "constant", value: 0 } });
    const { text, count } = await awk.work.finish(regex.replace(textOf(place.get()), replacement, 1, last));
    if (count > 0) place.set(text);
    return count;
  };

const sorting =
  (itemsOf: (table: Table) => Iterable<Value>): Builtin =>
  async (awk, [source, target, order]) => {
    if (order) throw new Unsupported("an order for asort", "Use the command sort.");
    const items = [...itemsOf(tableOf(awk, source))];
    const byKind = (a: Value, b: Value) => Number(typeof a === "string") - Number(typeof b === "string");
    const ordered = await awk.work.finish(sorted(items, (a, b) => byKind(a, b) || compareValues(a, b), awk.work, 5));
    return fill(awk, tableOf(awk, target ?? source), ordered, (value) => value);
  };

export const BUILTINS = new Map<string, Builtin>(
  Object.entries({
    int: ofNumbers(Math.trunc),
    sqrt: ofNumbers(Math.sqrt),
    exp: ofNumbers(Math.exp),
    log: ofNumbers(Math.log),
    sin: ofNumbers(Math.sin),
    cos: ofNumbers(Math.cos),
    atan2: ofNumbers(Math.atan2),
    rand: ofValues((_, awk) => awk.random()),
    srand: ofValues(([seed], awk) => awk.seed(seed === undefined ? Math.floor(clock.now() / 1000) : numberOf(seed))),
    systime: ofValues(() => Math.floor(clock.now() / 1000)),
    strftime: ofValues(([format, time]) =>
      strftime(textOf(format ?? "%a %b %e %T %Z %Y"), time === undefined ? clock.now() : numberOf(time) * 1000),
    ),
    tolower: ofValues(([text]) => textOf(text).toLowerCase()),
    toupper: ofValues(([text]) => textOf(text).toUpperCase()),
    sprintf: ofValues(([format, ...values]) => sprintf(textOf(format), values)),
    system: ofValues(([command], awk) => awk.streams.system(textOf(command))),
    close: ofValues(([name], awk) => awk.streams.close(textOf(name))),
    fflush: ofValues(() => 0),
    index: ofValues(([whole, part]) => {
      const at = textOf(whole).indexOf(textOf(part));
      return at < 0 ? 0 : lengthOf(textOf(whole).slice(0, at)) + 1;
    }),
    substr: ofValues(([whole, from, ...rest]) => {
      const [text, start] = [textOf(whole), Math.max(0, Math.trunc(numberOf(from)) - 1)];
      const length = rest.length > 0 ? Math.max(0, Math.trunc(numberOf(rest[0]))) : Infinity;
      return text.slice(offsetOf(text, start), offsetOf(text, start + length));
    }),
    async length(awk, [node]) {
      const table = node?.kind === "variable" ? awk.memory.cell(node.name).table : undefined;
      return table?.size ?? lengthOf(textOf(node ? (await awk.values([node]))[0] : awk.memory.field(0)));
    },
    async split(awk, [whole, target, separator, extra]) {
      if (extra) throw new Unsupported("a fourth argument of split");
      const text = textOf(await awk.value(whole));
      const by = separator ? await awk.pattern(separator) : awk.memory.text("FS");
      const parts = await awk.work.finish(awk.memory.split(text, by, separator?.kind === "regex"));
      return fill(awk, tableOf(awk, target), parts, fromInput);
    },
    async match(awk, [whole, pattern, target]) {
      const text = textOf(await awk.value(whole));
      const found = await awk.work.finish((await awk.regex(pattern)).find(text));
      awk.memory.set("RSTART", found ? lengthOf(text.slice(0, found.start)) + 1 : 0);
      awk.memory.set("RLENGTH", found ? lengthOf(text.slice(found.start, found.end)) : -1);
      if (target) await fill(awk, tableOf(awk, target), found?.groups ?? [], (group) => fromInput(group ?? ""), 0);
      return awk.memory.get("RSTART");
    },
    sub: substitution(1),
    gsub: substitution(Infinity),
    async gensub(awk, [pattern, ...rest]) {
      const regex = await awk.regex(pattern);
      const [template, how, text] = await awk.values(rest);
      const nth = /^g/i.test(textOf(how)) ? undefined : Math.max(1, numberOf(how));
      const whole = textOf(rest[2] ? text : awk.memory.field(0));
      return (await awk.work.finish(regex.replace(whole, replacer(textOf(template), true), nth, nth))).text;
    },
    asort: sorting((table) => table.values()),
    asorti: sorting((table) => table.keys()),
  } satisfies Record<string, Builtin>),
);
