// The SQL that looks inside a row's JSON. It reads a field as `readAs` does.
import { type FieldSpec, typeOfField } from "../protocol/field-types.ts";
import { readAs } from "../protocol/field-values.ts";

/** SQL leaves a row of this size to be read by itself, so that no statement takes long. */
export const IS_LARGE = "octet_length(json) >= 8000";

type Value = string | number | Uint8Array;

/** Gives a value's placeholder. */
export type Bind = (value: Value) => string;

/** A statement and its values. No name or value of an app's becomes part of its text. */
export function statement(write: (bind: Bind) => string): [query: string, ...values: Value[]] {
  const values: Value[] = [];
  const query = write((value) => `?${values.push(value)}`);
  return [query, ...values];
}

export const isAmong = (bind: Bind, column: string, values: string[]): string =>
  `${column} IN (SELECT value FROM json_each(${bind(JSON.stringify(values))}))`;

const JSON_TYPES: Record<string, string[]> = {
  string: ["text"],
  number: ["integer", "real"],
  boolean: ["true", "false"],
};

/** A scalar field as JSON text, which is `null` where it is absent. */
export function jsonOfField(bind: Bind, name: string, field: FieldSpec): string {
  const path = bind(`$.${name}`);
  const stored = `json -> ${path}`;
  const standIn = bind(JSON.stringify(readAs(field, undefined) ?? null));
  const choices = field.choices?.map((choice) => JSON.stringify(choice));
  const kept = choices ? `iif(${isAmong(bind, stored, choices)}, ${stored}, ${standIn})` : stored;
  const cases = (JSON_TYPES[typeOfField(field).valueType] ?? []).map((type) => `WHEN '${type}' THEN ${kept}`);
  if (field.optional) cases.push("WHEN 'null' THEN 'null'");
  return `CASE json_type(json, ${path}) ${cases.join(" ")} ELSE ${standIn} END`;
}
