// The arguments to try a handler with.
import { typeOfField } from "../../protocol/field-types.ts";
import type { SchemaSpec } from "../../protocol/manifest.ts";
import type { Handler } from "./outline.ts";
import { isCommonKnowledge, meaningOf, wordsOf } from "./personal.ts";
import { AUTHOR, comingTimes, markedText, type Samples } from "./samples.ts";
import type { Shape } from "./shapes.ts";

const MAX_LITERALS = 12;
const MAX_PADDED = 5000;
const LONG_AGO = "2000-01-01";
const PAGE = { cursor: null, numItems: 20 };

/** One value among a call's arguments. */
interface Blank {
  /** The likeliest first. */
  values: unknown[];
  /** How many of the first values choose what the call acts on. The rest only serve to get it accepted. */
  choosing: number;
}

export interface Guesses {
  blanks: Blank[];
  /** The arguments, given the index of a value for each blank. An endpoint's are its URL's query and its body. */
  argumentsFor(picks: number[]): unknown[];
}

const blankOf = (choosing: unknown[], others: unknown[] = []): Blank => ({
  values: [...new Set([...choosing, ...others])],
  choosing: new Set(choosing).size,
});

function valueInFormat(format: string | undefined, unique: number): string | undefined {
  const iso = new Date(comingTimes("", 14).number).toISOString();
  return {
    email: markedText("email", unique),
    url: `https://example.test/${markedText("other", unique)}`,
    date: iso.slice(0, 10),
    datetime: iso,
    time: iso.slice(11, 16),
    uuid: `00000000-0000-4000-8000-${String(unique).padStart(12, "0")}`,
  }[format ?? ""];
}

/** Puts first what a schema accepts, since one refused member hides what a handler would do with the others. */
function fitted(blank: Blank, { format, min = -Infinity, max = Infinity }: Shape, unique: number): Blank {
  const { values, choosing } = blank;
  const formatted = valueInFormat(format, unique);
  if (formatted) return blankOf([formatted, ...values.slice(0, choosing)], values);
  const sizeOf = (value: unknown) => (typeof value === "string" ? value.length : Number(value));
  const fits = (value: unknown) => !(sizeOf(value) < min || sizeOf(value) > max);
  const [first] = values;
  if (fits(first)) return blank;
  const size = Math.min(Math.max(sizeOf(first), min), max);
  const nearest =
    typeof first === "string"
      ? first.padEnd(Math.min(size, MAX_PADDED), " and more").slice(0, size).replace(/ $/, ".")
      : size;
  return blankOf([nearest, ...values.slice(0, choosing).filter(fits)], values.filter(fits));
}

const shareAWord = (a: string, b: string) => {
  const stems = (name: string) =>
    wordsOf(name)
      .split(" ")
      .map((word) => word.replace(/(?:ie|e)?s$|[ye]$/, ""));
  return stems(a).some((stem) => stem !== "id" && stems(b).includes(stem));
};

/** A stranger may know a row's id, its author's id, and what rows are looked up by, but no token or code. The author knows those too. */
export function guessesFor(handler: Handler, schema: SchemaSpec, samples: Samples, isAuthor: boolean): Guesses {
  const isWriter = handler.kind === "mutation" || (handler.kind === "action" && handler.transacts);
  const fields = handler.tables.flatMap((table) =>
    Object.entries(schema[table]?.fields ?? {}).map(([name, spec]) => ({ table, name, spec })),
  );

  function idsFor(name: string): string[] {
    const referred = fields.flatMap(({ spec }) => spec.refTable ?? []);
    const reachable = [...new Set([...handler.tables, ...referred])];
    const declared = fields.flatMap((field) => (field.name === name && field.spec.refTable) || []);
    const named = declared.length > 0 ? declared : reachable.filter((table) => shareAWord(table, name));
    const tables = named.length > 0 ? named : reachable;
    const ids = tables.map((table) => samples.of(table).map(({ row }) => row.id));
    // One of each table first, since the calls may run out.
    return [...ids.flatMap((some) => some.slice(0, 1)), ...ids.flatMap((some) => some.slice(1, 6))];
  }

  /** The values that rows can be looked up by: first those of fields that are named like the parameter. */
  function keysFor(name: string, type: string): { like: unknown[]; unlike: unknown[] } {
    const keys = fields.filter(({ table, name: field, spec }) => {
      const isIndexed = schema[table]?.indexes.some((index) => index.kind !== "search" && index.fields.includes(field));
      const isSecret = meaningOf(field) === "secret" || /(?:code|key|ref|reference)$/i.test(field);
      const isKnown = isIndexed || (field === name && isCommonKnowledge(field));
      return spec.kind === type && isKnown && (isAuthor || !isSecret);
    });
    const valuesOf = (some: typeof keys, count: number) =>
      some.flatMap(({ table, name: field }) =>
        samples
          .of(table)
          .slice(0, count)
          .flatMap(({ row }) => row[field] ?? []),
      );
    const isLike = (field: string) =>
      shareAWord(field, name) || [field, name].every((one) => meaningOf(one) === "time");
    return {
      like: valuesOf(
        keys.filter((key) => isLike(key.name)),
        4,
      ),
      unlike: valuesOf(keys, 1),
    };
  }

  function textBlank(name: string): Blank {
    const meaning = meaningOf(
      name.replace(/^(?:typed|raw|given|entered)(?=[A-Z])|(?<=.)(?:Text|Input|Value|Raw)$/, ""),
    );
    const { like, unlike } = keysFor(name, "string");
    const fresh = markedText(meaning, samples.unique());
    const email = markedText("email", samples.unique());
    const compared = handler.compared.flatMap(([other, value]) => (other === name ? value : []));
    const literals = handler.literals.filter(
      (text) => !Object.hasOwn(schema, text) && !/^(?:by_|string$|number$|desc$|@$)/.test(text),
    );
    const accepted = [...compared, ...literals.slice(-MAX_LITERALS)];
    if (meaning === "user") return blankOf([AUTHOR.userId, ...idsFor(name)]);
    if (/\bids?$/.test(wordsOf(name))) return blankOf([...idsFor(name), ...like, AUTHOR.userId], accepted);
    if (meaning === "time") {
      const { texts } = comingTimes(name, 14);
      // A mutation wants a time that is free, and a query one that is taken.
      const free = texts.slice(0, 1);
      const choosing = isWriter ? [...free, ...like] : [...like, ...free, LONG_AGO];
      return blankOf(choosing, [
        ...literals.filter((text) => /^\d/.test(text)).slice(0, 3),
        ...texts,
        ...accepted,
        email,
      ]);
    }
    if (meaning === "email") return blankOf([email, ...like, ...compared]);
    if (meaning === "phone") return blankOf([fresh, ...like], [`+1${fresh}`]);
    if (/url|link|website/i.test(name)) return blankOf([`https://example.test/${fresh}`], [""]);
    if (meaning === "secret") return blankOf([fresh, "", ...like]);
    if (meaning !== "other" && meaning !== "state")
      return blankOf([fresh, ...like], [`${fresh} and some more words`.repeat(2), "Ann", "12345", email]);
    // A search finds every made-up text by its first letters, or by none.
    const sought = handler.kind === "mutation" ? [] : ["", "planted"];
    const isField = fields.some((field) => field.name === name);
    const known = isField ? like : [...like, ...unlike, ...idsFor(name).slice(0, 4), AUTHOR.userId];
    return blankOf([fresh, ...sought, ...compared, ...known], [...accepted, email, "Ann", `${fresh} and more`, ""]);
  }

  function numberBlank(name: string): Blank {
    const { like, unlike } = keysFor(name, "number");
    const { number } = comingTimes(name, 14);
    if (meaningOf(name) === "time") return blankOf([number, 0, ...like], [number + 3_600_000, 30, 10]);
    if (/\b(?:page(?: number| index)?|offset|skip)$/.test(wordsOf(name))) return blankOf([1, 0, ...like]);
    return blankOf([2, ...(like.length > 0 ? like : unlike)], [1, 0, 30, 1000]);
  }

  function leafOf(shape: Shape): Blank {
    const { name } = shape;
    if (shape.type === "choice") return blankOf(shape.values.slice(0, MAX_LITERALS));
    if (name === "pagination") return blankOf([PAGE]);
    if (name === "cursor") return blankOf([null]);
    const field = fields.find((one) => one.name === name);
    const type = shape.type === "unknown" && field ? typeOfField(field.spec).valueType : shape.type;
    if (type === "boolean") return blankOf([true, false]);
    if (type === "number") return numberBlank(name);
    if (field?.spec.choices) return blankOf(field.spec.choices.slice(0, MAX_LITERALS), textBlank(name).values);
    if (field && (type === "list" || type === "object")) return blankOf([samples.valueOf(name, field.spec)]);
    const text = textBlank(name);
    // Whatever its parameter is called, a search finds every made-up text by its first letters.
    const { values, choosing } = handler.searches
      ? blankOf([...text.values.slice(0, text.choosing), "planted"], text.values)
      : text;
    if (type !== "unknown") return { values, choosing };
    const texts = fields.filter(({ spec }) => spec.kind === "string");
    const row = Object.fromEntries(texts.map((one) => [one.name, markedText(meaningOf(one.name), samples.unique())]));
    return {
      values: [...values, 2, true, { ...row, pagination: PAGE, ownerId: AUTHOR.userId, userId: AUTHOR.userId }],
      choosing,
    };
  }

  const blanks: Blank[] = [];
  function builderOf(shape: Shape): (picks: number[]) => unknown {
    if (shape.type === "list") {
      const item = builderOf(shape.item);
      return (picks) => [item(picks)];
    }
    if (shape.type === "object") {
      const members = shape.members.map((member) => [member.name, builderOf(member)] as const);
      return (picks) => Object.fromEntries(members.map(([name, build]) => [name, build(picks)]));
    }
    const { values, choosing } = fitted(leafOf(shape), shape, samples.unique());
    // Leaving out a filter often gives every row.
    const blank = shape.isOptional ? blankOf([...values.slice(0, choosing), undefined], values) : { values, choosing };
    const index = blanks.push(blank) - 1;
    return (picks) => blank.values[picks[index] ?? 0];
  }

  const members = handler.searchNames.map((name): Shape => ({ name, type: "string", isOptional: true }));
  const search: Shape[] = handler.kind === "endpoint" ? [{ name: "query", type: "object", members }] : [];
  const builders = [...search, ...handler.parameters].map(builderOf);
  return {
    blanks,
    argumentsFor(picks) {
      const values = builders.map((build) => build(picks));
      return values.slice(0, values.findLastIndex((value) => value !== undefined) + 1);
    },
  };
}
