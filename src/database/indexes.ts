import { Pace } from "../lib/pace.ts";
import { ApiError } from "../protocol/errors.ts";
import { isSameValue } from "../protocol/field-values.ts";
import type { Sql, SqlExecutor } from "../storage/sql.ts";
import { BATCH_MS, costOf, MS_PER, nextBatch, readBatch } from "./batches.ts";
import { blob, type KeyRange } from "./keys.ts";
import { putWords } from "./search/postings.ts";
import { NO_SPACE } from "./spaces.ts";
import { type Index, readSignature, type StoredRow, type Table, USER_INDEX } from "./table.ts";
import { noteClashes, prefixOf } from "./unique.ts";

export const MAX_KEY_BYTES = 2048;
const COUNTED_AT_ONCE = 20_000;
const MS_PER_COUNTED_KEY = 2e-4;

type StoredIndex = ReturnType<typeof readSignature> & { num: number; signature: string };

export function keyTooLong(table: string, index: string): ApiError {
  const limit = `at most ${MAX_KEY_BYTES} bytes together, with the row's time and id`;
  return new ApiError(
    "bad_request",
    `The fields of the index ${table}.${index} hold ${limit}. Limit their length before writing, or index a shorter field`,
  );
}

const signaturesOf = (tables: Table[]) =>
  new Set(
    tables
      .flatMap(({ indexes, searches, userIndexes }) => [...indexes, ...searches, ...userIndexes.values()])
      .map((index) => index.signature),
  );

/**
 * All of one space's indexes. Writers keep every one of them current, even one that is being built for a schema that is
 * not yet theirs. So a build has only the older rows to do, and can go on from where it was after a crash.
 */
export class Indexes {
  readonly space: string;
  #bySignature = new Map<string, StoredIndex>();
  #byTable = new Map<string, StoredIndex[]>();

  constructor(space: string) {
    this.space = space;
  }

  async load(sql: SqlExecutor): Promise<this> {
    const query = "SELECT num, signature FROM app_indexes WHERE space = ?";
    const rows = await sql.all<{ num: number; signature: string }>(query, this.space);
    const indexes = rows.map((row) => ({ ...row, ...readSignature(row.signature) }));
    this.#bySignature = new Map(indexes.map((index) => [index.signature, index]));
    this.#byTable = Map.groupBy(indexes, ({ table }) => table);
    return this;
  }

  numOf({ signature }: Index): number {
    const num = this.#bySignature.get(signature)?.num;
    if (num === undefined) throw new ApiError("bad_request", "The schema changed during this call");
    return num;
  }

  /** Moves a row's keys and words, and gives about how many milliseconds that took. `declared` are those of the writer's schema. */
  async write(
    sql: SqlExecutor,
    table: string,
    declared: Index[],
    rowNum: number,
    old: StoredRow | undefined,
    next: StoredRow | undefined,
  ): Promise<number> {
    let ms = 0;
    for (const { num, name, kind, signature, keyOf, valuesOf } of this.#byTable.get(table) ?? []) {
      ms += MS_PER.writtenKey;
      if (kind === "search") {
        const [was, is] = [old, next].map((row) => row && [row.createdAt, valuesOf(row)]);
        if (!isSameValue(was, is)) ms += await putWords(sql, num, rowNum, next, next ? valuesOf(next) : []);
        continue;
      }
      const [was, is] = [old && keyOf(old), next && keyOf(next)];
      if (was && is?.equals(was)) continue;
      if (was) await sql.run("DELETE FROM app_keys WHERE index_num = ? AND key = ?", num, blob(was));
      const fits = is && is.length <= MAX_KEY_BYTES;
      if (fits) await sql.run("INSERT INTO app_keys VALUES (?, ?, ?)", num, blob(is), rowNum);
      if (kind === "unique")
        await noteClashes(sql, num, old && prefixOf(valuesOf(old)), next && prefixOf(valuesOf(next)));
      if (fits || !next) continue;
      if (declared.some((index) => index.signature === signature)) throw keyTooLong(table, name);
      if (name !== USER_INDEX) {
        // The write is sound under its own schema. It is the build that must fail, so it is sent back to this row.
        const rewind = "UPDATE app_indexes SET built_to = min(coalesce(built_to, ?1), ?1) WHERE num = ?2";
        await sql.run(rewind, next.id.slice(0, -1), num);
      }
    }
    return ms;
  }

  async build(sql: Sql, tables: Table[]): Promise<void> {
    const wanted = signaturesOf(tables);
    const missing = () => [...wanted].filter((signature) => !this.#bySignature.has(signature));
    if (missing().length > 0) await sql.transaction((transaction) => this.#add(transaction, missing()));
    const pace = new Pace();
    const query = "SELECT signature FROM app_indexes WHERE space = ? AND built_to NOT NULL";
    for (const { signature } of await sql.all<{ signature: string }>(query, this.space)) {
      const index = wanted.has(signature) && this.#bySignature.get(signature);
      if (!index) continue;
      const step = () => sql.transaction((transaction) => this.#buildMore(transaction, index));
      for (let ms = await step(); ms > 0; ms = await step()) await pace.spend(ms);
    }
  }

  async keepOnly(transaction: SqlExecutor, tables: Table[]): Promise<void> {
    const wanted = signaturesOf(tables);
    const others = [...this.#bySignature.values()].filter(({ signature }) => !wanted.has(signature));
    for (const { num } of others)
      await transaction.run("UPDATE app_indexes SET space = ? WHERE num = ?", NO_SPACE, num);
    if (others.length > 0) await this.load(transaction);
  }

  async count(sql: Sql, index: Index, range: KeyRange): Promise<number> {
    const inRange = "FROM app_keys WHERE index_num = ? AND key >= ? AND key < ?";
    const pace = new Pace();
    for (let total = 0, from = blob(range.from); ; total += COUNTED_AT_ONCE) {
      const values = [this.numOf(index), from, blob(range.to)];
      const query = `SELECT key ${inRange} ORDER BY key LIMIT 1 OFFSET ${COUNTED_AT_ONCE}`;
      const next = await sql.get<{ key: Uint8Array }>(query, ...values);
      if (!next) return total + ((await sql.get<{ n: number }>(`SELECT count(*) AS n ${inRange}`, ...values))?.n ?? 0);
      from = next.key;
      await pace.spend(COUNTED_AT_ONCE * MS_PER_COUNTED_KEY);
    }
  }

  /** An index of an empty table is whole at once. */
  async #add(transaction: SqlExecutor, signatures: string[]): Promise<void> {
    for (const signature of signatures) {
      await transaction.run(
        `INSERT INTO app_indexes (space, signature, built_to)
         VALUES (?1, ?2, (SELECT '' FROM app_rows WHERE space = ?1 AND tbl = ?3 LIMIT 1))`,
        ...[this.space, signature, readSignature(signature).table],
      );
    }
    await this.load(transaction);
  }

  /** Gives the cost of one batch, or 0 once the index is whole or has been discarded. */
  async #buildMore(transaction: SqlExecutor, index: StoredIndex): Promise<number> {
    const query = "SELECT built_to AS after FROM app_indexes WHERE num = ? AND space = ? AND built_to NOT NULL";
    const place = await transaction.get<{ after: string }>(query, index.num, this.space);
    if (!place) return 0;
    const batch = await nextBatch(transaction, this.space, index.table, place.after);
    let builtTo: string | null = null;
    let ms = 0;
    for (const { num, json } of batch ? await readBatch(transaction, batch) : []) {
      const row: StoredRow = JSON.parse(json);
      ms += await addRow(transaction, index, num, row);
      builtTo = row.id;
      if (ms >= BATCH_MS) break;
    }
    await transaction.run("UPDATE app_indexes SET built_to = ? WHERE num = ?", builtTo, index.num);
    return batch ? ms + costOf(batch, MS_PER.readRow) : 0;
  }
}

/** For a row that a writer may have added already. Gives about how many milliseconds it took. */
async function addRow(sql: SqlExecutor, index: StoredIndex, rowNum: number, row: StoredRow): Promise<number> {
  const { num, table, name, kind, keyOf, valuesOf } = index;
  if (kind === "search") return putWords(sql, num, rowNum, row, valuesOf(row));
  const key = keyOf(row);
  if (key.length <= MAX_KEY_BYTES)
    await sql.run("INSERT OR IGNORE INTO app_keys VALUES (?, ?, ?)", num, blob(key), rowNum);
  // No guest's id is that long, so the index that finds a guest's rows can do without this one.
  else if (name !== USER_INDEX) throw keyTooLong(table, name);
  if (kind === "unique") await noteClashes(sql, num, undefined, prefixOf(valuesOf(row)));
  return MS_PER.writtenKey;
}
