import type { Pace } from "../lib/pace.ts";
import type { Row } from "../protocol/database.ts";
import { ApiError } from "../protocol/errors.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { MS_PER } from "./batches.ts";
import { TooManyBytes } from "./budgets.ts";
import { type Changes, charactersOf, isCut } from "./changes.ts";
import { inRange, type KeyRange } from "./keys.ts";
import { type Bind, IS_LARGE, isAmong, statement } from "./row-sql.ts";
import type { Selection, Slice } from "./selection.ts";
import type { SharedReads } from "./shared-reads.ts";
import type { Store } from "./store.ts";
import { type Index, keyOf, type StoredRow, type Table } from "./table.ts";

/** What is stored, and how a handler's rows differ from that. */
export interface Source {
  readonly sql: SqlExecutor;
  readonly changes: Changes;
  /** The side of each change that the handler sees. The other is what is stored. */
  readonly seen: "before" | "after";
  readonly shared?: SharedReads;
  /** The row that the handler sees, where `changes` has cut it. */
  uncut?(table: Table, id: string): Promise<Row | undefined>;
}

export interface ScanLimits {
  limit: number;
  /** The scan fails past this. */
  maxBytes: number;
  /** The scan ends with the row that reaches this. */
  enoughBytes?: number;
}

/** What to do with a selection. The rows that SQL cannot speak for, being changed or large, come one by one. */
export interface Walker<T> {
  /** It gives the ids of the large rows that it left out, and about how many milliseconds it took. */
  read(query: View["query"], clauses: Slice["clauses"]): Promise<{ value: T; large: string[]; ms: number }>;
  addRow(row: Row): void;
  /** Comes after the slice's rows. */
  addSlice(value: T): void;
}

/** So many small rows fit in one value. */
const ROWS_AT_ONCE = 100;
const MS_PER_PLACED_BYTE = 2e-4;
const MS_PER_CHANGE = 5e-4;

const nameOf = ({ signature }: Index, { from, to }: KeyRange) => [signature, from.toString("hex"), to.toString("hex")];

/** `sorted` is in order already. */
async function* merged(sorted: AsyncIterable<Row>, others: Row[], order: (a: Row, b: Row) => number) {
  const left = others.toSorted((a, b) => order(b, a));
  for await (const row of sorted) {
    yield* left.splice(left.findLastIndex((other) => order(other, row) > 0) + 1).reverse();
    yield row;
  }
  yield* left.reverse();
}

/**
 * The rows as one handler sees them, which takes no lock. A reader takes back what has been committed since it began. A
 * writer adds what it has written and has yet to store.
 */
export class View {
  readonly #store: Store;
  readonly #source: Source;
  /** A handler may scan a hundred times past a thousand changed rows. */
  readonly #keys = new Map<Index, WeakMap<Row, Buffer>>();
  readonly #pace: Pace;

  constructor(store: Store, source: Source, pace: Pace) {
    this.#pace = pace;
    this.#store = store;
    this.#source = source;
  }

  async get(table: Table, id: string): Promise<Row | undefined> {
    const found = await this.#stored(
      () => [table.name, id],
      () => this.#store.find(this.#source.sql, table, id),
    );
    const change = this.#source.changes.get(table.name, id);
    const row = change?.[this.#source.seen];
    return change ? row && this.#whole(table, row) : found && table.present(found.stored);
  }

  scan(table: Table, index: Index, range: KeyRange, options: ScanLimits & { descending: boolean }): Promise<Row[]> {
    return this.#steadily(async () => {
      const { hidden, shown } = this.#differences(table, index, range);
      const { sql, changes } = this.#source;
      const { descending, limit, maxBytes, enoughBytes } = options;
      if ((hidden.length + shown.length === 0 && enoughBytes === undefined) || limit === 0) {
        return this.#stored(
          () => [...nameOf(index, range), descending, limit, maxBytes],
          () => this.#store.scan(sql, table, index, range, options),
        );
      }
      const leavesOut = (id: string) => changes.get(table.name, id) !== undefined;
      const stored = this.#store.walk(sql, table, index, range, {
        descending,
        limit: limit + hidden.length,
        leavesOut,
      });
      const order = (a: Row, b: Row) => this.#keyOf(index, a).compare(this.#keyOf(index, b)) * (descending ? -1 : 1);
      const rows: Row[] = [];
      let bytes = 0;
      // Only the rows that the handler gets count against its budget.
      for await (const found of merged(stored, shown, order)) {
        const row = isCut(found) ? await this.#whole(table, found) : found;
        bytes += JSON.stringify(row).length;
        if (bytes > maxBytes) throw new TooManyBytes();
        if (rows.push(row) === limit || bytes >= (enoughBytes ?? Number.POSITIVE_INFINITY)) break;
      }
      return rows;
    });
  }

  count(table: Table, index: Index, range: KeyRange): Promise<number> {
    return this.#steadily(async () => {
      const { hidden, shown } = this.#differences(table, index, range);
      const stored = await this.#stored(
        () => nameOf(index, range),
        () => this.#store.count(this.#source.sql, index, range),
      );
      return stored - hidden.length + shown.length;
    });
  }

  /** The rows with these ids, with pauses. */
  async *each(table: Table, ids: string[]): AsyncGenerator<Row> {
    for (let start = 0; start < ids.length; start += ROWS_AT_ONCE) {
      const some = ids.slice(start, start + ROWS_AT_ONCE);
      const { space } = this.#store;
      const [found] = await this.query<{ items: string | null }>(
        (bind) => `SELECT group_concat(json) AS items FROM app_rows
          WHERE space = ${bind(space)} AND tbl = ${bind(table.name)} AND ${isAmong(bind, "id", some)} AND NOT ${IS_LARGE}`,
      );
      const small = new Map<string, StoredRow>(
        JSON.parse(`[${found?.items ?? ""}]`).map((row: StoredRow) => [row.id, row]),
      );
      await this.#pace.spend(some.length * MS_PER.readRow + (found?.items?.length ?? 0) * MS_PER.byte);
      for (const id of some) {
        const stored = !this.#source.changes.get(table.name, id) && small.get(id);
        const row = stored ? table.present(stored) : await this.get(table, id);
        if (row) yield row;
        if (!stored) await this.#pace.spend(MS_PER.readRow + charactersOf(row) * MS_PER.byte);
      }
    }
  }

  readonly query = <T extends object>(write: (bind: Bind) => string): Promise<T[]> => {
    const made = statement(write);
    return this.#stored(
      () => made,
      () => this.#source.sql.all<T>(...made),
    );
  };

  /**
   * Comes upon each row of a selection once, however much is committed during its pauses: a row counts in the slice
   * that holds the handler's side of it, and is left out of what is stored from the moment that it has changed.
   */
  async walk<T>(table: Table, selection: Selection, walker: Walker<T>): Promise<void> {
    const { sql, changes, seen } = this.#source;
    const places = new Map<string, Buffer | undefined>();
    for await (const slice of selection.slices(sql)) {
      const { changed, value, large, ms } = await this.#steadily(async () => {
        const changed = changes.all().filter((change) => change.table === table.name);
        const hidden = changed.flatMap((change) => (change[seen === "after" ? "before" : "after"] ? change.id : []));
        const clauses = (bind: Bind) =>
          `${slice.clauses(bind)} ${hidden.length > 0 ? `AND NOT ${isAmong(bind, "id", hidden)}` : ""}`;
        return { changed, ...(await walker.read(this.query, clauses)) };
      });
      for await (const row of this.each(table, large)) if (selection.placeOf(row, 0)) walker.addRow(row);
      for (const { id, num = 0, [seen]: row } of changed) {
        if (row && !places.has(id)) {
          const whole = await this.#whole(table, row);
          places.set(id, selection.placeOf(whole, num));
          await this.#pace.spend(charactersOf(whole) * MS_PER_PLACED_BYTE);
        }
        const place = places.get(id);
        if (row && place && inRange(place, slice.range)) walker.addRow(await this.#whole(table, row));
      }
      // After an import or a restore, the sweep deletes what is left to read.
      if (this.#store.numOf(selection.index) !== selection.indexNum)
        throw new ApiError("busy", "The app's data was replaced while this call ran. Call it again");
      walker.addSlice(value);
      await this.#pace.spend(ms + changed.length * MS_PER_CHANGE);
    }
  }

  async #whole(table: Table, row: Row): Promise<Row> {
    const whole = isCut(row) ? await this.#source.uncut?.(table, row.id) : row;
    if (!whole) throw new ApiError("busy", "Too many large rows were changed while this call ran. Call it again");
    return whole;
  }

  #stored<T>(name: () => unknown[], read: () => Promise<T>): Promise<T> {
    return this.#source.shared?.read(this.#store, JSON.stringify(name()), read) ?? read();
  }

  /** Within a range: the stored rows that the handler does not see, and those that it sees in their place. */
  #differences(table: Table, index: Index, range: KeyRange): Record<"hidden" | "shown", Row[]> {
    const { changes, seen } = this.#source;
    const ofTable = changes.all().filter((change) => change.table === table.name);
    const rowsOn = (side: Source["seen"]) =>
      ofTable.flatMap((change) => change[side] ?? []).filter((row) => inRange(this.#keyOf(index, row), range));
    return { hidden: rowsOn(seen === "after" ? "before" : "after"), shown: rowsOn(seen) };
  }

  #keyOf(index: Index, row: Row): Buffer {
    const keys = this.#keys.get(index) ?? new WeakMap<Row, Buffer>();
    const key = keys.get(row) ?? keyOf(index, row);
    this.#keys.set(index, keys.set(row, key));
    return key;
  }

  /** Reads again when a commit lands during the read. */
  async #steadily<T>(read: () => Promise<T>): Promise<T> {
    for (;;) {
      const { version } = this.#source.changes;
      const result = await read();
      if (version === this.#source.changes.version) return result;
    }
  }
}
