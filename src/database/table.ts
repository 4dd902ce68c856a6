import type { Row } from "../protocol/database.ts";
import { ApiError } from "../protocol/errors.ts";
import { type FieldSpec, type FieldValue, userFieldsOf } from "../protocol/field-types.ts";
import { fits, isRequired, isSameValue, isScalar, misfitOf, own, readAs } from "../protocol/field-values.ts";
import type { Bound } from "../protocol/handler-calls.ts";
import { BUILT_IN_INDEX, type IndexSpec, METADATA_FIELDS, type TableSpec } from "../protocol/schema.ts";
import { encodeKey, justAfter, type KeyRange } from "./keys.ts";
import { WORDS_FORMAT } from "./search/words.ts";

export const MAX_VALUE_BYTES = 65_536;

/** No declared index can have this name. */
export const USER_INDEX = "by user";

export type StoredFields = Record<string, FieldValue | null>;

/** A row as it is stored. It keeps fields that the schema has dropped, and `null` for one that was cleared. */
export type StoredRow = Pick<Row, "id" | "createdAt" | "updatedAt"> & StoredFields;

/** What `id`, `createdAt` and `updatedAt` are in an index's bounds. */
const METADATA: FieldSpec = { kind: "string" };

export interface Index {
  name: string;
  /** The declared fields, and unless it is a search, then `createdAt` and `id`. */
  fields: string[];
  declared: string[];
  kind?: IndexSpec["kind"];
  message?: string;
  /** Changes whenever any row's key would. */
  signature: string;
}

export const keyOf = (index: Pick<Index, "fields">, row: Row): Buffer =>
  encodeKey(index.fields.map((name) => own(row, name)));

type Signature = [
  table: string,
  index: string,
  fields: [name: string, spec: FieldSpec | null][],
  kind?: IndexSpec["kind"],
  format?: number,
];

/** An index as its signature alone tells it, so that writers can keep one that their schema lacks. */
export function readSignature(signature: string) {
  const [table, name, fields, kind]: Signature = JSON.parse(signature);
  const valuesOf = (stored: StoredRow) => fields.map(([field, spec]) => readAs(spec ?? METADATA, own(stored, field)));
  const keyOf = (stored: StoredRow) => encodeKey([...valuesOf(stored), stored.createdAt, stored.id]);
  return { table, name, kind, valuesOf, keyOf };
}

/** One table's rules: what a row may hold, how it reads, and where it sorts. */
export class Table {
  readonly name: string;
  readonly fields: Record<string, FieldSpec>;
  /** Those that `withIndex` can read. */
  readonly indexes: Index[];
  readonly uniques: Index[];
  readonly searches: Index[];
  /** For each `userId()` field, an index that starts with it: a declared one, or else one that apps do not see. */
  readonly userIndexes: Map<string, Index>;
  readonly #fieldList: [string, FieldSpec][];

  constructor(name: string, { fields, indexes }: TableSpec) {
    this.name = name;
    this.fields = fields;
    this.#fieldList = Object.entries(fields);
    function indexOf({ fields: declared, ...index }: IndexSpec): Index {
      const isSearch = index.kind === "search";
      const specs = declared.map((field) => [field, own(fields, field)]);
      const more = isSearch ? [index.kind, WORDS_FORMAT] : index.kind ? [index.kind] : [];
      const signature = JSON.stringify([name, index.name, specs, ...more]);
      return { ...index, declared, fields: isSearch ? declared : [...declared, "createdAt", "id"], signature };
    }
    const all = [{ name: BUILT_IN_INDEX, fields: [] }, ...indexes].map(indexOf);
    this.indexes = all.filter(({ kind }) => kind !== "search");
    this.uniques = all.filter(({ kind }) => kind === "unique");
    this.searches = all.filter(({ kind }) => kind === "search");
    this.userIndexes = new Map(
      userFieldsOf(fields).map((field) => [
        field,
        this.indexes.find((index) => index.fields[0] === field) ?? indexOf({ name: USER_INDEX, fields: [field] }),
      ]),
    );
  }

  index(name: string): Index {
    const index = this.indexes.find((candidate) => candidate.name === name);
    if (index) return index;
    if (this.searches.some((search) => search.name === name))
      throw new ApiError(
        "bad_request",
        `${this.name}.${name} is a search: use ctx.db.${this.name}.search(name, words)`,
      );
    throw new ApiError(
      "bad_request",
      `${this.name} has no index "${name}". It has ${this.indexes.map((known) => known.name).join(", ")}. Declare another with .index(name, [fields])`,
    );
  }

  field(name: string): FieldSpec | undefined {
    return own(this.fields, name);
  }

  search(name: string): Index {
    const index = this.searches.find((candidate) => candidate.name === name);
    if (index) return index;
    const known = this.searches.map((search) => search.name).join(", ") || "none";
    throw new ApiError(
      "bad_request",
      `${this.name} has no search "${name}". It has ${known}. Declare one with .search(name, [fields])`,
    );
  }

  /** A field that rows can be grouped or selected by. */
  scalar(name: string): FieldSpec {
    const field = METADATA_FIELDS.includes(name) ? METADATA : this.field(name);
    if (!field) throw this.#noField(name);
    if (isScalar(field)) return field;
    throw new ApiError(
      "bad_request",
      `${this.name}.${name} holds a list or an object, so only filter() can look in it`,
    );
  }

  /** What a search fixes a field to. `null` stands for an absent value. */
  checkEqual(name: string, value: unknown): FieldValue | null {
    this.scalar(name);
    return value === null ? null : this.#checkValue(name, value);
  }

  /** A row always reads as the schema says. */
  present(stored: StoredRow): Row {
    const row: Row = { id: stored.id, createdAt: stored.createdAt, updatedAt: stored.updatedAt };
    for (const [name, field] of this.#fieldList) {
      const shown = readAs(field, own(stored, name));
      if (shown !== undefined) row[name] = shown;
    }
    return row;
  }

  checkPatch(values: Record<string, unknown>): StoredFields {
    const checked = Object.entries(values).map(([name, value]): [string, FieldValue | null] => {
      if (METADATA_FIELDS.includes(name))
        throw new ApiError("bad_request", `${this.name}.${name} is set by the database, and cannot be written`);
      const field = own(this.fields, name);
      if (!field) throw this.#noField(name);
      return [name, value === null && field.optional ? null : this.#checkValue(name, value)];
    });
    return Object.fromEntries(checked);
  }

  checkInsert(values: Record<string, unknown>): StoredFields {
    const given = Object.entries(values).filter(([name, value]) => value !== null || !own(this.fields, name));
    const row = this.checkPatch(Object.fromEntries(given));
    for (const [name, field] of this.#fieldList) {
      if (Object.hasOwn(row, name)) continue;
      if (field.defaultValue !== undefined) row[name] = readAs(field, undefined) ?? null;
      else if (!field.optional) throw new ApiError("bad_request", `${this.name}.${name} is required`);
    }
    return row;
  }

  /**
   * As an insert. `hidden` has what the exporting app stored and did not see, such as the `null` of a cleared field.
   * It is stored again, unless `values` says something else of that field.
   */
  checkImport(values: Record<string, unknown>, hidden: StoredFields): StoredFields {
    const isSeen = ([name, value]: [string, unknown]) => {
      const field = this.field(name);
      return field && fits(field, value);
    };
    const row = this.checkInsert({ ...Object.fromEntries(Object.entries(hidden).filter(isSeen)), ...values });
    for (const [name, value] of Object.entries(hidden)) {
      const field = this.field(name);
      const isCleared = value === null && field?.optional && !Object.hasOwn(values, name);
      if (!field || isCleared || isSameValue(readAs(field, value), readAs(field, own(row, name)))) row[name] = value;
    }
    return row;
  }

  /** The fields for which a row of another schema would be refused as an insert. */
  misfitsOf(row: Row): string[] {
    const unknown = Object.keys(row).filter((name) => !METADATA_FIELDS.includes(name) && !this.field(name));
    const wrong = this.#fieldList.filter(([name, field]) => {
      const value = own(row, name);
      return value === undefined ? isRequired(field) : !fits(field, value);
    });
    return [...unknown, ...wrong.map(([name]) => name)];
  }

  rangeOf(index: Index, bounds: readonly Bound[]): KeyRange {
    const prefix: (FieldValue | undefined)[] = [];
    const ends: Partial<KeyRange> = {};
    for (const { op, field, value } of bounds) {
      const end = op.startsWith("g") ? "from" : "to";
      if (field !== index.fields[prefix.length] || (op === "eq" ? (ends.from ?? ends.to) : ends[end])) {
        const order = `${this.name}.${index.name} covers ${index.fields.slice(0, -1).join(", ")}`;
        throw new ApiError(
          "bad_request",
          `${op}("${field}") is out of order: ${order}. Use eq on leading fields, then bound the next one`,
        );
      }
      const checked = value === undefined || value === null ? undefined : this.#checkValue(field, value);
      const key = encodeKey([...prefix, checked]);
      if (op === "eq") prefix.push(checked);
      else ends[end] = op === "gt" || op === "lte" ? justAfter(key) : key;
    }
    return { from: ends.from ?? encodeKey(prefix), to: ends.to ?? justAfter(encodeKey(prefix)) };
  }

  #noField(name: string): ApiError {
    const known = Object.keys(this.fields).join(", ") || "none";
    // As Prisma and Mongo would have it, or the first of a list of rows.
    const isWrapped = /^(?:data|where|0|\$\w+)$/.test(name);
    const usage = isWrapped
      ? ". Pass one row's fields directly, as in insert({ field: value }) or update(id, { field: value })"
      : "";
    return new ApiError("bad_request", `${this.name} has no field "${name}". It has ${known}${usage}`);
  }

  #checkValue(name: string, value: unknown): FieldValue {
    const field = own(this.fields, name) ?? METADATA;
    const misfit = misfitOf(field, value);
    if (misfit) throw new ApiError("bad_request", `${this.name}.${name}${misfit}`);
    // An object is stored with its defaults, as a row is.
    const read = readAs(field, value) as FieldValue;
    if (Buffer.byteLength(typeof read === "string" ? read : JSON.stringify(read)) > MAX_VALUE_BYTES) {
      throw new ApiError(
        "bad_request",
        `${this.name}.${name} is too long: one value holds at most ${MAX_VALUE_BYTES} bytes. Keep a picture or a file in storage with its key in the row, and split a long list into rows`,
      );
    }
    return read;
  }
}
