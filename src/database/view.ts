import type { Row } from "../protocol/database.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { Changes } from "./changes.ts";
import { inRange, type KeyRange } from "./keys.ts";
import type { Store } from "./store.ts";
import { type Index, keyOf, type Table } from "./table.ts";

/**
 * The rows as one handler sees them. A reader holds no lock: it reads what is stored now, and takes back whatever has
 * been committed since it began. A writer is alone in its transaction, so it has nothing to take back.
 */
export class View {
  readonly since = new Changes();
  readonly #store: Store;
  readonly #sql: SqlExecutor;

  constructor(store: Store, sql: SqlExecutor) {
    this.#store = store;
    this.#sql = sql;
  }

  async get(table: Table, id: string): Promise<Row | undefined> {
    const found = await this.#store.find(this.#sql, table, id);
    const change = this.since.get(table.name, id);
    return change ? change.before : found && table.present(found.stored);
  }

  scan(
    table: Table,
    index: Index,
    range: KeyRange,
    options: { descending: boolean; limit: number; maxBytes: number },
  ): Promise<Row[]> {
    return this.#steadily(async () => {
      const added = this.#changed(table, index, range, "after");
      const limit = options.limit + added.length;
      const maxBytes = options.maxBytes + JSON.stringify(added).length;
      const stored = await this.#store.scan(this.#sql, table, index, range, { ...options, limit, maxBytes });
      if (this.since.version === 0) return stored;
      return [
        ...stored.filter(({ id }) => !this.since.get(table.name, id)),
        ...this.#changed(table, index, range, "before"),
      ]
        .sort((a, b) => keyOf(index, a).compare(keyOf(index, b)) * (options.descending ? -1 : 1))
        .slice(0, options.limit);
    });
  }

  count(table: Table, index: Index, range: KeyRange): Promise<number> {
    const changed = (side: "before" | "after") => this.#changed(table, index, range, side).length;
    return this.#steadily(
      async () => (await this.#store.count(this.#sql, index, range)) - changed("after") + changed("before"),
    );
  }

  #changed(table: Table, index: Index, range: KeyRange, side: "before" | "after"): Row[] {
    const rows = this.since.all().flatMap((change) => (change.table === table.name ? (change[side] ?? []) : []));
    return rows.filter((row) => inRange(keyOf(index, row), range));
  }

  /** Reads again when a commit lands during the read. */
  async #steadily<T>(read: () => Promise<T>): Promise<T> {
    for (;;) {
      const { version } = this.since;
      const result = await read();
      if (version === this.since.version) return result;
    }
  }
}
