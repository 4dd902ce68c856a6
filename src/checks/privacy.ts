import { type Identity, testUser } from "../protocol/app.ts";
import type { Row } from "../protocol/database.ts";
import { isApiError } from "../protocol/errors.ts";
import { type FieldValue, type SampleSource, typeOfField, userFieldsOf } from "../protocol/field-types.ts";
import type { Capsule } from "../runtime/capsule.ts";
import { GuestError, isBug } from "../sandbox/errors.ts";

const AUTHOR = testUser("Privacy author");
const STRANGERS = { "another user": testUser("Privacy stranger"), "a caller with no session": null };
/** In their id, name or email. */
const NAMES_STRANGER = /privacy.stranger/i;
const MAX_CALLS = 400;
const MAX_SCANS = 5;

/** What one query gives away of one table. */
export interface Exposure {
  query: string;
  table: string;
  /** The table has a `userId()` field, so its rows are someone's. */
  owned: boolean;
  fields: string[];
  /** Who could read them. */
  readers: string[];
}

export interface PrivacyFindings {
  exposures: Exposure[];
  /** False when some query could not be tried to its end. */
  complete: boolean;
}

interface Sample {
  table: string;
  row: Row;
  /** The fields whose values occur nowhere else, so that they are known wherever they turn up. */
  marked: string[];
}

/** Queries often select on a flag or a default, so each table gets rows with flags off, flags on, and defaults. */
async function insertSamples(capsule: Capsule): Promise<Sample[]> {
  const samples: Sample[] = [];
  let marks = 0;
  for (const variant of [false, true, "defaults"] as const) {
    const source: SampleSource = {
      unique: () => ++marks,
      flag: variant === true,
      userId: AUTHOR.userId,
      rowIdIn: (table) => samples.findLast((other) => other.table === table)?.row.id ?? "none",
    };
    for (const [table, { fields }] of Object.entries(capsule.manifest.schema)) {
      const values: Record<string, FieldValue> = {};
      const marked: string[] = [];
      for (const [name, field] of Object.entries(fields)) {
        if (variant === "defaults" && field.defaultValue !== undefined) continue;
        const before = marks;
        values[name] = typeOfField(field).sample(source, field);
        if (marks > before) marked.push(name);
      }
      const row = (await capsule.direct({ op: "insert", table, values })) as Row;
      samples.push({ table, row, marked });
    }
  }
  return samples;
}

/** A query may ask for a value, such as `status` "open". This gives the author's rows that value, in a copy of one. */
async function insertQueriedValues(capsule: Capsule, samples: Sample[]): Promise<void> {
  const stranger = STRANGERS["another user"];
  const { schema, queries } = capsule.manifest;
  for (const [query] of Object.entries(queries).filter(([, { parameters }]) => parameters === 0)) {
    const observed = await capsule.observe(query, [], stranger);
    if ("error" in observed && observed.error instanceof GuestError && observed.error.fault !== "threw") return;
    for (const { table, range } of observed.reads.scans.slice(0, MAX_SCANS)) {
      const queried = Object.fromEntries(
        range.filter(({ op }) => op === "eq").map(({ field, value }) => [field, value]),
      );
      const names = Object.keys(queried);
      const isConstant = (name: string) => {
        const field = schema[table]?.fields[name];
        return field && !typeOfField(field).refersTo && !NAMES_STRANGER.test(String(queried[name]));
      };
      const model = samples.find((candidate) => candidate.table === table);
      if (!model || names.length === 0 || !names.every(isConstant)) continue;
      const { id: _id, createdAt: _created, updatedAt: _updated, ...values } = model.row;
      const row = await capsule
        .direct({ op: "insert", table, values: { ...values, ...queried } })
        .catch(() => undefined);
      if (row) samples.push({ table, row: row as Row, marked: model.marked.filter((name) => !names.includes(name)) });
    }
  }
}

function* objectsIn(value: unknown): Generator<object> {
  if (typeof value !== "object" || value === null) return;
  yield value;
  for (const member of Object.values(value)) yield* objectsIn(member);
}

/** The fields of a sample row that a result shows, whether in the row itself or under other names. */
function shownFields({ row, marked }: Sample, text: string, objects: object[]): string[] {
  const { id, createdAt: _created, updatedAt: _updated, ...values } = row;
  const copies = objects.filter((object) => Reflect.get(object, "id") === id);
  return Object.entries(values).flatMap(([name, value]) => {
    const mark = marked.includes(name) ? new RegExp(`\\b${String(value).replace(/\W/g, "")}\\b`) : undefined;
    return mark?.test(text) || copies.some((copy) => Reflect.get(copy, name) === value) ? name : [];
  });
}

/** What a stranger might pass: the author's id, a row's id, or a request for a page. */
function guesses(parameters: number, samples: Sample[]): unknown[][] {
  if (parameters === 0) return [[]];
  const ids = [AUTHOR.userId, ...new Map(samples.map(({ table, row }) => [table, row.id])).values()];
  const pagination = { cursor: null, numItems: 20 };
  const named = { pagination, userId: AUTHOR.userId, ownerId: AUTHOR.userId };
  return [[], [""], [named], ...ids.flatMap((id) => [Array(parameters).fill(id), [{ pagination, id }]])];
}

/** Writes rows as one user into an empty scratch capsule, then sees what its queries give to strangers. */
export async function findExposures(capsule: Capsule): Promise<PrivacyFindings> {
  const samples = await insertSamples(capsule);
  await insertQueriedValues(capsule, samples);
  const { schema, queries } = capsule.manifest;
  const found = new Map<string, Exposure>();
  const calls = Object.entries(queries)
    .flatMap(([query, { parameters }]) => guesses(parameters, samples).map((args) => ({ query, args })))
    .sort((a, b) => Math.sign(a.args.length) - Math.sign(b.args.length))
    .flatMap((call) => Object.entries<Identity | null>(STRANGERS).map(([reader, who]) => ({ ...call, reader, who })));

  for (const { query, args, reader, who } of samples.length > 0 ? calls.slice(0, MAX_CALLS) : []) {
    let result: unknown;
    try {
      result = await capsule.query(query, args, who);
    } catch (error) {
      if (isBug(error)) throw error;
      const refused = isApiError(error)
        ? error.code !== "busy"
        : error instanceof GuestError && error.fault === "threw";
      // Each further overrun would take its whole budget too.
      if (!refused) return { exposures: [...found.values()], complete: false };
    }
    const [text, objects] = [JSON.stringify(result ?? null), [...objectsIn(result)]];
    for (const candidate of samples) {
      const { table } = candidate;
      const fields = shownFields(candidate, text, objects);
      if (fields.length === 0) continue;
      const earlier = found.get(`${query} ${table}`);
      found.set(`${query} ${table}`, {
        query,
        table,
        owned: userFieldsOf(schema[table]?.fields ?? {}).length > 0,
        fields: [...new Set([...(earlier?.fields ?? []), ...fields])],
        readers: [...new Set([...(earlier?.readers ?? []), reader])],
      });
    }
  }
  return { exposures: [...found.values()], complete: samples.length === 0 || calls.length <= MAX_CALLS };
}
