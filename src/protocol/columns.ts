// A table as a spreadsheet has it. The Data tab's grid, its filters and its CSV files all have these columns.
import type { FieldInfo, Operator, ValueInfo } from "./data.ts";

export interface Column extends ValueInfo {
  /** A field's name, or a path into an object such as `address.city`. */
  name: string;
  path: string[];
  /** It is optional, or is inside an object that is. */
  mayBeAbsent: boolean;
}

const builtIn = (name: string): Column => ({ name, path: [name], type: "string", optional: false, mayBeAbsent: false });

export const ID_COLUMN = builtIn("id");
const TIME_COLUMNS = [builtIn("createdAt"), builtIn("updatedAt")];

export const isTime = ({ name }: Column): boolean => TIME_COLUMNS.some((column) => column.name === name);
export const isId = ({ name, refersTo }: Column): boolean => name === ID_COLUMN.name || refersTo !== undefined;

const TIME_NAME = /(?:^|[a-z])(?:At|On|Date|Time|Until)$|(?:^|[_.])(?:at|date|time|when|due|starts?|ends?|deadline)$/;

/** A number field that may hold times, in milliseconds. */
export const isNamedAsTime = ({ name, type }: Column): boolean => type === "number" && TIME_NAME.test(name);

/** An optional object with no required value stays whole, since empty cells could not say whether it is there. */
export const isSpread = ({ fields = [], optional }: ValueInfo) =>
  optional ? fields.some((member) => !member.optional && !member.fields) : fields.length > 0;

/** Those of the declared fields. */
export const columnsOf = (fields: FieldInfo[], above: string[] = [], isInOptional = false): Column[] =>
  fields.flatMap((field) => {
    const path = [...above, field.name];
    const mayBeAbsent = isInOptional || field.optional;
    if (isSpread(field)) return columnsOf(field.fields ?? [], path, mayBeAbsent);
    return { ...field, name: path.join("."), path, mayBeAbsent };
  });

export const allColumnsOf = (fields: FieldInfo[]): Column[] => [ID_COLUMN, ...columnsOf(fields), ...TIME_COLUMNS];

export function valueAt(row: unknown, path: string[]): unknown {
  let value = row;
  for (const name of path)
    value = typeof value === "object" && value && Object.hasOwn(value, name) ? Reflect.get(value, name) : undefined;
  return value ?? undefined;
}

/** A value as a person reads it. */
export function readable(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  if (Array.isArray(value)) return value.map(readable).join(typeof value[0] === "object" ? "; " : ", ");
  return Object.entries(value)
    .map(([name, member]) => `${name}: ${typeof member === "object" ? `(${readable(member)})` : member}`)
    .join(", ");
}

/** Those that suit a column, the most used first. */
export function operatorsOf(column: Column): Operator[] {
  const emptiness: Operator[] = ["empty", "notEmpty"];
  const absence = column.mayBeAbsent ? emptiness : [];
  if (isTime(column)) return ["atLeast", "below"];
  if (column.type === "boolean") return ["is", ...absence];
  if (column.type === "number") return ["is", "isNot", "above", "atLeast", "below", "atMost", ...absence];
  if (column.choices || isId(column)) return ["is", "isNot", ...absence];
  if (column.item && !column.item.item && !column.item.fields) return ["has", "hasNot", ...emptiness];
  if (column.item || column.fields) return ["contains", "lacks", ...emptiness];
  return ["contains", "lacks", "is", "isNot", "startsWith", "atLeast", "atMost", ...emptiness];
}
