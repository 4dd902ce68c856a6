import type { Confirmation } from "../protocol/api.ts";
import { type FieldSpec, typeOfField } from "../protocol/field-types.ts";
import type { SchemaSpec } from "../protocol/manifest.ts";
import type { Store } from "./store.ts";
import { isRequired } from "./table.ts";

/** All that SQLite's `json_type` gives, but `null`. */
const ANY_VALUE = ["text", "integer", "real", "true", "false", "array", "object"];

const rowsOf = (count: number) => `${count} live ${count === 1 ? "row" : "rows"}`;
const readsAs = (field: FieldSpec) =>
  field.optional && field.defaultValue === undefined
    ? "empty"
    : JSON.stringify(field.defaultValue ?? typeOfField(field).empty);

async function* risksIn({ sql, space, tables }: Store, next: SchemaSpec): AsyncGenerator<Confirmation> {
  /** Counts the rows in which the field's JSON type is none of these. An absent field has the type `null`. */
  async function countUnless(table: string, field: string, types: string[]): Promise<number> {
    const found = await sql.get<{ rows: number }>(
      `SELECT count(*) AS rows FROM app_rows WHERE space = ? AND tbl = ?
       AND coalesce(json_type(json, ?), 'null') NOT IN (SELECT value FROM json_each(?))`,
      space,
      table,
      `$.${field}`,
      JSON.stringify(types),
    );
    return found?.rows ?? 0;
  }

  for (const { name: table, fields } of tables) {
    const kept = Object.hasOwn(next, table) ? next[table]?.fields : undefined;
    const rows = kept ? 0 : await countUnless(table, "id", []);
    if (rows > 0) yield { id: `drop:${table}`, message: `This drops the table ${table}, which has ${rowsOf(rows)}.` };
    for (const field of Object.keys(fields).filter((name) => kept && !Object.hasOwn(kept, name))) {
      const filled = await countUnless(table, field, ["null"]);
      const message = `This drops the field ${table}.${field}, which has a value in ${rowsOf(filled)}.`;
      if (filled > 0) yield { id: `drop:${table}.${field}`, message };
    }
  }

  for (const [table, { fields }] of Object.entries(next)) {
    const before = new Map(Object.entries(tables.find(({ name }) => name === table)?.fields ?? {}));
    for (const [field, spec] of Object.entries(fields)) {
      const old = before.get(field);
      const { valueType: type, jsonTypes } = typeOfField(spec);
      const wrong =
        old && typeOfField(old).valueType === type ? 0 : await countUnless(table, field, ["null", ...jsonTypes]);
      if (wrong > 0) {
        const message = `This makes ${table}.${field} a ${type}. Its value in ${rowsOf(wrong)} is not one, and would read as ${readsAs(spec)}.`;
        yield { id: `retype:${table}.${field}:${type}`, message };
      }
      const missing = isRequired(spec) && !(old && isRequired(old)) ? await countUnless(table, field, ANY_VALUE) : 0;
      if (missing > 0) {
        const message = `This requires ${table}.${field}, which is missing from ${rowsOf(missing)} and would read as ${readsAs(spec)}. Give it .default() or .optional() to avoid that.`;
        yield { id: `require:${table}.${field}`, message };
      }
    }
  }
}

/** What a store's rows would lose under another schema. An id holds no count, since a live app's rows keep changing. */
export const schemaRisks = (store: Store, next: SchemaSpec): Promise<Confirmation[]> =>
  Array.fromAsync(risksIn(store, next));
