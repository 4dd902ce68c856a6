import * as z from "zod";
import { Pace } from "../lib/pace.ts";
import type { Row } from "../protocol/database.ts";
import { ApiError, parseInput } from "../protocol/errors.ts";
import { DATABASE_BUDGETS, type DatabaseBudget, overBudget } from "./budgets.ts";
import { Changes, Reads } from "./changes.ts";
import { readCursor, signCursor } from "./cursor.ts";
import { justAfter, type KeyRange } from "./keys.ts";
import type { SharedReads } from "./shared-reads.ts";
import type { Store } from "./store.ts";
import { keyOf } from "./table.ts";
import { View } from "./view.ts";
import type { Writer } from "./writer.ts";

const MS_PER = { request: 0.1, byte: 2e-5, countedRow: 1e-4 };

const table = z.string();
const id = z.string(
  "A row's id is a string, as in get(row.id), update(row.id, patch) and delete(row.id). To find rows by a field, use withIndex",
);
const values = z.record(z.string(), z.unknown(), "Give the row's fields, as in insert(values) and update(id, patch)");
const scan = {
  table,
  index: z.string(),
  range: z.array(
    z.object({ op: z.enum(["eq", "gt", "gte", "lt", "lte"]), field: z.string(), value: z.unknown().optional() }),
  ),
  order: z.enum(["asc", "desc"], 'Use "asc" or "desc". The index decides which fields the rows are sorted by'),
};

const Request = z.discriminatedUnion("op", [
  z.object({ op: z.literal("get"), table, id }),
  z.object({ op: z.literal("insert"), table, values }),
  z.object({ op: z.literal("update"), table, id, values }),
  z.object({ op: z.literal("delete"), table, id }),
  z.object({ op: z.enum(["collect", "count"]), ...scan }),
  z.object({ op: z.literal("take"), ...scan, count: z.int().min(0) }),
  z.object({ op: z.literal("paginate"), ...scan, cursor: z.string().nullish(), numItems: z.int().min(1) }),
]);
type Request = z.infer<typeof Request>;
type Scan = Extract<Request, { index: string }>;

/** The scan that passes the budget may be a small one, after others that spent it. */
function tooManyRows(request: Scan, earlier: number): string {
  const left = DATABASE_BUDGETS.rows.limit - earlier;
  const asked =
    request.op === "take" ? request.count : request.op === "paginate" ? `{ numItems: ${request.numItems} }` : "";
  const call = `${request.op}(${asked}) on ${request.table}.${request.index}`;
  if (earlier > 0) return `Earlier reads took ${earlier}, which left ${left} for ${call}, so ask for fewer in each`;
  return `${call} alone has more, so ${request.op === "collect" ? "use take(n) or paginate()" : `ask for at most ${left}`}`;
}

/** `ctx.db` for one handler call. It may write only through a `Writer`. */
export class Database {
  readonly reads = new Reads();
  readonly #view: View;
  readonly #store: Store;
  readonly #writer: Writer | undefined;
  readonly #pace = new Pace();
  readonly #spent = { rows: 0, bytes: 0, scans: 0, gets: 0, writes: 0 };
  #last: Promise<unknown> = Promise.resolve();

  /** `since` is what has been committed since a reader began. */
  constructor(
    store: Store,
    { writer, since = new Changes(), shared }: { writer?: Writer; since?: Changes; shared?: SharedReads } = {},
  ) {
    this.#view = new View(store, writer ?? { sql: store.sql, changes: since, seen: "before", shared });
    this.#store = store;
    this.#writer = writer;
  }

  get canWrite(): boolean {
    return this.#writer !== undefined;
  }

  /** Requests run in order. After one fails, so does every later one: a handler cannot recover from it. */
  request(argument: unknown): Promise<unknown> {
    this.#last = this.#last.then(async () => {
      const { bytes } = this.#spent;
      const answer = await this.#perform(parseInput(Request, argument));
      const counted = typeof answer === "number" ? answer : 0;
      await this.#pace.spend(MS_PER.request + (this.#spent.bytes - bytes) * MS_PER.byte + counted * MS_PER.countedRow);
      return answer;
    });
    return this.#last;
  }

  /** Waits for requests that the handler did not await, and throws the first failure. */
  async finish(): Promise<void> {
    await this.#last;
  }

  #spend(budget: DatabaseBudget, amount: number, cause?: (earlier: number) => string): void {
    const earlier = this.#spent[budget];
    this.#spent[budget] += amount;
    if (this.#spent[budget] > DATABASE_BUDGETS[budget].limit) throw overBudget(budget, cause?.(earlier));
  }

  #returned(rows: Row[]): Row[] {
    this.#spend("bytes", Buffer.byteLength(JSON.stringify(rows)));
    return rows;
  }

  async #perform(request: Request): Promise<unknown> {
    if ("index" in request) return this.#scan(request);
    const store = this.#store;
    const table = store.table(request.table);
    if (request.op === "get") {
      this.#spend("gets", 1);
      this.reads.addRow(table.name, request.id);
      const row = await this.#view.get(table, request.id);
      return row ? this.#returned([row])[0] : null;
    }

    const writer = this.#writer;
    if (!writer)
      throw new ApiError(
        "bad_request",
        `${table.name}.${request.op}() is not allowed here: only a mutation or a writing endpoint can write`,
      );
    this.#spend("writes", 1);
    if (request.op === "delete") return writer.delete(table, request.id);
    if (request.op === "update") {
      const row = await writer.update(table, request.id, table.checkPatch(request.values));
      return row ? table.present(row) : null;
    }
    const now = store.nextTime();
    const row = { ...table.checkInsert(request.values), id: crypto.randomUUID(), createdAt: now, updatedAt: now };
    await writer.insert(table, row);
    return table.present(row);
  }

  async #scan(request: Scan): Promise<unknown> {
    const table = this.#store.table(request.table);
    const index = table.index(request.index);
    const whole = table.rangeOf(index, request.range);
    const descending = request.order === "desc";
    this.#spend("scans", 1);
    this.reads.scans.push(request);

    /** Gives `count` rows at most, and reads `ahead` more. Its result cannot depend on any key past the last one read. */
    const read = async (range: KeyRange, count: number, ahead: number) => {
      const limit = Math.min(count, DATABASE_BUDGETS.rows.limit - this.#spent.rows + 1) + ahead;
      const maxBytes = DATABASE_BUDGETS.bytes.limit - this.#spent.bytes;
      const rows = await this.#view.scan(table, index, range, { descending, limit, maxBytes }).catch((error) => {
        // A later write may mend it.
        this.reads.addRange(table.name, index, range);
        throw error;
      });
      const last = rows[limit - 1];
      const edge = last && (descending ? { from: keyOf(index, last) } : { to: justAfter(keyOf(index, last)) });
      this.reads.addRange(table.name, index, { ...range, ...edge });
      this.#spend("rows", Math.min(rows.length, count), (earlier) => tooManyRows(request, earlier));
      return this.#returned(rows);
    };

    if (request.op === "take") return read(whole, request.count, 0);
    if (request.op !== "paginate") {
      if (request.op === "collect") return read(whole, Number.POSITIVE_INFINITY, 0);
      this.reads.addRange(table.name, index, whole);
      return this.#view.count(table, index, whole);
    }
    const scope = [index.signature, request.order, whole.from.toString("hex"), whole.to.toString("hex")].join();
    const after = request.cursor ? readCursor(this.#store.secret, scope, request.cursor) : undefined;
    const rest = after && (descending ? { to: after } : { from: justAfter(after) });
    const rows = await read({ ...whole, ...rest }, request.numItems, 1);
    const last = rows.length > request.numItems ? rows[request.numItems - 1] : undefined;
    const continueCursor = last ? signCursor(this.#store.secret, scope, keyOf(index, last)) : null;
    return { page: rows.slice(0, request.numItems), isDone: !last, continueCursor };
  }
}
