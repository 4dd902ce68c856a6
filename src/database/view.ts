import type { Row } from "../protocol/database.ts";
import { ApiError } from "../protocol/errors.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { type Changes, isCut } from "./changes.ts";
import { inRange, type KeyRange } from "./keys.ts";
import type { SharedReads } from "./shared-reads.ts";
import type { Store } from "./store.ts";
import { type Index, keyOf, type Table } from "./table.ts";

/** What is stored, and how a handler's rows differ from that. */
export interface Source {
  readonly sql: SqlExecutor;
  readonly changes: Changes;
  /** The side of each change that the handler sees. The other is what is stored. */
  readonly seen: "before" | "after";
  readonly shared?: SharedReads;
}

function whole(row: Row): Row {
  if (isCut(row)) throw new ApiError("busy", "Too many large rows were changed while this call ran. Call it again");
  return row;
}

const nameOf = ({ signature }: Index, { from, to }: KeyRange) => [signature, from.toString("hex"), to.toString("hex")];

/**
 * The rows as one handler sees them, which takes no lock. A reader takes back what has been committed since it began. A
 * writer adds what it has written and has yet to store.
 */
export class View {
  readonly #store: Store;
  readonly #source: Source;
  /** A handler may scan a hundred times past a thousand changed rows. */
  readonly #keys = new Map<Index, WeakMap<Row, Buffer>>();

  constructor(store: Store, source: Source) {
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
    return change ? row && whole(row) : found && table.present(found.stored);
  }

  scan(
    table: Table,
    index: Index,
    range: KeyRange,
    options: { descending: boolean; limit: number; maxBytes: number },
  ): Promise<Row[]> {
    return this.#steadily(async () => {
      const { hidden, shown } = this.#differences(table, index, range);
      const limit = options.limit + hidden.length;
      const maxBytes = options.maxBytes + JSON.stringify(hidden).length;
      const stored = await this.#stored(
        () => [...nameOf(index, range), options.descending, limit, maxBytes],
        () => this.#store.scan(this.#source.sql, table, index, range, { ...options, limit, maxBytes }),
      );
      if (hidden.length + shown.length === 0) return stored;
      return [...stored.filter(({ id }) => !this.#source.changes.get(table.name, id)), ...shown]
        .sort((a, b) => this.#keyOf(index, a).compare(this.#keyOf(index, b)) * (options.descending ? -1 : 1))
        .slice(0, options.limit)
        .map(whole);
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
