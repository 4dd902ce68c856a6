// The guest's side of `ctx.db`.
import {
  type Bound,
  type IndexScan,
  LEGACY_REPLACEMENTS,
  legacyMessage,
  type ServiceData,
} from "../../protocol/handler-calls.ts";
import type { Dialect } from "../../protocol/sdk.ts";
import type { TotalsAsked } from "../../protocol/totals.ts";
import type { PaginationOptions } from "./database.ts";
import { answerFiltered, type Goal, type Test } from "./filtered.ts";
import { guarded, guardedValues } from "./guarded.ts";
import { joiningGets } from "./joined-gets.ts";
import { notingMisses } from "./misses.ts";

const legacy = Object.fromEntries(
  (Object.keys(LEGACY_REPLACEMENTS) as (keyof typeof LEGACY_REPLACEMENTS)[]).map((method) => [
    method,
    () => {
      throw new TypeError(legacyMessage(method));
    },
  ]),
);

const prototypesOf = (dialect: Dialect) => ({
  db: notingMisses("db", dialect),
  table: notingMisses("table", dialect, legacy),
  scan: notingMisses("scan", dialect, legacy),
  range: notingMisses("range", dialect),
});
const PROTOTYPES = { lakebed: prototypesOf("lakebed"), capsule: prototypesOf("capsule") };

function boundsOf(dialect: Dialect, range?: (builder: object) => unknown): Bound[] {
  const bounds: Bound[] = [];
  const builder: Record<string, unknown> = Object.create(PROTOTYPES[dialect].range);
  for (const op of ["eq", "gt", "gte", "lt", "lte"] as const) {
    builder[op] = (field: string, value: unknown) => {
      bounds.push({ op, field, value: guarded(value) });
      return builder;
    };
  }
  range?.(builder);
  return bounds;
}

/** Sends a request to the host's side of a service. */
export type Send = <T>(request: object) => Promise<T>;

type Scan = IndexScan & { search?: { words: unknown; equal: unknown } };

function scanOf(db: Send, dialect: Dialect, scan: Scan, tests: Test[] = []): object {
  const send: Send = (request) => db({ ...request, ...scan });
  const ask = tests.length === 0 ? send : (((request) => answerFiltered(send, tests, request as Goal)) as Send);
  const made = {
    __proto__: PROTOTYPES[dialect].scan,
    order: (order: string) => scanOf(db, dialect, { ...scan, order }, tests),
    collect: () => ask({ op: "collect" }),
    take: (count: number) => ask({ op: "take", count }),
    first: () => ask<unknown[]>({ op: "take", count: 1 }).then(([row]) => row ?? null),
    count: () => ask({ op: "count" }),
    paginate: (options: Partial<PaginationOptions> | undefined) =>
      ask({ op: "paginate", cursor: options?.cursor, numItems: options?.numItems }),
  };
  if (dialect === "lakebed") return made;
  return Object.assign(made, {
    filter(test: Test) {
      if (typeof test !== "function") throw new TypeError("filter() takes a function, as in filter((row) => row.done)");
      return scanOf(db, dialect, scan, [...tests, test]);
    },
    sum: (sum: string) => ask({ op: "totals", totals: { of: "sum", sum } }),
    groups: (asked: TotalsAsked | undefined) =>
      ask({ op: "totals", totals: { of: "groups", by: asked?.by, sum: asked?.sum } }),
  });
}

function fixedValue(value: unknown): unknown {
  if (value === undefined) return { $invalid: "undefined. To take any value, leave the field out" };
  if (typeof value === "function" || typeof value === "symbol") return { $invalid: `a ${typeof value}` };
  return typeof value === "object" && value !== null ? { $invalid: "an object" } : guarded(value);
}

/**
 * JSON drops some values, and shows nothing of a promise or a Map. The search would then give everyone's rows, so
 * each is sent as something that the host refuses.
 */
function fixedValues(equal: unknown): object | null {
  if (Object.prototype.toString.call(equal) !== "[object Object]") return null;
  return Object.fromEntries(Object.entries(equal as object).map(([name, value]) => [name, fixedValue(value)]));
}

function tableOf(db: Send, dialect: Dialect, table: string): object {
  const made = {
    __proto__: PROTOTYPES[dialect].table,
    get: (id: string) => db({ op: "get", table, id }),
    insert: (values: unknown) => db({ op: "insert", table, values: guardedValues(values) }),
    update: (id: string, values: unknown) => db({ op: "update", table, id, values: guardedValues(values) }),
    delete: (id: string) => db({ op: "delete", table, id }),
    withIndex: (index: string, range?: (builder: object) => unknown) =>
      scanOf(db, dialect, { table, index, range: boundsOf(dialect, range), order: "asc" }),
  };
  if (dialect === "lakebed") return made;
  return Object.assign(made, {
    insertMany: (rows: unknown) =>
      db({ op: "insertMany", table, rows: Array.isArray(rows) ? rows.map((row) => guardedValues(row)) : null }),
    search: (index: string, words: unknown, equal: unknown = {}) =>
      scanOf(db, dialect, { table, index, range: [], order: "asc", search: { words, equal: fixedValues(equal) } }),
  });
}

export function databaseOf({ tables, dialect }: ServiceData["db"], send: Send): object {
  const db = dialect === "capsule" ? joiningGets(send) : send;
  const made = Object.fromEntries(tables.map((table) => [table, tableOf(db, dialect, table)]));
  return Object.setPrototypeOf(made, PROTOTYPES[dialect].db);
}
