// Which rows the Data tab's search and filters keep, and where each sorts.
import { encodeKey } from "../database/keys.ts";
import { fold } from "../lib/plain-text.ts";
import { clip } from "../lib/words.ts";
import { allColumnsOf, type Column, isId, isTime, operatorsOf, readable, valueAt } from "../protocol/columns.ts";
import type { FieldInfo, Filter, Selection } from "../protocol/data.ts";
import type { Row } from "../protocol/database.ts";
import { ApiError } from "../protocol/errors.ts";

/** A shorter word would be found in the hex digits of nearly every id. */
const MIN_ID_CHARACTERS = 8;
const SORTED_CHARACTERS = 200;

type Test = (row: Row) => boolean;

function columnNamed(columns: Column[], name: string): Column {
  const column = columns.find((each) => each.name === name);
  if (column) return column;
  const known = columns.map((each) => each.name).join(", ");
  throw new ApiError("bad_request", `The table has no field "${clip(name, 100)}". It has ${known}`);
}

const wordsIn = (value: unknown): string =>
  typeof value === "object" && value ? Object.values(value).map(wordsIn).join("\n") : String(value ?? "");

function searchTest(columns: Column[], search: string): Test {
  const words = fold(search).split(/\s+/).filter(Boolean);
  const textOf = (row: Row, some: Column[]) => fold(some.map(({ path }) => wordsIn(valueAt(row, path))).join("\n"));
  const holdsIds = (column: Column) => isId(column) || column.item?.refersTo !== undefined;
  const ids = columns.filter(holdsIds);
  const others = columns.filter((column) => !holdsIds(column) && !isTime(column) && column.type !== "boolean");
  return (row) => {
    const text = words.length > 0 ? textOf(row, others) : "";
    const isId = (word: string) => {
      const all = textOf(row, ids);
      return word.length < MIN_ID_CHARACTERS ? all.split("\n").includes(word) : all.includes(word);
    };
    return words.every((word) => text.includes(word) || isId(word));
  };
}

function valueTest(column: Column, { op, value }: Filter): (found: unknown) => boolean {
  const isEmpty = (found: unknown) => found === undefined || found === "" || (Array.isArray(found) && !found.length);
  if (op === "empty") return isEmpty;
  if (op === "notEmpty") return (found) => !isEmpty(found);

  const compared = (op === "has" || op === "hasNot" ? column.item : undefined) ?? column;
  const type = compared.type === "number" || compared.type === "boolean" ? compared.type : "string";
  if (value === undefined || typeof value !== type)
    throw new ApiError("bad_request", `The filter on ${column.name} needs a ${type} as its value`);
  if (isTime(column) && Number.isNaN(Date.parse(String(value))))
    throw new ApiError("bad_request", `The filter on ${column.name} needs a time, such as 2026-03-01T10:00:00Z`);
  const isExact = compared.choices || compared.refersTo || isId(column) || isTime(column) || type !== "string";
  const plain = (found: unknown) => (isExact ? found : fold(wordsIn(found))) as string;
  const wanted = isTime(column) ? new Date(String(value)).toISOString() : plain(value);
  const has = (found: unknown) => Array.isArray(found) && found.some((item) => plain(item) === wanted);
  const tests: Record<typeof op, (found: unknown) => boolean> = {
    contains: (found) => plain(found).includes(wanted),
    lacks: (found) => !plain(found).includes(wanted),
    is: (found) => plain(found) === wanted,
    isNot: (found) => plain(found) !== wanted,
    startsWith: (found) => plain(found).startsWith(wanted),
    has,
    hasNot: (found) => !has(found),
    above: (found) => !isEmpty(found) && plain(found) > wanted,
    atLeast: (found) => !isEmpty(found) && plain(found) >= wanted,
    below: (found) => !isEmpty(found) && plain(found) < wanted,
    // Up to 2026-03-31 takes in 2026-03-31T18:00.
    atMost: (found) => !isEmpty(found) && (isExact ? plain(found) : plain(found).slice(0, wanted.length)) <= wanted,
  };
  return tests[op];
}

function filterTest(columns: Column[], filter: Filter): Test {
  const column = columnNamed(columns, filter.field);
  const operators = operatorsOf(column);
  if (!operators.includes(filter.op))
    throw new ApiError("bad_request", `A filter on ${column.name} takes ${operators.join(", ")}, and not ${filter.op}`);
  const test = valueTest(column, filter);
  return (row) => test(valueAt(row, column.path));
}

/** Room 2 comes before Room 10. */
const sortedText = (value: unknown) =>
  fold(readable(value).slice(0, SORTED_CHARACTERS))
    .replace(/\d+/g, (digits) => digits.padStart(12, "0"))
    .slice(0, SORTED_CHARACTERS);

/** Each value of a key marks its own end, so with every bit flipped it sorts the other way. */
const turned = (key: Buffer, isDescending: boolean) => (isDescending ? (key.map((byte) => ~byte) as Buffer) : key);

export interface Selector {
  keeps: Test;
  /** No two rows have the same, and the rows are shown in the order of these bytes. */
  keyOf(row: Row): Buffer;
}

/** Empty values come last in either order, and rows with the same value come newest first. */
export function selectorOf(fields: FieldInfo[], { search = "", filters = [], sort, order }: Selection): Selector {
  const columns = allColumnsOf(fields);
  const tests = [...filters.map((filter) => filterTest(columns, filter)), searchTest(columns, search)];
  const column = columnNamed(columns, sort ?? "createdAt");
  const isDescending = order ? order === "desc" : sort === undefined;
  const isAsWritten = isTime(column) || isId(column) || column.type === "number" || column.type === "boolean";
  return {
    keeps: (row) => tests.every((test) => test(row)),
    keyOf(row) {
      const found = valueAt(row, column.path);
      const value = isAsWritten
        ? typeof found === "string"
          ? found.slice(0, SORTED_CHARACTERS)
          : found
        : sortedText(found);
      const isEmpty = value === undefined || value === "";
      const first = isEmpty ? Buffer.of(0xff) : turned(encodeKey([value as string]), isDescending);
      return Buffer.concat([first, turned(encodeKey([row.createdAt, row.id]), true)]);
    },
  };
}
