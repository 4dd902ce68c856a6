import type { Row } from "../protocol/database.ts";
import type { Bound } from "../protocol/handler-calls.ts";
import { inRange, type KeyRange } from "./keys.ts";
import { type Index, keyOf } from "./table.ts";

/** One row before and after. A missing side means that the row did not exist. */
export interface Change {
  table: string;
  id: string;
  before?: Row;
  after?: Row;
}

/** The net effect of one or more transactions. */
export class Changes {
  readonly #byRow = new Map<string, Change>();
  /** Counts every write, so that a reader can tell that more has changed. */
  version = 0;

  add(change: Change): void {
    const key = `${change.table}/${change.id}`;
    const first = this.#byRow.get(key) ?? change;
    this.#byRow.set(key, { ...change, before: first.before });
    this.version++;
  }

  get(table: string, id: string): Change | undefined {
    return this.#byRow.get(`${table}/${id}`);
  }

  all(): Change[] {
    return [...this.#byRow.values()];
  }
}

/** What a handler's result depends on. */
export class Reads {
  /** The index queries, as the handler put them. */
  readonly scans: { table: string; range: Partial<Bound>[] }[] = [];
  /** The handler looked at who called it. */
  ofCaller = false;
  readonly #rows = new Set<string>();
  readonly #ranges: { table: string; index: Index; range: KeyRange }[] = [];

  addRow(table: string, id: string): void {
    this.#rows.add(`${table}/${id}`);
  }

  addRange(table: string, index: Index, range: KeyRange): void {
    this.#ranges.push({ table, index, range });
  }

  affectedBy(changes: readonly Change[]): boolean {
    return changes.some(
      ({ table, id, before, after }) =>
        this.#rows.has(`${table}/${id}`) ||
        this.#ranges.some(
          (read) =>
            read.table === table && [before, after].some((row) => row && inRange(keyOf(read.index, row), read.range)),
        ),
    );
  }
}
