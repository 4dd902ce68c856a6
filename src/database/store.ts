import pLimit from "p-limit";
import { clock } from "../lib/clock.ts";
import { randomId } from "../lib/digest.ts";
import type { Row } from "../protocol/database.ts";
import { ApiError } from "../protocol/errors.ts";
import { formatMegabytes, MAX_STORED_VALUE_BYTES } from "../protocol/limits.ts";
import type { SchemaSpec } from "../protocol/manifest.ts";
import type { Sql, SqlExecutor } from "../storage/sql.ts";
import { MS_PER } from "./batches.ts";
import { TooManyBytes } from "./budgets.ts";
import { Changes } from "./changes.ts";
import { Indexes, keyTooLong, MAX_KEY_BYTES } from "./indexes.ts";
import { blob, justAfter, type KeyRange } from "./keys.ts";
import { owedBy, withOwed } from "./owed.ts";
import { checkedBytes } from "./row-size.ts";
import { bytesOfRows, knownRows } from "./spaces.ts";
import { type Index, keyOf, readSignature, type StoredRow, Table } from "./table.ts";
import { checkClashes } from "./unique.ts";

export interface Found {
  num: number;
  stored: StoredRow;
}

/** A row that is too large to be read with the others. */
type Large = [num: number, id: string];

/** A capsule's rows and indexes in SQLite. An index is a run of `app_keys`, whose primary key SQLite searches. */
export class Store {
  readonly sql: Sql;
  /** Signs cursors. */
  readonly secret: string;
  /** What has been committed since each running reader began. */
  readonly readers = new Set<Changes>();
  /** Grows as the readers are told of a commit. */
  commits = 0;
  /** Whatever changes its rows or schema takes a turn. A mutation keeps its turn while it waits, but no transaction. */
  readonly turn = pLimit(1);
  /** What its rows may hold, as JSON. */
  readonly maxBytes: number | undefined;
  /** Each is told of every write as it is made, even of one that is then rolled back. A deletion has no row. */
  readonly observers = new Set<(table: string, row: StoredRow | undefined) => void>();
  /** By table, the migrations that a row which is added now has not had. */
  owedByNewRows = new Map<string, string[]>();
  #schema: SchemaSpec = {};
  #tables = new Map<string, Table>();
  #indexes: Indexes;
  #lastTime = 0;
  #fixedTime: number | undefined;

  private constructor(sql: Sql, secret: string, maxBytes: number | undefined, schema: SchemaSpec, indexes: Indexes) {
    this.sql = sql;
    this.secret = secret;
    this.maxBytes = maxBytes;
    this.#indexes = indexes;
    this.#adopt(schema);
  }

  /** Makes the space if there is none. */
  static async open(sql: Sql, space: string, maxBytes?: number): Promise<Store> {
    const query = "SELECT secret, schema FROM app_spaces WHERE space = ?";
    const found = await sql.get<{ secret: string; schema: string }>(query, space);
    const { secret, schema } = found ?? { secret: randomId(16), schema: "{}" };
    if (!found) await sql.run("INSERT INTO app_spaces VALUES (?, ?, ?, 0)", space, secret, schema);
    return new Store(sql, secret, maxBytes, JSON.parse(schema), await new Indexes(space).load(sql));
  }

  /** It changes with `become`, so read it in the transaction or the turn that needs it. */
  get space(): string {
    return this.#indexes.space;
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
    this.#lastTime = Math.max(this.#fixedTime ?? clock.now(), this.#lastTime + 1);
    return new Date(this.#lastTime).toISOString();
  }

  /** Rows are written at this time from now on. With none, they follow the machine's clock again. */
  fixTime(time: number | undefined): void {
    if ((time ?? clock.now()) < (this.#fixedTime ?? clock.now())) this.#lastTime = 0;
    this.#fixedTime = time;
  }

  /** The same rows under another schema, to read. Its indexes work once it has built them. */
  under(schema: SchemaSpec): Store {
    return new Store(this.sql, this.secret, this.maxBytes, schema, this.#indexes);
  }

  /** Builds those that its schema needs and its space lacks, while writes go on. It takes up a half-built one. */
  buildIndexes(): Promise<void> {
    return this.#indexes.build(this.sql, this.tables);
  }

  numOf(index: Index): number {
    return this.#indexes.numOf(index);
  }

  /** Throws, and names them, if rows have the same values in a unique index. Its indexes are built. */
  async checkUnique(sql: SqlExecutor = this.sql): Promise<void> {
    for (const table of this.tables)
      for (const index of table.uniques) await checkClashes(sql, table, index, this.numOf(index));
  }

  /** Leaves those that its schema does not need to the sweep. */
  discardOtherIndexes(transaction: SqlExecutor): Promise<void> {
    return this.#indexes.keepOnly(transaction, this.tables);
  }

  /**
   * Takes the space and the schema of a store whose indexes are built. No row is touched, even a dropped table's. The
   * caller has the turn, and nothing that can fail may follow in the transaction.
   */
  async become(transaction: SqlExecutor, next: Store): Promise<void> {
    await next.checkUnique(transaction);
    const values = [JSON.stringify(next.schema), this.secret, next.space];
    await transaction.run("UPDATE app_spaces SET schema = ?, secret = ? WHERE space = ?", ...values);
    await next.discardOtherIndexes(transaction);
    this.#indexes = next.#indexes;
    this.#lastTime = Math.max(this.#lastTime, next.#lastTime);
    this.#adopt(next.schema);
  }

  /** For a store that nothing else uses yet. */
  async applySchema(schema: SchemaSpec): Promise<void> {
    const next = this.under(schema);
    await next.buildIndexes();
    await this.sql.transaction((transaction) => this.become(transaction, next));
  }

  /** Runs `work` in a transaction, and tells running readers what it changed before any of them can see that. */
  transact<T>(work: (transaction: SqlExecutor, changes: Changes) => Promise<T>): Promise<T> {
    return this.sql.transaction(async (transaction) => {
      const changes = new Changes();
      const result = await work(transaction, changes);
      for (const reader of this.readers) for (const change of changes.all()) reader.add(change);
      this.commits++;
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
    const rows: Row[] = [];
    let bytes = 0;
    for (const item of await this.#itemsIn(sql, index, range, descending, limit)) {
      if (!Array.isArray(item)) {
        rows.push(table.present(item));
        continue;
      }
      const json = await jsonOf(sql, item);
      bytes += json?.length ?? 0;
      if (bytes > maxBytes) throw new TooManyBytes();
      if (json) rows.push(table.present(JSON.parse(json)));
    }
    return rows;
  }

  /** As `scan`, but a large row is read only once it is asked for, and not if it is left out. */
  async *walk(
    sql: SqlExecutor,
    table: Table,
    index: Index,
    range: KeyRange,
    { descending, limit, leavesOut }: { descending: boolean; limit: number; leavesOut(id: string): boolean },
  ): AsyncGenerator<Row> {
    for (const item of await this.#itemsIn(sql, index, range, descending, limit)) {
      if (!Array.isArray(item)) {
        if (!leavesOut(item.id)) yield table.present(item);
        continue;
      }
      const json = !leavesOut(item[1]) && (await jsonOf(sql, item));
      if (json) yield table.present(JSON.parse(json));
    }
  }

  async #itemsIn(
    sql: SqlExecutor,
    index: Index,
    range: KeyRange,
    descending: boolean,
    limit: number,
  ): Promise<(StoredRow | Large)[]> {
    // One value for all rows, since each costs a call into the runtime.
    const found = await sql.get<{ items: string | null }>(
      `SELECT group_concat(item) AS items FROM (
        SELECT iif(octet_length(json) < ?, json, json_array(num, id)) AS item
        FROM app_keys CROSS JOIN app_rows ON num = row_num
        WHERE index_num = ? AND key >= ? AND key < ? ORDER BY key ${descending ? "DESC" : "ASC"} LIMIT ?
      )`,
      Math.floor(MAX_STORED_VALUE_BYTES / (limit + 1)),
      this.#indexes.numOf(index),
      blob(range.from),
      blob(range.to),
      limit,
    );
    return JSON.parse(`[${found?.items ?? ""}]`);
  }

  async count(sql: SqlExecutor, index: Index, { from, to }: KeyRange): Promise<number> {
    const isWholeTable = from.length === 0 && to.equals(justAfter(from));
    const known = isWholeTable ? await knownRows(sql, this.space, readSignature(index.signature).table) : undefined;
    if (known !== undefined) return known;
    const query = "SELECT count(*) AS total FROM app_keys WHERE index_num = ? AND key >= ? AND key < ?";
    return (await sql.get<{ total: number }>(query, this.#indexes.numOf(index), blob(from), blob(to)))?.total ?? 0;
  }

  /** The row with the lowest key in a range, as it is stored. */
  async first(sql: SqlExecutor, index: Index, { from, to }: KeyRange): Promise<Found | undefined> {
    const found = await sql.get<{ num: number; json: string }>(
      `SELECT num, json FROM app_keys CROSS JOIN app_rows ON num = row_num
       WHERE index_num = ? AND key >= ? AND key < ? ORDER BY key LIMIT 1`,
      ...[this.#indexes.numOf(index), blob(from), blob(to)],
    );
    return found && { num: found.num, stored: JSON.parse(found.json) };
  }

  /** As `count`, with pauses. So rows that are written meanwhile may or may not be counted. */
  countInBatches(index: Index, range: KeyRange): Promise<number> {
    return this.#indexes.count(this.sql, index, range);
  }

  /** As `write`, for a store that has no readers, and even into a table that the schema has dropped. */
  async put(sql: SqlExecutor, table: string, old: Found | undefined, next: StoredRow | undefined): Promise<number> {
    const json = next ? await this.#checkedJson(sql, table, old?.stored, next) : "";
    let num = old?.num ?? 0;
    if (!next) await sql.run("DELETE FROM app_rows WHERE num = ?", num);
    else if (old) await sql.run("UPDATE app_rows SET json = ? WHERE num = ?", json, num);
    else {
      const insert = "INSERT INTO app_rows (space, tbl, id, json) VALUES (?, ?, ?, ?) RETURNING num";
      num = (await sql.get<{ num: number }>(insert, this.space, table, next.id, json))?.num ?? 0;
    }
    const ms = await this.#indexes.write(sql, table, this.#tables.get(table)?.indexes ?? [], num, old?.stored, next);
    for (const observer of this.observers) observer(table, next);
    return MS_PER.writtenRow + ms + json.length * MS_PER.byte;
  }

  /** Inserts, replaces or deletes one row, with its keys. Gives about how many milliseconds that took. */
  async write(
    sql: SqlExecutor,
    changes: Changes,
    table: Table,
    old: Found | undefined,
    next: StoredRow | undefined,
  ): Promise<number> {
    const owed = old ? owedBy(old.stored) : (this.owedByNewRows.get(table.name) ?? []);
    const ms = await this.put(sql, table.name, old, next && withOwed(next, owed));
    const [before, after] = [old?.stored, next].map((row) => row && table.present(row));
    changes.add({ table: table.name, id: next?.id ?? old?.stored.id ?? "", before, after, num: old?.num });
    return ms;
  }

  /** Throws where `write` would refuse the row itself. Gives its size. */
  checkRow(table: Table, row: StoredRow): number {
    const bytes = checkedBytes(table.name, JSON.stringify(row));
    const shown = table.present(row);
    const tooLong = table.indexes.find((index) => keyOf(index, shown).length > MAX_KEY_BYTES);
    if (tooLong) throw keyTooLong(table.name, tooLong.name);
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

  #adopt(schema: SchemaSpec): void {
    this.#schema = schema;
    this.#tables = new Map(Object.entries(schema).map(([name, spec]) => [name, new Table(name, spec)]));
  }
}

/** One that is missing was deleted just now, so the view reads again. */
async function jsonOf(sql: SqlExecutor, [num]: Large): Promise<string | undefined> {
  return (await sql.get<{ json: string }>("SELECT json FROM app_rows WHERE num = ?", num))?.json;
}
