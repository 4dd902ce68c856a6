// From a line's cells to the fields of a row.
import { type Column, isSpread } from "../protocol/columns.ts";
import type { FieldInfo } from "../protocol/data.ts";

type Values = Record<string, unknown>;

export interface Assembly {
  /** By the names of the columns that the file has. An empty cell is `undefined`. */
  given: Map<string, unknown>;
  /** Is told of each required column that is left without a value. */
  lacks(name: string): void;
}

/** What an empty cell means in a field that must have a value. A number or a choice has no such meaning. */
function blankOf(field: FieldInfo): unknown {
  if (field.default !== undefined) return field.default;
  if (field.type === "string") return field.choices ? undefined : "";
  return field.item ? [] : field.type === "boolean" ? false : undefined;
}

function fieldValue(field: FieldInfo, name: string, old: unknown, assembly: Assembly): unknown {
  const { given, lacks } = assembly;
  if (!isSpread(field)) {
    const blank = field.optional ? undefined : blankOf(field);
    const value = given.has(name) ? (given.get(name) ?? blank) : (old ?? field.default);
    if (value === undefined && !field.optional) lacks(name);
    return value;
  }
  const cells = [...given].filter(([column]) => column.startsWith(`${name}.`));
  const base = (old ?? (cells.length === 0 ? field.default : undefined)) as Values | undefined;
  const keepsMore = Object.keys(base ?? {}).some(
    (member) => !cells.some(([column]) => column.split(".")[name.split(".").length] === member),
  );
  if (field.optional && !keepsMore && cells.every(([, value]) => value === undefined)) return undefined;
  return valuesOf(field.fields ?? [], base, assembly, `${name}.`);
}

/** `old` is the row that the line changes. Its fields that the file has no column for stay as they are. */
export function valuesOf(fields: FieldInfo[], old: Values | undefined, assembly: Assembly, prefix = ""): Values {
  const entries = fields.map((field) => {
    const before = old && Object.hasOwn(old, field.name) ? old[field.name] : undefined;
    // A field that was cleared does not get its default back.
    const isCleared = old && before === undefined;
    return [
      field.name,
      fieldValue(isCleared ? { ...field, default: undefined } : field, prefix + field.name, before, assembly),
    ];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export const isRequired = (column: Column): boolean => !column.mayBeAbsent && column.default === undefined;
