import pLimit from "p-limit";
import { clock } from "../lib/clock.ts";
import { randomId } from "../lib/digest.ts";
import type { Row } from "../protocol/database.ts";
import { ApiError } from "../protocol/errors.ts";
import { formatMegabytes, MAX_STORED_VALUE_BYTES } from "../protocol/limits.ts";
import type { SchemaSpec } from "../protocol/manifest.ts";
import type { Sql, SqlExecutor } from "../storage/sql.ts";
import { overBudget } from "./budgets.ts";
import { Changes } from "./changes.ts";
import type { KeyRange } from "./keys.ts";
import { bytesOfRows } from "./spaces.ts";
import { type Index, keyOf, type StoredRow, Table } from "./table.ts";

export const MAX_ROW_BYTES = 1_000_000;
export const MAX_KEY_BYTES = 2048;
const BATCH_ROWS = 100;
const BATCH_BYTES = 4_000_000;
const NEW_ROW = "app_rows (space, tbl, id, json) VALUES (?, ?, ?, ?)";

export interface Found {
  num: number;
  stored: StoredRow;
}

/** The SQL adapter binds a `Buffer`'s whole backing store, which may be a shared pool. */
const blob = (key: Buffer) => new Uint8Array(key);

/** A capsule's rows and indexes in SQLite. An index is a run of `app_keys`, whose primary key SQLite searches. */
export class Store {
  readonly sql: Sql;
  readonly space: string;
  /** Signs cursors. */
  readonly secret: string;
  /** What has been committed since each running reader began. */
  readonly readers = new Set<Changes>();
  /** Whatever changes its rows or schema takes a turn. A mutation keeps its turn while it waits, but no transaction. */
  readonly turn = pLimit(1);
  /** What its rows may hold, as JSON. */
  readonly maxBytes: number | undefined;
  #schema: SchemaSpec = {};
  #tables = new Map<string, Table>();
  #indexNums = new Map<string, number>();
  #lastTime = 0;

  private constructor(sql: Sql, space: string, secret: string, maxBytes: number | undefined) {
    this.sql = sql;
    this.space = space;
    this.secret = secret;
    this.maxBytes = maxBytes;
  }

  static async open(sql: Sql, space: string, maxBytes?: number): Promise<Store> {
    const found = await sql.get<{ secret: string }>("SELECT secret FROM app_spaces WHERE space = ?", space);
    const store = new Store(sql, space, found?.secret ?? randomId(16), maxBytes);
    if (found) await store.reload(sql);
    else await sql.run("INSERT INTO app_spaces VALUES (?, ?, '{}', 0)", space, store.secret);
    return store;
  }

  /** Takes up the stored schema and indexes, after something else has changed them. */
  async reload(sql: SqlExecutor): Promise<void> {
    const found = await sql.get<{ schema: string }>("SELECT schema FROM app_spaces WHERE space = ?", this.space);
    this.#adopt(JSON.parse(found?.schema ?? "{}"), await this.#storedIndexes(sql));
  }

  get schema(): SchemaSpec {
    return this.#schema;
  }

  get tables(): Table[] {
    return [...this.#tables.values()];
  }

  table(name: string): Table {
    const table = this.#tables.get(name);
    if (!table) throw new ApiError("bad_request", `The schema has no table "${name}"`);
    return table;
  }

  /** Never the same twice, so that rows made in one millisecond keep their order. */
  nextTime(): string {
    this.#lastTime = Math.max(clock.now(), this.#lastTime + 1);
    return new Date(this.#lastTime).toISOString();
  }

  /** Builds and drops indexes. Rows are never touched, even a dropped table's. */
  applySchema(schema: SchemaSpec): Promise<void> {
    return this.sql.transaction(async (transaction) => {
      const json = JSON.stringify(schema);
      if (json === JSON.stringify(this.#schema)) return;
      const unused = await this.#storedIndexes(transaction);
      const nums = new Map<string, number>();
      for (const table of Object.entries(schema).map(([name, spec]) => new Table(name, spec))) {
        for (const index of table.indexes) {
          nums.set(index.signature, unused.get(index.signature) ?? (await this.#buildIndex(transaction, table, index)));
          unused.delete(index.signature);
        }
      }
      for (const num of unused.values()) {
        await transaction.run("DELETE FROM app_keys WHERE index_num = ?", num);
        await transaction.run("DELETE FROM app_indexes WHERE num = ?", num);
      }
      await transaction.run("UPDATE app_spaces SET schema = ? WHERE space = ?", json, this.space);
      this.#adopt(schema, nums);
    });
  }

  /** Runs `work` in a transaction, and tells running readers what it changed before any of them can see that. */
  transact<T>(work: (transaction: SqlExecutor, changes: Changes) => Promise<T>): Promise<T> {
    return this.sql.transaction(async (transaction) => {
      const changes = new Changes();
      const result = await work(transaction, changes);
      for (const reader of this.readers) for (const change of changes.all()) reader.add(change);
      return result;
    });
  }

  async isEmpty(): Promise<boolean> {
    for (const { name } of this.tables) {
      if (await this.sql.get("SELECT 1 FROM app_rows WHERE space = ? AND tbl = ? LIMIT 1", this.space, name))
        return false;
    }
    return true;
  }

  async find(sql: SqlExecutor, table: Pick<Table, "name">, id: string): Promise<Found | undefined> {
    const found = await sql.get<{ num: number; json: string }>(
      "SELECT num, json FROM app_rows WHERE space = ? AND tbl = ? AND id = ?",
      this.space,
      table.name,
      id,
    );
    return found && { num: found.num, stored: JSON.parse(found.json) };
  }

  /** Fails as soon as it has read past `maxBytes`, so that large rows cannot fill the isolate's memory. */
  async scan(
    sql: SqlExecutor,
    table: Table,
    index: Index,
    range: KeyRange,
    { descending = false, limit = 1, maxBytes = 0 },
  ): Promise<Row[]> {
    // One value for all rows, since each costs a call into the runtime. A row too large to join them comes as its number.
    const found = await sql.get<{ items: string | null }>(
      `SELECT group_concat(item) AS items FROM (
        SELECT iif(octet_length(json) < ?, json, num) AS item FROM app_keys CROSS JOIN app_rows ON num = row_num
        WHERE index_num = ? AND key >= ? AND key < ? ORDER BY key ${descending ? "DESC" : "ASC"} LIMIT ?
      )`,
      Math.floor(MAX_STORED_VALUE_BYTES / (limit + 1)),
      this.#numOf(index),
      blob(range.from),
      blob(range.to),
      limit,
    );
    const items: (StoredRow | number)[] = JSON.parse(`[${found?.items ?? ""}]`);
    const rows: Row[] = [];
    let bytes = 0;
    for (const item of items) {
      if (typeof item !== "number") {
        rows.push(table.present(item));
        continue;
      }
      const large = await sql.get<{ json: string }>("SELECT json FROM app_rows WHERE num = ?", item);
      bytes += large?.json.length ?? 0;
      if (bytes > maxBytes) throw overBudget("bytes");
      // One that is missing was deleted just now, so the view reads again.
      if (large) rows.push(table.present(JSON.parse(large.json)));
    }
    return rows;
  }

  async count(sql: SqlExecutor, index: Index, { from, to }: KeyRange): Promise<number> {
    const query = "SELECT count(*) AS total FROM app_keys WHERE index_num = ? AND key >= ? AND key < ?";
    return (await sql.get<{ total: number }>(query, this.#numOf(index), blob(from), blob(to)))?.total ?? 0;
  }

  /** Every row of a table, even of one that the schema has dropped. A batch of large rows is short, to bound memory. */
  async *batches(sql: SqlExecutor, table: string): AsyncGenerator<Found[]> {
    for (let after = ""; ; ) {
      const batch = await sql.all<{ num: number; id: string; json: string }>(
        `SELECT num, id, json FROM app_rows WHERE num IN (
          SELECT num FROM (
            SELECT num, sum(bytes) OVER (ORDER BY id) - bytes AS bytes_before FROM (
              SELECT num, id, octet_length(json) AS bytes FROM app_rows
              WHERE space = ? AND tbl = ? AND id > ? ORDER BY id LIMIT ${BATCH_ROWS}
            )
          ) WHERE bytes_before < ${BATCH_BYTES}
        ) ORDER BY id`,
        this.space,
        table,
        after,
      );
      const last = batch.at(-1);
      if (!last) return;
      yield batch.map(({ num, json }) => ({ num, stored: JSON.parse(json) }));
      after = last.id;
    }
  }

  async *each(sql: SqlExecutor, { name }: Pick<Table, "name">): AsyncGenerator<Found> {
    for await (const batch of this.batches(sql, name)) yield* batch;
  }

  /** Inserts a row as it is, even into a table that the schema has dropped. */
  async add(sql: SqlExecutor, changes: Changes, name: string, row: StoredRow): Promise<void> {
    const table = this.#tables.get(name);
    if (table) await this.write(sql, changes, table, undefined, row);
    else await insert(sql, NEW_ROW, this.space, name, row.id, await this.#checkedJson(sql, name, undefined, row));
  }

  /** Inserts, replaces or deletes one row, with its keys. */
  async write(
    sql: SqlExecutor,
    changes: Changes,
    table: Table,
    old: Found | undefined,
    next: StoredRow | undefined,
  ): Promise<void> {
    const before = old && table.present(old.stored);
    const after = next && table.present(next);
    const id = next?.id ?? old?.stored.id ?? "";
    const json = next ? await this.#checkedJson(sql, table.name, old?.stored, next) : "";
    const keys = table.indexes.map((index) => ({
      index,
      was: before && keyOf(index, before),
      is: after && this.#checkedKey(table, index, after),
    }));

    let num = old?.num ?? 0;
    if (!next) await sql.run("DELETE FROM app_rows WHERE num = ?", num);
    else if (old) await sql.run("UPDATE app_rows SET json = ? WHERE num = ?", json, num);
    else num = await insert(sql, NEW_ROW, this.space, table.name, id, json);

    for (const { index, was, is } of keys) {
      if (was && is?.equals(was)) continue;
      if (was) await sql.run("DELETE FROM app_keys WHERE index_num = ? AND key = ?", this.#numOf(index), blob(was));
      if (is) await sql.run("INSERT INTO app_keys VALUES (?, ?, ?)", this.#numOf(index), blob(is), num);
    }
    changes.add({ table: table.name, id, before, after });
  }

  /** Throws where `write` would refuse the row itself. Gives its size. */
  checkRow(table: Table, row: StoredRow): number {
    const bytes = checkedBytes(table.name, JSON.stringify(row));
    const shown = table.present(row);
    for (const index of table.indexes) this.#checkedKey(table, index, shown);
    return bytes;
  }

  async #checkedJson(sql: SqlExecutor, table: string, old: StoredRow | undefined, next: StoredRow): Promise<string> {
    const json = JSON.stringify(next);
    const bytes = checkedBytes(table, json);
    await this.checkRoom(sql, bytes - (old ? Buffer.byteLength(JSON.stringify(old)) : 0));
    return json;
  }

  async checkRoom(sql: SqlExecutor, moreBytes: number): Promise<void> {
    if (this.maxBytes === undefined || moreBytes <= 0) return;
    if ((await bytesOfRows(sql, this.space)) + moreBytes > this.maxBytes)
      throw new ApiError(
        "bad_request",
        `This app's database is full: it holds at most ${formatMegabytes(this.maxBytes)}`,
      );
  }

  #checkedKey(table: Table, index: Index, row: Row): Buffer {
    const key = keyOf(index, row);
    if (key.length <= MAX_KEY_BYTES) return key;
    const limit = `at most ${MAX_KEY_BYTES} bytes together, with the row's time and id`;
    throw new ApiError(
      "bad_request",
      `The fields of the index ${table.name}.${index.name} hold ${limit}. Limit their length before writing, or index a shorter field`,
    );
  }

  #numOf(index: Index): number {
    const num = this.#indexNums.get(index.signature);
    if (num === undefined) throw new ApiError("bad_request", "The schema changed during this call");
    return num;
  }

  #adopt(schema: SchemaSpec, indexNums: Map<string, number>): void {
    this.#schema = schema;
    this.#tables = new Map(Object.entries(schema).map(([name, spec]) => [name, new Table(name, spec)]));
    this.#indexNums = indexNums;
  }

  async #storedIndexes(sql: SqlExecutor): Promise<Map<string, number>> {
    const rows = await sql.all<{ num: number; signature: string }>(
      "SELECT * FROM app_indexes WHERE space = ?",
      this.space,
    );
    return new Map(rows.map(({ num, signature }) => [signature, num]));
  }

  async #buildIndex(sql: SqlExecutor, table: Table, index: Index): Promise<number> {
    const indexNum = await insert(sql, "app_indexes (space, signature) VALUES (?, ?)", this.space, index.signature);
    for await (const { num, stored } of this.each(sql, table)) {
      await sql.run(
        "INSERT INTO app_keys VALUES (?, ?, ?)",
        indexNum,
        blob(this.#checkedKey(table, index, table.present(stored))),
        num,
      );
    }
    return indexNum;
  }
}

function checkedBytes(table: string, json: string): number {
  const bytes = Buffer.byteLength(json);
  if (bytes <= MAX_ROW_BYTES) return bytes;
  throw new ApiError(
    "bad_request",
    `One row of ${table} holds at most ${MAX_ROW_BYTES} bytes, in all its fields as JSON. Split it into several rows, and keep files in storage`,
  );
}

async function insert(sql: SqlExecutor, into: string, ...values: string[]): Promise<number> {
  return (await sql.get<{ num: number }>(`INSERT INTO ${into} RETURNING num`, ...values))?.num ?? 0;
}
