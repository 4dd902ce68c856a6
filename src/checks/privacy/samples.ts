// The rows that the check writes, with values that are known wherever they turn up.

import { clock } from "../../lib/clock.ts";
import { DAY_MS } from "../../lib/durations.ts";
import { testUser } from "../../protocol/app.ts";
import type { Row } from "../../protocol/database.ts";
import { type FieldSpec, type FieldValue, type SampleSource, typeOfField } from "../../protocol/field-types.ts";
import type { Capsule } from "../../runtime/capsule.ts";
import { appFaultOf } from "../../runtime/faults.ts";
import { type Meaning, meaningOf, wordsOf } from "./personal.ts";

export const AUTHOR = testUser("Privacy author");
export const STRANGER = testUser("Privacy stranger");

/** Shows that a handler which asks for a role works for someone. */
export const withRoles = (roles: string[]) => testUser("Privacy staff", roles);

const MAX_COPIES_PER_TABLE = 8;
const UNIQUE_TRIES = 6;
const MARK = /planted\d+value(?:@example\.test)?|\b(?:202555|731)\d{4}\b/gi;

/** The made-up values in some data. Part of an email address, as in `a***@example.test`, is not that address. */
export const marksIn = (data: unknown): string[] =>
  JSON.stringify(data ?? null)
    .toLowerCase()
    .match(MARK) ?? [];

export const markedText = (meaning: Meaning, unique: number): string =>
  meaning === "phone"
    ? `202555${String(unique).padStart(4, "0")}`
    : `planted${unique}value${meaning === "email" ? "@example.test" : ""}`;

/** The ways to write a time that is still to come, the likeliest for this name first. Past rows are often hidden or pruned. */
export function comingTimes(name: string, days: number): { number: number; texts: string[] } {
  const number = (Math.floor(clock.now() / DAY_MS) + days) * DAY_MS + 10 * 3_600_000;
  const iso = new Date(number).toISOString();
  const words = wordsOf(name);
  const likeliest = /(?:time|slot|hour)$/.test(words)
    ? "10:00"
    : /month$/.test(words)
      ? iso.slice(0, 7)
      : iso.slice(0, 10);
  return { number, texts: [...new Set([likeliest, iso.slice(0, 10), iso, iso.slice(0, 16), "10:00"])] };
}

export interface Sample {
  table: string;
  row: Row;
  /** By field, and by path such as `author.email` within one, the mark that its value holds. */
  marks: Map<string, string>;
  /** The app's own handler wrote it for the author. A planted row may be in a state that the app never makes. */
  isGenuine?: boolean;
}

/** What the objects in a field hold, by path. The items of a list share one. A field with no object has none. */
export function membersOf(path: string, value: unknown): [path: string, value: unknown][] {
  if (Array.isArray(value)) return value.flatMap((item) => membersOf(path, item));
  return Object.entries(typeof value === "object" && value !== null ? value : {}).flatMap(([name, inner]) => {
    const deeper = membersOf(`${path}.${name}`, inner);
    return deeper.length > 0 ? deeper : [[`${path}.${name}`, inner]];
  });
}

export function sampleOf(table: string, row: Row, isOwn: (mark: string) => boolean = () => true): Sample {
  const { id: _id, ...values } = row;
  const inside = Object.entries(values).flatMap(([field, value]) => membersOf(field, value));
  const marks = [...Object.entries(values), ...inside].flatMap(([field, value]) =>
    marksIn(value)
      .filter(isOwn)
      .slice(0, 1)
      .map((mark) => [field, mark] as const),
  );
  return { table, row, marks: new Map(marks) };
}

export class Samples {
  readonly all: Sample[] = [];
  /** By table, why it took no row. */
  readonly refusals = new Map<string, string>();
  readonly #capsule: Capsule;
  readonly #copies: { table: string; values: string }[] = [];
  #count = 0;

  constructor(capsule: Capsule) {
    this.#capsule = capsule;
  }

  unique = (): number => ++this.#count;

  /** Those that the app wrote come first. */
  of(table: string): Sample[] {
    const rows = this.all.filter((sample) => sample.table === table);
    return rows.sort((a, b) => Number(b.isGenuine ?? false) - Number(a.isGenuine ?? false));
  }

  /** Queries often select on a flag or a default, so each table gets rows with flags off, flags on, and defaults. */
  async plant(): Promise<void> {
    for (const variant of [false, true, "defaults"] as const)
      for (const table of this.parentsFirst()) await this.#insert(table, variant);
    // Where the author may have one row under each parent, and has it, they need a free parent to be let in at all.
    const parents = Object.values(this.#capsule.manifest.schema).flatMap(({ fields, indexes }) =>
      indexes
        .flatMap((index) => (index.kind === "unique" ? index.fields : []))
        .flatMap((name) => fields[name]?.refTable ?? []),
    );
    for (const table of new Set(parents)) await this.#insert(table, false);
  }

  /** Adds a row with values that a handler looks for, such as `status` "open". */
  async plantWith(table: string, values: Record<string, unknown>): Promise<void> {
    const earlier = this.#copies.filter((copy) => copy.table === table);
    const json = JSON.stringify(values);
    if (earlier.length >= MAX_COPIES_PER_TABLE || earlier.some((copy) => copy.values === json)) return;
    this.#copies.push({ table, values: json });
    await this.#insert(table, false, values);
  }

  /** A new value for an argument that is named like this field. */
  valueOf(name: string, field: FieldSpec): FieldValue {
    return valueFor(name, field, this.#source(true, 0, 0), 14);
  }

  parentsFirst(): string[] {
    const { schema } = this.#capsule.manifest;
    const seen = new Set<string>();
    const withParents = (table: string | undefined): string[] => {
      if (table === undefined || seen.has(table)) return [];
      seen.add(table);
      return [...Object.values(schema[table]?.fields ?? {}).flatMap(({ refTable }) => withParents(refTable)), table];
    };
    return Object.keys(schema).flatMap(withParents);
  }

  /** Each `retry` is another user's, on another day and under another parent. */
  #source(flag: boolean, position: number, retry: number): Omit<SampleSource, "inner"> {
    return {
      unique: this.unique,
      flag,
      userId: retry === 0 ? AUTHOR.userId : testUser(`Privacy writer ${this.unique()}`).userId,
      rowIdIn: (parent) => {
        const rows = this.all.filter((other) => other.table === parent);
        return rows[retry === 0 ? position : (position + retry) % rows.length]?.row.id ?? "none";
      },
    };
  }

  #valuesFor(table: string, variant: boolean | "defaults", retry: number): Record<string, FieldValue> {
    const position = [false, true, "defaults"].indexOf(variant);
    const source = this.#source(variant === true, position, retry);
    const days = position + 7 + (retry === 0 ? 0 : 20 + this.all.length);
    const fields = Object.entries(this.#capsule.manifest.schema[table]?.fields ?? {}).filter(
      ([, { defaultValue, optional }]) => variant !== "defaults" || (defaultValue === undefined && !optional),
    );
    return Object.fromEntries(fields.map(([name, field]) => [name, valueFor(name, field, source, days)]));
  }

  /** A unique index may refuse the author's second row. */
  async #insert(table: string, variant: boolean | "defaults", fixed: object = {}): Promise<void> {
    const hasUnique = this.#capsule.manifest.schema[table]?.indexes.some(({ kind }) => kind === "unique");
    for (let retry = 0; retry < (hasUnique ? UNIQUE_TRIES : 1); retry++) {
      const values = { ...this.#valuesFor(table, variant, retry), ...fixed };
      try {
        this.all.push(sampleOf(table, (await this.#capsule.direct({ op: "insert", table, values })) as Row));
        return;
      } catch (error) {
        this.refusals.set(table, appFaultOf(error).message);
      }
    }
  }
}

function valueFor(name: string, field: FieldSpec, outer: Omit<SampleSource, "inner">, days: number): FieldValue {
  const source: SampleSource = { ...outer, inner: (inner, member = name) => valueFor(member, inner, outer, days) };
  const meaning = meaningOf(name);
  if (field.kind === "number" && meaning === "time") return comingTimes(name, days).number;
  if (field.kind !== "string") return typeOfField(field).sample(source, field);
  if (meaning === "user") return source.userId;
  if (meaning === "time") return comingTimes(name, days).texts[0] ?? "";
  if (meaning === "email" || meaning === "phone") return markedText(meaning, source.unique());
  return typeOfField(field).sample(source, field);
}
