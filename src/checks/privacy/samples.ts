// The rows that the check writes, with values that are known wherever they turn up.
import { clock } from "../../lib/clock.ts";
import { testUser } from "../../protocol/app.ts";
import type { Row } from "../../protocol/database.ts";
import { type FieldSpec, type FieldValue, type SampleSource, typeOfField } from "../../protocol/field-types.ts";
import type { Capsule } from "../../runtime/capsule.ts";
import { appFaultOf } from "../../runtime/faults.ts";
import { type Meaning, meaningOf, wordsOf } from "./personal.ts";

export const AUTHOR = testUser("Privacy author");
export const STRANGER = testUser("Privacy stranger");

const DAY_MS = 86_400_000;
const MAX_COPIES_PER_TABLE = 8;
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
  /** By field, the mark that its value holds. */
  marks: Map<string, string>;
  /** The app's own handler wrote it for the author. A planted row may be in a state that the app never makes. */
  isGenuine?: boolean;
}

export function sampleOf(table: string, row: Row, isOwn: (mark: string) => boolean = () => true): Sample {
  const { id: _id, ...values } = row;
  const marks = Object.entries(values).flatMap(([field, value]) =>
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
      for (const table of this.parentsFirst()) await this.#insert(table, this.#valuesFor(table, variant));
  }

  /** Adds a row with values that a handler looks for, such as `status` "open". */
  async plantWith(table: string, values: Record<string, unknown>): Promise<void> {
    const earlier = this.#copies.filter((copy) => copy.table === table);
    const json = JSON.stringify(values);
    if (earlier.length >= MAX_COPIES_PER_TABLE || earlier.some((copy) => copy.values === json)) return;
    this.#copies.push({ table, values: json });
    await this.#insert(table, { ...this.#valuesFor(table, false), ...values });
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

  #valuesFor(table: string, variant: boolean | "defaults"): Record<string, FieldValue> {
    const position = [false, true, "defaults"].indexOf(variant);
    const source: Omit<SampleSource, "inner"> = {
      unique: this.unique,
      flag: variant === true,
      userId: AUTHOR.userId,
      rowIdIn: (parent) => this.all.filter((other) => other.table === parent)[position]?.row.id ?? "none",
    };
    const fields = Object.entries(this.#capsule.manifest.schema[table]?.fields ?? {}).filter(
      ([, { defaultValue, optional }]) => variant !== "defaults" || (defaultValue === undefined && !optional),
    );
    return Object.fromEntries(fields.map(([name, field]) => [name, valueFor(name, field, source, position + 7)]));
  }

  async #insert(table: string, values: object): Promise<void> {
    try {
      this.all.push(sampleOf(table, (await this.#capsule.direct({ op: "insert", table, values })) as Row));
    } catch (error) {
      this.refusals.set(table, appFaultOf(error).message);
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
