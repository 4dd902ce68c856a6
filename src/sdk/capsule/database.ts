// What tables and `ctx.db` gain in a `capsule/*` app.
import type { InsertOf, PaginationOptions, PaginationResult, RowOf } from "../server/database.ts";
import type { Fields, FieldValue, TableShape } from "../server/schema.ts";

/** The names of the fields that hold such a value. */
type Holding<Row, Value> = string extends keyof Row
  ? string
  : { [Name in keyof Row]-?: NonNullable<Row[Name]> extends Value ? Name : never }[keyof Row] & string;

export interface Group<Key> {
  /** `null` for the rows that lack the field. */
  key: Key;
  count: number;
  /** 0 unless it was asked for. */
  sum: number;
}

type KeyOf<Row, By> = Row[By & keyof Row] extends infer Key ? (Key extends undefined ? null : Key) : never;

interface Totalling<Row> {
  /** Keeps the rows that pass. Each row that it tests counts as read, even for `count`, `sum` and `groups`. */
  filter(test: (row: Row) => unknown): this;
  /** Over any number of rows. */
  sum(field: Holding<Row, number>): Promise<number>;
  /** One group for each value of `by`, in order, over any number of rows. */
  groups<By extends Holding<Row, FieldValue>>(options: {
    by: By;
    sum?: Holding<Row, number>;
  }): Promise<Group<KeyOf<Row, By>>[]>;
}

/** The rows that have all the words, best match first. */
export interface SearchScan<Row = RowOf<TableShape>> extends Totalling<Row> {
  collect(): Promise<Row[]>;
  take(count: number): Promise<Row[]>;
  first(): Promise<Row | null>;
  count(): Promise<number>;
  paginate(options: PaginationOptions): Promise<PaginationResult<Row>>;
}

type SearchName<T extends TableShape> = string extends keyof T["fields"]
  ? string
  : Extract<T["indexes"][number], { kind: "search" }>["name"];
type Equal<Row> = { [Name in Holding<Row, FieldValue>]?: KeyOf<Row, Name> | null };
type LooseValues = Record<string, FieldValue | null | undefined>;

declare module "../server/schema.ts" {
  interface TableDefinition<F extends Fields, Index extends TableShape["indexes"][number]> {
    /** An index in which no two rows have the same values. `message` is the error of a write that would break that. */
    unique<Name extends string, const Names extends readonly (keyof F & string)[]>(
      name: Name,
      fields: Names,
      options?: { message?: string },
    ): TableDefinition<F, Index | { name: Name; fields: Names }>;
    /** Lets `ctx.db.<table>.search(name, words)` look in the text of these fields. An earlier one counts for more. */
    search<Name extends string, const Names extends readonly (keyof F & string)[]>(
      name: Name,
      fields: Names,
    ): TableDefinition<F, Index | { name: Name; fields: Names; kind: "search" }>;
  }
}

declare module "../server/database.ts" {
  interface QueryBuilder<Row> extends Totalling<Row> {}

  interface ReadTable<T extends TableShape> {
    /** Ignores case and accents, and the last word is a prefix. `equal` fixes fields, such as the owner. */
    search(name: SearchName<T>, words: string, equal?: Equal<RowOf<T>>): SearchScan<RowOf<T>>;
  }

  interface TableApi<T extends TableShape> {
    /** Gives the whole new rows, in order. */
    insertMany(rows: readonly InsertOf<T["fields"]>[]): Promise<RowOf<T>[]>;
  }

  interface AnyReadTable {
    search(name: string, words: string, equal?: LooseValues): SearchScan;
  }

  interface AnyTable {
    insertMany(rows: readonly LooseValues[]): Promise<RowOf<TableShape>[]>;
  }
}
