import { Database } from "../database/database.ts";
import { justAfter } from "../database/keys.ts";
import { rowsByTable } from "../database/spaces.ts";
import type { Store } from "../database/store.ts";
import { keyOf, type Table } from "../database/table.ts";
import type { FieldInfo, TableInfo, ValueInfo } from "../protocol/data.ts";
import type { Row, RowPage } from "../protocol/database.ts";
import { type FieldSpec, typeOfField } from "../protocol/field-types.ts";
import { BUILT_IN_INDEX } from "../protocol/manifest.ts";

export async function countRows(store: Store): Promise<{ name: string; rows: number }[]> {
  const counts = await rowsByTable(store.sql, store.space);
  return store.tables.map(({ name }) => ({ name, rows: counts.get(name) ?? 0 }));
}

const describeValue = (field: FieldSpec): ValueInfo => ({
  type: typeOfField(field).valueType,
  optional: field.optional ?? false,
  default: field.defaultValue,
  refersTo: typeOfField(field).refersTo,
  refTable: field.refTable,
  choices: field.choices,
  item: field.item && describeValue(field.item),
  fields: field.fields && describeFields(field.fields),
});

const describeFields = (fields: Record<string, FieldSpec>) =>
  Object.entries(fields).map(([name, field]) => ({ name, ...describeValue(field) }));

export const fieldsOf = (table: Table): FieldInfo[] => describeFields(table.fields);

export async function describeTables(store: Store): Promise<TableInfo[]> {
  return (await countRows(store)).map(({ name, rows }) => ({
    name,
    rows,
    fields: fieldsOf(store.table(name)),
  }));
}

/** How many rows of a table are newer than this one. */
export function countNewer(store: Store, name: string, row: Row): Promise<number> {
  const table = store.table(name);
  const index = table.index(BUILT_IN_INDEX);
  return store.countInBatches(index, { ...table.rangeOf(index, []), from: justAfter(keyOf(index, row)) });
}

/** A page of a table, newest first. */
export function readRows(store: Store, table: string, cursor: string | null, numItems: number): Promise<RowPage> {
  const request = { op: "paginate", table, index: BUILT_IN_INDEX, range: [], order: "desc", cursor, numItems };
  return new Database(store).request(request) as Promise<RowPage>;
}
