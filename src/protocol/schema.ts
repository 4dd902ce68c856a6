// An app's tables, as its manifest declares them.
import * as z from "zod";
import { FieldSpec, Name, named, typeOfField } from "./field-types.ts";
import { isScalar, misfitOf, own } from "./field-values.ts";

export const METADATA_FIELDS = ["id", "createdAt", "updatedAt"];
export const BUILT_IN_INDEX = "by_creation";

export const TableSpec = z.object({
  kind: z.literal("table", "Use table({ ... })"),
  fields: named(FieldSpec),
  indexes: z.array(z.object({ name: Name, fields: z.array(z.string()).min(1, "An index needs a field") })).default([]),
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

function indexedFlaw(fields: TableSpec["fields"], name: string): string | undefined {
  const field = own(fields, name);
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
      const message = index.fields.map((name) => indexedFlaw(fields, name)).find(Boolean);
      if (message) yield { path, message };
    }
  }
}
