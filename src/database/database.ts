import { Pace } from "../lib/pace.ts";
import type { Row } from "../protocol/database.ts";
import { ApiError, isApiError, parseInput } from "../protocol/errors.ts";
import type { Dialect } from "../protocol/sdk.ts";
import { Spending } from "./budgets.ts";
import { Changes, Reads } from "./changes.ts";
import { REQUESTS, type Request } from "./requests.ts";
import { performScan } from "./scans.ts";
import type { SharedReads } from "./shared-reads.ts";
import type { Store } from "./store.ts";
import type { Table } from "./table.ts";
import { View } from "./view.ts";
import type { Writer } from "./writer.ts";

const MS_PER = { request: 0.1, byte: 2e-5, countedRow: 1e-4, insertedRow: 0.04 };

const IN_ACTIONS: Record<Dialect, string> = {
  lakebed: "",
  capsule: ". In an action or a job, write with await ctx.transaction((tx) => tx.db...)",
};

interface Options {
  writer?: Writer;
  /** What has been committed since a reader began. */
  since?: Changes;
  shared?: SharedReads;
  /** Whose requests and budgets apply. */
  dialect?: Dialect;
}

/** `ctx.db` for one handler call. It may write only through a `Writer`. */
export class Database {
  readonly reads = new Reads();
  readonly #view: View;
  readonly #store: Store;
  readonly #writer: Writer | undefined;
  readonly #dialect: Dialect;
  readonly #spending: Spending;
  readonly #abandoned = new AbortController();
  readonly #pace = new Pace(this.#abandoned.signal);
  #last: Promise<unknown> = Promise.resolve();

  constructor(store: Store, { writer, since = new Changes(), shared, dialect = "lakebed" }: Options = {}) {
    this.#view = new View(store, writer ?? { sql: store.sql, changes: since, seen: "before", shared }, this.#pace);
    this.#store = store;
    this.#writer = writer;
    this.#dialect = dialect;
    this.#spending = new Spending(dialect);
  }

  get canWrite(): boolean {
    return this.#writer !== undefined;
  }

  /** Requests run in order. After one fails, so does every later one: a handler cannot recover from it. */
  request(argument: unknown): Promise<unknown> {
    this.#last = this.#last.then(async () => {
      const { spent } = this.#spending;
      const { bytes } = spent;
      const request = parseInput(REQUESTS[this.#dialect], argument);
      const answer = await this.#perform(request);
      const counted = request.op === "count" ? Number(answer) : 0;
      await this.#pace.spend(MS_PER.request + (spent.bytes - bytes) * MS_PER.byte + counted * MS_PER.countedRow);
      return answer;
    });
    return this.#last;
  }

  /** Waits for requests that the handler did not await, and throws the first failure, or that of a unique index. */
  async finish(): Promise<void> {
    await this.#last;
    if (!this.#abandoned.signal.aborted) await this.#writer?.checkUnique();
  }

  /** For a handler that has failed: what it still asks for stops at the next pause. */
  abandon(): void {
    this.#abandoned.abort(new ApiError("bad_request", "The call has ended"));
  }

  async #perform(request: Request): Promise<unknown> {
    const [store, spending] = [this.#store, this.#spending];
    if ("index" in request) return performScan({ store, view: this.#view, reads: this.reads, spending }, request);
    const table = store.table(request.table);
    if (request.op === "get") {
      spending.spend("gets", 1);
      this.reads.addRow(table.name, request.id);
      const row = await this.#view.get(table, request.id);
      return row ? spending.returned([row])[0] : null;
    }
    if (request.op === "getMany") return this.#getMany(table, request.ids);

    const writer = this.#writer;
    if (!writer)
      throw new ApiError(
        "bad_request",
        `${table.name}.${request.op}() is not allowed here: only a mutation or a writing endpoint can write${IN_ACTIONS[this.#dialect]}`,
      );
    spending.spend("writes", request.op === "insertMany" ? request.rows.length : 1);
    if (request.op === "delete") return writer.delete(table, request.id);
    if (request.op === "update") {
      const row = await writer.update(table, request.id, table.checkPatch(request.values));
      return row ? table.present(row) : null;
    }
    return request.op === "insert"
      ? this.#insert(writer, table, request.values)
      : this.#insertMany(writer, table, request.rows);
  }

  async #getMany(table: Table, ids: string[]): Promise<(Row | null)[]> {
    this.#spending.spend("gets", ids.length);
    const asked = Map.groupBy(ids, (id) => id);
    for (const id of asked.keys()) this.reads.addRow(table.name, id);
    const found = new Map<string, Row>();
    for await (const row of this.#view.each(table, [...asked.keys()])) {
      found.set(row.id, row);
      this.#spending.spend("bytes", Buffer.byteLength(JSON.stringify(row)) * (asked.get(row.id)?.length ?? 1));
    }
    return ids.map((id) => found.get(id) ?? null);
  }

  async #insert(writer: Writer, table: Table, values: Record<string, unknown>): Promise<Row> {
    const now = this.#store.nextTime();
    const row = { ...table.checkInsert(values), id: crypto.randomUUID(), createdAt: now, updatedAt: now };
    await writer.insert(table, row);
    return table.present(row);
  }

  async #insertMany(writer: Writer, table: Table, list: Record<string, unknown>[]): Promise<Row[]> {
    const rows: Row[] = [];
    for (const [place, values] of list.entries()) {
      const row = await this.#insert(writer, table, values).catch((error) => {
        throw isApiError(error) ? new ApiError(error.code, `rows[${place}]: ${error.message}`) : error;
      });
      // Defaults can make the answer far larger than the request.
      rows.push(this.#spending.returned(row));
      await this.#pace.spend(MS_PER.insertedRow);
    }
    return rows;
  }
}
