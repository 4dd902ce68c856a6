// What a field takes, and how it reads what is stored.
import { type FieldSpec, type FieldValue, typeOfField } from "./field-types.ts";

const SHOWN_CHARACTERS = 40;

export const own = <T>(record: Record<string, T>, name: string): T | undefined =>
  Object.hasOwn(record, name) ? record[name] : undefined;

export const isRequired = ({ optional, defaultValue }: FieldSpec): boolean => !optional && defaultValue === undefined;

export const isScalar = ({ item, fields }: FieldSpec): boolean => !item && !fields;

/** For two values as one field reads them. */
export const isSameValue = (a: unknown, b: unknown): boolean =>
  a === b || (typeof a === "object" && JSON.stringify(a) === JSON.stringify(b));

/** As in "must be a number". */
function wordingOf(field: FieldSpec): string {
  const { wording, valueType } = typeOfField(field);
  return wording?.(field) ?? `a ${valueType}`;
}

function describe(field: FieldSpec, value: unknown): string {
  if (Array.isArray(value)) return "an array";
  if (typeof value === "string" && field.choices) return JSON.stringify(value.slice(0, SHOWN_CHARACTERS));
  if (typeof value !== "object" || value === null) return value === null ? "null" : `a ${typeof value}`;
  return "$invalid" in value ? String(value.$invalid) : "an object";
}

/** Why the field cannot hold this value, in words that follow the field's name: `.city is required`. */
export function misfitOf(field: FieldSpec, value: unknown): string | undefined {
  if (!typeOfField(field).accepts(value, field)) return ` must be ${wordingOf(field)}, not ${describe(field, value)}`;
  const { item, fields } = field;
  if (item) {
    for (const [place, inner] of (value as unknown[]).entries()) {
      const misfit = misfitOf(item, inner);
      if (misfit) return `[${place}]${misfit}`;
    }
  }
  if (!fields) return undefined;
  const given = value as Record<string, unknown>;
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(fields, name));
  if (unknown !== undefined)
    return ` has no field "${unknown.slice(0, SHOWN_CHARACTERS)}". It has ${Object.keys(fields).join(", ") || "none"}`;
  for (const [name, member] of Object.entries(fields)) {
    const inner = own(given, name) ?? null;
    const misfit = inner === null ? isRequired(member) && " is required" : misfitOf(member, inner);
    if (misfit) return `.${name}${misfit}`;
  }
  return undefined;
}

/** Whether the field can hold this value. */
export const fits = (field: FieldSpec, value: unknown): value is FieldValue => misfitOf(field, value) === undefined;

/**
 * Where a value is missing or of an earlier kind, the default stands in, and a list leaves out such an item. What reads
 * as it is stored is given back itself, so `===` tells whether anything is hidden.
 */
export function readAs(field: FieldSpec, value: unknown): FieldValue | undefined {
  if (value === null && field.optional) return undefined;
  const type = typeOfField(field);
  if (type.accepts(value, field)) return withInsideRead(field, value as FieldValue);
  const standIn = field.defaultValue ?? (field.optional ? undefined : type.empty(field));
  return standIn === undefined ? undefined : withInsideRead(field, standIn);
}

function withInsideRead({ item, fields }: FieldSpec, value: FieldValue): FieldValue {
  if (item) {
    const stored = value as FieldValue[];
    const { accepts } = typeOfField(item);
    const read = stored.filter((inner) => accepts(inner, item)).map((inner) => withInsideRead(item, inner));
    return read.length === stored.length && read.every((inner, place) => inner === stored[place]) ? value : read;
  }
  if (!fields) return value;
  const stored = value as Record<string, unknown>;
  const read = Object.entries(fields)
    .map(([name, member]) => [name, readAs(member, own(stored, name) ?? undefined)] as const)
    .filter(([, inner]) => inner !== undefined);
  const isSame = read.length === Object.keys(stored).length && read.every(([name, inner]) => inner === stored[name]);
  return isSame ? value : Object.fromEntries(read);
}
