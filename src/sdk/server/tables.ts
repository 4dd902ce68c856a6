// The guest's side of `ctx.db`.
import { type Bound, type IndexScan, LEGACY_REPLACEMENTS, legacyMessage } from "../../protocol/handler-calls.ts";
import { guarded, guardedValues } from "./guarded.ts";
import { notingMisses } from "./misses.ts";

const legacy = Object.fromEntries(
  (Object.keys(LEGACY_REPLACEMENTS) as (keyof typeof LEGACY_REPLACEMENTS)[]).map((method) => [
    method,
    () => {
      throw new TypeError(legacyMessage(method));
    },
  ]),
);

const PROTOTYPES = {
  db: notingMisses("db"),
  table: notingMisses("table", legacy),
  scan: notingMisses("scan", legacy),
  range: notingMisses("range"),
};

function boundsOf(range?: (builder: object) => unknown): Bound[] {
  const bounds: Bound[] = [];
  const builder: Record<string, unknown> = Object.create(PROTOTYPES.range);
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

function scanOf(db: Send, scan: IndexScan): object {
  return {
    __proto__: PROTOTYPES.scan,
    order: (order: string) => scanOf(db, { ...scan, order }),
    collect: () => db({ op: "collect", ...scan }),
    take: (count: number) => db({ op: "take", ...scan, count }),
    first: () => db<unknown[]>({ op: "take", ...scan, count: 1 }).then(([row]) => row ?? null),
    count: () => db({ op: "count", ...scan }),
    paginate: (options: object) => db({ ...options, op: "paginate", ...scan }),
  };
}

const tableOf = (db: Send, table: string) => ({
  __proto__: PROTOTYPES.table,
  get: (id: string) => db({ op: "get", table, id }),
  insert: (values: unknown) => db({ op: "insert", table, values: guardedValues(values) }),
  update: (id: string, values: unknown) => db({ op: "update", table, id, values: guardedValues(values) }),
  delete: (id: string) => db({ op: "delete", table, id }),
  withIndex: (index: string, range?: (builder: object) => unknown) =>
    scanOf(db, { table, index, range: boundsOf(range), order: "asc" }),
});

export const databaseOf = (tables: string[], db: Send): object =>
  Object.setPrototypeOf(Object.fromEntries(tables.map((table) => [table, tableOf(db, table)])), PROTOTYPES.db);
