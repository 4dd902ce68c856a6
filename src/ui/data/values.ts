import type { RowValues, TableInfo } from "../../protocol/data.ts";
import type { Row } from "../../protocol/database.ts";

export type FieldInfo = TableInfo["fields"][number];

/** A string shows as it is, and any other value as JSON. */
export function textIn(row: Row, name: string): string {
  const value = Object.hasOwn(row, name) ? row[name] : "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

const READERS: Record<FieldInfo["type"], (typed: string) => RowValues[string]> = {
  string: (typed) => typed,
  // A number input also gives such text as `.5`, which is not JSON.
  number: Number,
  boolean: (typed) => JSON.parse(typed),
  list: (typed) => JSON.parse(typed),
  object: (typed) => JSON.parse(typed),
};

export function valueFrom({ type, optional }: FieldInfo, typed: string): RowValues[string] {
  if (typed === "" && optional) return null;
  return READERS[type](typed);
}
