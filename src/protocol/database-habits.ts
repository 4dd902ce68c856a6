// What to write in place of a call from Prisma, Convex, Drizzle or Mongo. `lint` and a running handler both say it.
import { LEGACY_REPLACEMENTS, legacyMessage } from "./handler-calls.ts";
import type { Dialect } from "./sdk.ts";

/** `range` is the `q` of `withIndex`. */
export type DatabasePart = "db" | "table" | "scan" | "range" | "row";

const TABLE = "ctx.db.<table>";
const BY_FIELD = '.withIndex("by_field", (q) => q.eq("field", value))';
const DECLARE = 'an index that the table declares, as .index("by_field", ["field"])';

const MANY = `Read rows with await ${TABLE}.withIndex("by_creation").take(n) or .collect(). To select by a field, use ${BY_FIELD} on ${DECLARE}`;
const ONE = `Read a row with await ${TABLE}.get(id), or with ${BY_FIELD}.first() on ${DECLARE}`;
const INSERT = `Use await ${TABLE}.insert({ field: value }), once for each row`;
const FIND_FIRST = "To find rows by a field, read them with .withIndex() first";
const UPDATE = `Use await ${TABLE}.update(id, { field: value }), once for each row. ${FIND_FIRST}`;
const DELETE = `Use await ${TABLE}.delete(id), once for each row. ${FIND_FIRST}`;
const UPSERT = `Look for the row with ${BY_FIELD}.first(), then update(row.id, patch) or insert(values)`;
const COMPUTE = "Read the rows with .withIndex(...).collect(), and compute it from that array";
const JOIN = `There are no joins: read each related row with await ${TABLE}.get(id)`;
const PAGE = "Use .paginate({ cursor, numItems }), starting with cursor: null";
const ORDER = 'Rows come in the order of the index: use .withIndex(name).order("asc" or "desc")';
const ONLY_READS = "This handler only reads: write in a mutation, or in an endpoint that is not GET";
const RANGE =
  'Chain eq on the leading fields of the index, then gt, gte, lt or lte on the next, as in q.eq("a", 1).gte("b", 2)';

/** Each piece of advice, after the names that call for it. */
type Habits = [names: string, advice: string][];

const WRITES: Habits = [
  ["create createMany createManyAndReturn insertOne insertMany add push put save values bulkWrite", INSERT],
  ["patch replace set updateOne updateMany replaceOne findOneAndUpdate findByIdAndUpdate", UPDATE],
  ["remove destroy clear deleteOne deleteMany findOneAndDelete findByIdAndDelete", DELETE],
  ["upsert findOrCreate", UPSERT],
];

const HABITS: Record<DatabasePart, Habits> = {
  db: [
    ["query select selectDistinct from collection table model", MANY],
    ["get normalizeId", ONE],
    ["insert", INSERT],
    ["update", UPDATE],
    ["delete", DELETE],
    ...WRITES,
    ["transaction $transaction batch startSession", "A mutation is one transaction already: await each call in turn"],
    ["execute exec run prepare sql $queryRaw $executeRaw", `There is no SQL. ${MANY}`],
  ],
  table: [
    ["findMany find findAll getAll list query select filter scan collect take toArray fullTableScan", MANY],
    ["findUnique findUniqueOrThrow findFirst findFirstOrThrow findOne findById getById first unique exists", ONE],
    ["count countDocuments estimatedDocumentCount", `Use await ${TABLE}.withIndex("by_creation").count()`],
    ["paginate", `Use await ${TABLE}.withIndex("by_creation").paginate({ cursor, numItems })`],
    ["order sort", ORDER],
    ["aggregate groupBy distinct sum search withSearchIndex", COMPUTE],
    ["insert update delete", ONLY_READS],
    ...WRITES,
  ],
  scan: [
    [
      "filter find eq gt gte lt lte",
      `Select in the range, as ${BY_FIELD}, or filter the array from await scan.collect()`,
    ],
    ["unique findFirst findOne one single get next", "Use .first(), which gives a row or null"],
    ["toArray findMany exec execute lean run fetch list", "Use .collect(), or .take(n)"],
    ["map forEach reduce some every slice iterator asyncIterator", "It is no array: use await scan.collect() first"],
    ["length size countDocuments", "Use await scan.count()"],
    ["sort asc desc reverse", ORDER],
    ["skip offset cursor", PAGE],
    ["include populate with join leftJoin innerJoin", JOIN],
    ["select project sum groups groupBy aggregate distinct", COMPUTE],
    ["update updateMany patch", UPDATE],
    ["delete deleteMany remove", DELETE],
  ],
  range: [["neq ne not in or contains like search", `${RANGE}. Test the rest on the array from .collect()`]],
  row: [
    ["_id", "Use id"],
    ["_creationTime", "Use createdAt, an ISO string"],
    ["save", UPDATE],
  ],
};

const SEARCH = `Declare .search("by_text", ["field"]) on the table, and use await ${TABLE}.search("by_text", words).take(n)`;
const TOTALS = `Use await ${TABLE}.withIndex("by_creation").sum("field"), or .groups({ by: "field", sum: "other" })`;
const FILTER = `Select in the range, as ${BY_FIELD}, and test the rest with .filter((row) => row.field !== value)`;
const INSERT_MANY = `Use await ${TABLE}.insertMany([{ field: value }])`;

/** In `capsule/*` these come first. */
const CAPSULE_HABITS: Partial<Record<DatabasePart, Habits>> = {
  db: [
    [
      "transaction $transaction batch startSession",
      "A mutation is one transaction already. In an action or a job, use await ctx.transaction(async (tx) => ...)",
    ],
    ["insertMany", INSERT_MANY],
  ],
  table: [
    ["createMany createManyAndReturn bulkWrite", INSERT_MANY],
    ["insertMany", ONLY_READS],
    ["aggregate groupBy groups distinct sum", TOTALS],
    ["withSearchIndex", SEARCH],
    ["filter", `Use ${TABLE}.withIndex("by_creation").filter((row) => row.field === value).take(n)`],
  ],
  scan: [
    ["find eq gt gte lt lte", FILTER],
    ["groupBy aggregate distinct avg", TOTALS],
    ["search withSearchIndex", SEARCH],
    ["order", "A search gives its best match first. For another order, sort what it gives"],
  ],
  range: [
    ["contains like search", SEARCH],
    ["neq ne not in or", `${RANGE}. Test the rest with .filter((row) => ...) on the scan`],
  ],
  row: [["eq neq gt gte lt lte and or field", "filter() is given each row, as in .filter((row) => row.cents > 0)"]],
};

/** What only `capsule/*` has. */
export const CAPSULE_MEMBERS: Partial<Record<DatabasePart, string[]>> = {
  table: ["search", "insertMany"],
  scan: ["filter", "sum", "groups"],
};

const CAPSULE_SUMMARIES: Partial<Record<DatabasePart, string>> = {
  table: "It has get, withIndex, search, insert, insertMany, update and delete",
  scan: "It has order and filter, and ends in collect, take, first, count, sum, groups or paginate",
};

const PARTS: Record<DatabasePart, { title: string; otherwise?: string }> = {
  db: { title: "ctx.db" },
  table: { title: "A table", otherwise: "It has get, withIndex, insert, update and delete" },
  scan: { title: "A scan", otherwise: "It has order, and ends in collect, take, first, count or paginate" },
  range: { title: "An index's range", otherwise: RANGE },
  row: { title: "A row" },
};

/** For a name that this part lacks, and that is known from another database's API. */
export function habitMessage(part: DatabasePart, name: string, dialect: Dialect): string | undefined {
  if ((part === "table" || part === "scan") && Object.hasOwn(LEGACY_REPLACEMENTS, name))
    return legacyMessage(name as keyof typeof LEGACY_REPLACEMENTS);
  const habits = [...((dialect === "capsule" && CAPSULE_HABITS[part]) || []), ...HABITS[part]];
  const advice = habits.find(([names]) => names.split(" ").includes(name))?.[1];
  const isNew = dialect === "lakebed" && CAPSULE_MEMBERS[part]?.includes(name);
  const elsewhere = isNew ? `. Only an app that imports from capsule/server has ${name}(), and Lakebed runs none` : "";
  return advice && `${PARTS[part].title} has no ${name}. ${advice}${elsewhere}`;
}

/** For any name that this part lacks. */
export function missingMemberMessage(part: DatabasePart, name: string, dialect: Dialect): string | undefined {
  const summary = (dialect === "capsule" && CAPSULE_SUMMARIES[part]) || PARTS[part].otherwise;
  return habitMessage(part, name, dialect) ?? (summary && `${PARTS[part].title} has no ${name}. ${summary}`);
}

/** How each of a table's methods is called, for one who has passed it `where`, `data` or a list. */
export const TABLE_USAGE = { get: ONE, insert: INSERT, update: UPDATE, delete: DELETE };

export const usageOf = (method: string, dialect: Dialect): string | undefined =>
  dialect === "capsule" && method === "insert"
    ? `Use await ${TABLE}.insert({ field: value }) for one row, and insertMany(rows) for several`
    : Object.entries(TABLE_USAGE).find(([name]) => name === method)?.[1];
