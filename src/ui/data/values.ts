import { type Column, isNamedAsTime, isTime, readable, valueAt } from "../../protocol/columns.ts";
import type { ValueInfo } from "../../protocol/data.ts";
import type { Row } from "../../protocol/database.ts";
import { formatTime } from "../lib/format.ts";

/** Apps keep a time as milliseconds in a number field. Its name alone does not tell, and neither does its size. */
export function holdsTimes(column: Column, rows: Row[]): boolean {
  const values = rows.map((row) => valueAt(row, column.path)).filter(Boolean);
  const isRecent = (value: unknown) => Number.isInteger(value) && Number(value) > 1e11 && Number(value) < 1e13;
  return isNamedAsTime(column) && values.length > 0 && values.every(isRecent);
}

export const titleOf = ({ name }: Column): string =>
  name === "createdAt" ? "Created" : name === "updatedAt" ? "Changed" : name;

export function shownText(column: Column, value: unknown, isMoment: boolean): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (isTime(column)) return formatTime(String(value));
  const date = isMoment && value ? new Date(Number(value)).toJSON() : null;
  return date ? formatTime(date) : readable(value);
}

/** What a `datetime-local` input takes, in this browser's time zone. A `date` input takes the part before the T. */
export function localTime(value: unknown): string {
  const date = new Date(value as string | number);
  if (!value || Number.isNaN(date.getTime())) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** What a new value starts as. A number or a choice is left for the person to give. */
export function blankOf(info: ValueInfo): unknown {
  if (info.default !== undefined || info.optional) return info.default;
  if (info.fields) return Object.fromEntries(info.fields.map((field) => [field.name, blankOf(field)]));
  if (info.item) return [];
  return info.type === "boolean" ? false : info.type === "string" && !info.choices ? "" : undefined;
}
