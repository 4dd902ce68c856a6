import * as z from "zod";
import { FieldValue, MAX_FIELD_DEPTH, ValueType } from "./field-types.ts";
import { MAX_FILTERS, MAX_SEARCH_CHARACTERS } from "./limits.ts";

/** Which of a project's two apps on this builder. */
export const AppKind = z.enum(["preview", "live"]);
export type AppKind = z.infer<typeof AppKind>;

/** What an editor needs to know of a field, or of a list's item. */
export interface ValueInfo {
  type: ValueType;
  optional: boolean;
  default?: FieldValue;
  refersTo?: "row" | "user";
  refTable?: string;
  choices?: string[];
  item?: ValueInfo;
  fields?: FieldInfo[];
}

export type FieldInfo = ValueInfo & { name: string };

/** Level by level, since a schema that refers to itself is more than some readers of OpenAPI can follow. */
function valueInfoWithin(depth: number): z.ZodType<ValueInfo> & Pick<z.ZodObject, "shape"> {
  const info = z.object({
    type: ValueType,
    optional: z.boolean(),
    default: FieldValue.optional(),
    refersTo: z.enum(["row", "user"]).optional().describe("What it is the id of"),
    refTable: z.string().optional(),
    choices: z.array(z.string()).optional().describe("Of a `oneOf`, whose type is `string`"),
  });
  if (depth === 0) return info;
  const inner = valueInfoWithin(depth - 1);
  return info.extend({ item: inner.optional(), fields: z.array(withName(inner)).optional() });
}

const withName = ({ shape }: Pick<z.ZodObject, "shape">) =>
  z.object({ name: z.string(), ...shape }) as unknown as z.ZodType<FieldInfo>;

export const TableInfo = z
  .object({
    name: z.string(),
    rows: z.int(),
    fields: z.array(withName(valueInfoWithin(MAX_FIELD_DEPTH))),
  })
  .meta({ id: "TableInfo" });
export type TableInfo = z.infer<typeof TableInfo>;

export const ShownRow = z.object({ id: z.string(), createdAt: z.string(), updatedAt: z.string() }).catchall(FieldValue);

export const TablePage = z
  .object({
    rows: z.array(ShownRow),
    next: z.string().nullable().describe("The `cursor` of the following page"),
    newer: z.int().optional().describe("How many rows come before these, on a page after the first"),
    total: z.int().optional().describe("How many rows match, when a search, filters or a sort are given"),
    labels: z
      .record(z.string(), z.string())
      .optional()
      .describe(
        "With `labels=true`: a few words of each of these rows, and of each that they name, by `table/id`. An account's is under `@user/id`",
      ),
  })
  .meta({ id: "TablePage" });
export type TablePage = z.infer<typeof TablePage>;

/** An entry of an app's log. */
export const StoredLogEntry = z
  .object({
    num: z.int().describe("It only grows"),
    at: z.string(),
    side: z.enum(["server", "client"]).describe("`client` entries come from pages of a Preview"),
    level: z.enum(["info", "warn", "error"]),
    message: z.string(),
    data: z.string().optional().describe("JSON text"),
    failure: z
      .literal(true)
      .optional()
      .describe("Written by the runtime for a handler that failed, and not by the app"),
  })
  .meta({ id: "StoredLogEntry" });
export type StoredLogEntry = z.infer<typeof StoredLogEntry>;

/** What the socket at `GET /v1/projects/:id/apps/:app/events` sends: which of the two to ask for again. */
export interface AppEvent {
  type: "rows" | "log" | "jobs" | "payments" | "mail" | "users";
}

/** `null` clears an optional field. */
export const RowBody = z.object({
  values: z.record(z.string(), z.union([...FieldValue.options, z.null()])),
});
export type RowValues = z.infer<typeof RowBody>["values"];

export const RowEdit = RowBody.extend({
  seen: RowBody.shape.values
    .optional()
    .describe("What those fields held when you read them. If one has changed since, the edit is refused with 412"),
});
export type RowEdit = z.infer<typeof RowEdit>;

/** A query parameter that holds JSON. */
export const inJson = <Schema extends z.ZodType>(schema: Schema) =>
  z
    .string()
    .transform((text, context): unknown => {
      try {
        return JSON.parse(text);
      } catch {
        context.addIssue("This is not valid JSON");
        return z.NEVER;
      }
    })
    .pipe(schema);

const OPERATORS = [
  "contains",
  "lacks",
  "is",
  "isNot",
  "startsWith",
  "has",
  "hasNot",
  "above",
  "atLeast",
  "below",
  "atMost",
  "empty",
  "notEmpty",
] as const;
export type Operator = (typeof OPERATORS)[number];

const Filter = z.object({
  field: z.string(),
  op: z.enum(OPERATORS),
  value: z.union([z.string().max(1000), z.number(), z.boolean()]).optional(),
});
export type Filter = z.infer<typeof Filter>;

/** Some of a table's rows, in some order. */
export const Selection = z.object({
  search: z
    .string()
    .max(MAX_SEARCH_CHARACTERS)
    .optional()
    .describe("Words that a row must all hold, whatever their case and accents"),
  filters: inJson(z.array(Filter).max(MAX_FILTERS))
    .optional()
    .describe(`JSON, as in [{"field":"stars","op":"atLeast","value":4}]. An op is one of ${OPERATORS.join(", ")}`),
  sort: z.string().optional().describe("A field, or a path such as address.city"),
  order: z
    .enum(["asc", "desc"])
    .optional()
    .describe("With `sort` the default is asc, and without it the newest rows come first"),
});
export type Selection = z.infer<typeof Selection>;

export const RowsQuery = z.object({
  cursor: z.string().max(5000).optional(),
  limit: z.coerce.number().int().min(1).max(100).default(25),
  ...Selection.shape,
  labels: z.enum(["true", "false"]).optional(),
});
export type RowsQuery = z.infer<typeof RowsQuery>;

export const LogsQuery = z.object({ after: z.coerce.number().int().nonnegative().default(0) });
