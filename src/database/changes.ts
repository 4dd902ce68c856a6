import type { Row } from "../protocol/database.ts";
import type { Bound } from "../protocol/handler-calls.ts";
import { MAX_KEY_BYTES } from "./indexes.ts";
import type { KeyRange } from "./keys.ts";
import type { Sought } from "./search/words.ts";
import type { Index } from "./table.ts";

/** One row before and after. A missing side means that the row did not exist. */
export interface Change {
  table: string;
  id: string;
  before?: Row;
  after?: Row;
  /** The number that `before` was stored under, once the change is stored. */
  num?: number;
}

/** More than a `Writer` holds in memory, so that it seldom has to read a row back. */
const MAX_LONG_CHARACTERS = 12_000_000;

export const charactersOf = (value: unknown): number =>
  typeof value === "string" ? value.length : typeof value === "object" ? JSON.stringify(value).length : 0;

const cutRows = new WeakSet<Row>();

/** Such a row has its keys, and none of its long values. */
export const isCut = (row: Row): boolean => cutRows.has(row);

/** The net effect of one or more transactions. Past a bound, it cuts the rows that it is given. */
export class Changes {
  readonly #byRow = new Map<string, Change>();
  /** Counts every write, so that a reader can tell that more has changed. */
  version = 0;
  #longCharacters = 0;

  add(change: Change): void {
    const key = `${change.table}/${change.id}`;
    const first = this.#byRow.get(key);
    this.#byRow.set(key, {
      ...(first ?? { ...change, before: this.#kept(change.before) }),
      after: this.#kept(change.after),
    });
    this.version++;
  }

  #kept(row: Row | undefined): Row | undefined {
    if (!row) return row;
    // No index can hold these.
    const long = Object.entries(row).filter(([, value]) => charactersOf(value) > MAX_KEY_BYTES);
    for (const [, value] of long) this.#longCharacters += charactersOf(value);
    if (long.length === 0 || this.#longCharacters <= MAX_LONG_CHARACTERS) return row;
    const cut = { ...row, ...Object.fromEntries(long.map(([name]) => [name, ""])) };
    cutRows.add(cut);
    return cut;
  }

  get(table: string, id: string): Change | undefined {
    return this.#byRow.get(`${table}/${id}`);
  }

  all(): Change[] {
    return [...this.#byRow.values()];
  }
}

/**
 * A whole table, one of its rows, the matches of a search, or the keys of an index from `from`, inclusive, to `to`,
 * exclusive, in hex.
 */
export type Read =
  | [table: string]
  | [table: string, id: string]
  | [table: string, fields: string[], sought: Sought]
  | [table: string, fields: string[], from: string, to: string];

/** A read as JSON, so that equal reads have one name. These outlast hibernation, but never a release of the builder. */
export const nameOf = (...read: Read): string => JSON.stringify(read);

/** A handler may ask for an id of any length. Rows whose ids start alike then count as one. */
export const nameOfRow = (table: string, id: string): string => nameOf(table, id.slice(0, 64));

/** What a handler's result depends on. */
export class Reads {
  /** The index queries, as the handler put them. */
  readonly scans: { table: string; range: Partial<Bound>[] }[] = [];
  /** The handler looked at who called it. */
  ofCaller = false;
  /** From `nameOf`. */
  readonly names = new Set<string>();

  addRow(table: string, id: string): void {
    this.names.add(nameOfRow(table, id));
  }

  addSearch(table: string, { fields }: Pick<Index, "fields">, sought: Sought): void {
    if (sought.words.length > 0) this.names.add(nameOf(table, fields, sought));
  }

  addRange(table: string, { fields }: Pick<Index, "fields">, { from, to }: KeyRange): void {
    if (from.compare(to) < 0) this.names.add(nameOf(table, fields, from.toString("hex"), to.toString("hex")));
  }
}
