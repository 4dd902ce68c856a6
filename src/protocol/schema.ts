// An app's tables, as its manifest declares them.
import * as z from "zod";
import { FieldSpec, Name, named, typeOfField } from "./field-types.ts";
import { isScalar, misfitOf, own } from "./field-values.ts";

export const METADATA_FIELDS = ["id", "createdAt", "updatedAt"];
export const BUILT_IN_INDEX = "by_creation";

const MAX_SEARCHES = 4;

const IndexSpec = z.object({
  name: Name,
  fields: z.array(z.string()).min(1, "An index needs a field"),
  kind: z.enum(["unique", "search"]).optional(),
  /** Of a unique one: what a write that it refuses is told. */
  message: z.string().min(1).max(500).optional(),
});
export type IndexSpec = z.infer<typeof IndexSpec>;

export const TableSpec = z.object({
  kind: z.literal("table", "Use table({ ... })"),
  fields: named(FieldSpec),
  indexes: z.array(IndexSpec).default([]),
});
export type TableSpec = z.infer<typeof TableSpec>;

/** In the form of Lakebed's artifact. */
export type SchemaSpec = Record<string, TableSpec>;

export interface Flaw {
  path: PropertyKey[];
  message: string;
}

const NESTED_USER =
  "userId() cannot stand inside a list or an object, where a guest's sign-in would not move it to the account. Give it a field of its own, or use a table with a row for each user";

function* fieldFlaws(path: string[], field: FieldSpec, tables: string[]): Generator<Flaw> {
  const message = typeOfField(field).flaw?.(field, tables);
  if (message) return yield { path, message };
  const misfit = field.defaultValue !== undefined && misfitOf(field, field.defaultValue);
  if (misfit) yield { path, message: `The default${misfit}` };
  const inside = Object.entries(field.fields ?? {}).map(([name, inner]) => ({ at: [...path, name], inner }));
  for (const { at, inner } of field.item ? [{ at: path, inner: field.item }] : inside) {
    if (typeOfField(inner).refersTo === "user") yield { path: at, message: NESTED_USER };
    yield* fieldFlaws(at, inner, tables);
  }
}

const holdsText = ({ kind, item, fields = {} }: FieldSpec): boolean =>
  kind === "string" || kind === "oneOf" || [item ?? [], Object.values(fields)].flat().some(holdsText);

function indexedFlaw(fields: TableSpec["fields"], { kind }: IndexSpec, name: string): string | undefined {
  const field = own(fields, name);
  if (kind === "search") {
    if (field && holdsText(field)) return undefined;
    return `The search lists "${name}", which is not a field with text. To keep to one owner or state, leave it out here, and use search(name, words, { ${name} })`;
  }
  if (!field) return METADATA_FIELDS.includes(name) ? undefined : `The index lists "${name}", which is not a field`;
  if (isScalar(field)) return undefined;
  return `The index lists "${name}", but no index can hold a list or an object. Keep what you look rows up by in a field or a table of its own`;
}

export function* schemaFlaws(schema: SchemaSpec): Generator<Flaw> {
  for (const [table, { fields, indexes }] of Object.entries(schema)) {
    for (const [name, field] of Object.entries(fields)) {
      const path = ["schema", table, name];
      if (METADATA_FIELDS.includes(name)) yield { path, message: "Every row has this field, so it cannot be declared" };
      yield* fieldFlaws(path, field, Object.keys(schema));
    }
    const names = [BUILT_IN_INDEX];
    for (const index of indexes) {
      const path = ["schema", table, index.name];
      if (names.includes(index.name)) yield { path, message: "The table already has an index of this name" };
      names.push(index.name);
      const message = index.fields.map((name) => indexedFlaw(fields, index, name)).find(Boolean);
      if (message) yield { path, message };
    }
    if (indexes.filter(({ kind }) => kind === "search").length > MAX_SEARCHES)
      yield { path: ["schema", table], message: `A table has at most ${MAX_SEARCHES} searches` };
  }
}

/** What a `lakebed/*` app may not declare. */
export function* newInSchema(schema: SchemaSpec): Generator<Flaw> {
  const only = (call: string) => `${call} is for apps that import from capsule/server, and Lakebed does not have it`;
  for (const [table, { fields, indexes }] of Object.entries(schema)) {
    for (const [name, field] of Object.entries(fields))
      if (typeOfField(field).isNew) yield { path: ["schema", table, name], message: only(`${field.kind}()`) };
    for (const { name, kind } of indexes)
      if (kind) yield { path: ["schema", table, name], message: only(`.${kind}()`) };
  }
}
