// What a guest may ask of `ctx.db`.
import * as z from "zod";
import type { Dialect } from "../protocol/sdk.ts";

const table = z.string();
const id = z.string(
  "A row's id is a string, as in get(row.id), update(row.id, patch) and delete(row.id). To find rows by a field, use withIndex",
);
const values = z.record(z.string(), z.unknown(), "Give the row's fields, as in insert(values) and update(id, patch)");
const cursor = z.string().nullish();

const indexScan = {
  table,
  index: z.string(),
  range: z.array(
    z.object({ op: z.enum(["eq", "gt", "gte", "lt", "lte"]), field: z.string(), value: z.unknown().optional() }),
  ),
  order: z.enum(["asc", "desc"], 'Use "asc" or "desc". The index decides which fields the rows are sorted by'),
};

const scan = {
  ...indexScan,
  search: z
    .object({
      words: z.string("Give the words as one string, as in search(name, words)"),
      equal: z.record(z.string(), z.unknown(), "Give fields and their values, as in search(name, words, { ownerId })"),
    })
    .optional(),
};

const fieldName = z.string('Name a field, as in sum("cents") and groups({ by: "week", sum: "cents" })');
const totals = z.discriminatedUnion("of", [
  z.object({ of: z.literal("count"), by: z.undefined().optional(), sum: z.undefined().optional() }),
  z.object({ of: z.literal("sum"), by: z.undefined().optional(), sum: fieldName }),
  z.object({ of: z.literal("groups"), by: fieldName, sum: fieldName.optional() }),
]);

const ROW_REQUESTS = [
  z.object({ op: z.literal("get"), table, id }),
  z.object({ op: z.literal("insert"), table, values }),
  z.object({ op: z.literal("update"), table, id, values }),
  z.object({ op: z.literal("delete"), table, id }),
] as const;

const take = z.object({ op: z.literal("take"), count: z.int().min(0) });
const paginate = z.object({ op: z.literal("paginate"), cursor, numItems: z.int().min(1) });

const scansOf = <Shape extends z.ZodRawShape>(shape: Shape) =>
  [z.object({ op: z.enum(["collect", "count"]), ...shape }), take.extend(shape), paginate.extend(shape)] as const;

const Request = z.discriminatedUnion("op", [
  ...ROW_REQUESTS,
  ...scansOf(scan),
  z.object({ op: z.literal("getMany"), table, ids: z.array(id.max(100)) }),
  z.object({ op: z.literal("insertMany"), table, rows: z.array(values, "Give an array, as in insertMany(rows)") }),
  z.object({ op: z.literal("totals"), ...scan, totals }),
  // A filter runs in the guest, which asks for rows until it has enough. `goal` is what for, so that it is checked.
  z.object({
    op: z.literal("some"),
    ...scan,
    cursor,
    numItems: z.int().min(1),
    isFirst: z.boolean(),
    goal: z.discriminatedUnion("op", [take, paginate, z.object({ op: z.literal("totals"), totals })]).optional(),
  }),
  z.object({ op: z.literal("cursorAfter"), ...scan, row: z.looseObject({ id, createdAt: id, updatedAt: id }) }),
]);
export type Request = z.infer<typeof Request>;
export type ScanRequest = Extract<Request, { index: string }>;

export const REQUESTS: Record<Dialect, z.ZodType<Request>> = {
  lakebed: z.discriminatedUnion("op", [...ROW_REQUESTS, ...scansOf(indexScan)]),
  capsule: Request,
};
