import type { FieldShape, Fields, FieldValue, RowMetadata, Schema, TableShape } from "./schema.ts";

type Flatten<T> = { [Key in keyof T]: T[Key] } & {};
/** Conditional, so that messages show the value's type and not this name. */
type ValueOf<F extends FieldShape, Way extends "value" | "given"> = F extends { holds: Record<Way, infer Value> }
  ? Value
  : F extends { defaultValue?: infer Value }
    ? NonNullable<Value>
    : never;
type Having<F extends Fields, Presence> = {
  [Key in keyof F]: NonNullable<F[Key]["presence"]> extends Presence ? Key : never;
}[keyof F];
type Values<F extends Fields, Keys extends keyof F> = { [Key in Keys]: ValueOf<F[Key], "value"> };
type Given<F extends Fields, Keys extends keyof F> = { [Key in Keys]: ValueOf<F[Key], "given"> };
type Clearable<F extends Fields> = { [Key in Having<F, "optional">]?: ValueOf<F[Key], "given"> | null };
type Loose = Record<string, FieldValue | null | undefined>;

/** A row of a table. Where the schema is unknown, as in a plain `ServerContext`, any field may hold any value. */
export type RowOf<T extends TableShape> = string extends keyof T["fields"]
  ? RowMetadata & Record<string, FieldValue | undefined>
  : Flatten<
      RowMetadata &
        Values<T["fields"], Having<T["fields"], "required" | "defaulted">> &
        Partial<Values<T["fields"], Having<T["fields"], "optional">>>
    >;

/** These fields as they are read. */
export type ValuesOf<F extends Fields> = Flatten<
  Values<F, Having<F, "required" | "defaulted">> & Partial<Values<F, Having<F, "optional">>>
>;

export type InsertOf<F extends Fields> = string extends keyof F
  ? Loose
  : Flatten<Given<F, Having<F, "required">> & Partial<Given<F, Having<F, "defaulted">>> & Clearable<F>>;

export type PatchOf<F extends Fields> = string extends keyof F
  ? Loose
  : Flatten<Partial<Given<F, Having<F, "required" | "defaulted">>> & Clearable<F>>;

export interface PaginationOptions {
  cursor: string | null;
  numItems: number;
}

export interface PaginationResult<Row> {
  page: Row[];
  isDone: boolean;
  continueCursor: string | null;
}

/** `eq` for a leading run of the index's fields, in order. Then a lower bound, an upper bound or both on the next. */
export interface IndexRange<Row = Loose> {
  eq<Name extends keyof Row & string>(field: Name, value: Row[Name] | null): IndexRange<Row>;
  gt<Name extends keyof Row & string>(field: Name, value: Row[Name]): IndexRange<Row>;
  gte<Name extends keyof Row & string>(field: Name, value: Row[Name]): IndexRange<Row>;
  lt<Name extends keyof Row & string>(field: Name, value: Row[Name]): IndexRange<Row>;
  lte<Name extends keyof Row & string>(field: Name, value: Row[Name]): IndexRange<Row>;
}

export interface QueryBuilder<Row = RowOf<TableShape>> {
  order(direction: "asc" | "desc"): QueryBuilder<Row>;
  collect(): Promise<Row[]>;
  take(count: number): Promise<Row[]>;
  first(): Promise<Row | null>;
  /** How many rows are in the range, however many. Only on Lakebed before 0.0.41 does it fail from 1,000. */
  count(): Promise<number>;
  paginate(options: PaginationOptions): Promise<PaginationResult<Row>>;
}

type IndexName<T extends TableShape> = Exclude<T["indexes"][number], { kind: "search" }>["name"] | "by_creation";
/** One of the table's indexes, or a `string` whose value is not known, as a helper passes. A misspelt name is refused. */
type IndexArgument<T extends TableShape, Name> =
  (Name & IndexName<T>) | (string extends Name ? Name : [Name] extends [IndexName<T>] ? never : IndexName<T>);
type Indexed<T extends TableShape, Name> = string extends keyof T["fields"] | Name
  ? Loose
  : Pick<RowOf<T>, keyof RowOf<T> & (Extract<T["indexes"][number], { name: Name }>["fields"][number] | "createdAt")>;

export interface ReadTable<T extends TableShape = TableShape> {
  get(id: string): Promise<RowOf<T> | null>;
  withIndex<Name extends string>(
    name: IndexArgument<T, Name>,
    range?: (q: IndexRange<Indexed<T, Name>>) => unknown,
  ): QueryBuilder<RowOf<T>>;
}

/** A write's result. Code that has no use for it may still take it as a `Promise<void>`. */
type Written<Value, Wanted> = [Wanted] extends [undefined] ? Value : [Wanted] extends [Unused] ? Wanted : Value;
type Unused = ReturnType<() => void>;

export interface TableApi<T extends TableShape = TableShape> extends ReadTable<T> {
  /** Gives the whole new row. */
  insert(values: InsertOf<T["fields"]>): Promise<RowOf<T>>;
  /** Gives the whole changed row, or `null` when there is none. In a patch, `null` clears an optional field. */
  update<Wanted>(id: string, patch: PatchOf<T["fields"]>): Promise<Written<RowOf<T> | null, Wanted>>;
  /** Gives whether there was such a row. */
  delete<Wanted>(id: string): Promise<Written<boolean, Wanted>>;
}

/** A table of an unknown schema. Every typed table fits it, so a helper with a plain `ServerContext` takes any `ctx`. */
export interface AnyReadTable {
  get(id: string): Promise<RowOf<TableShape> | null>;
  withIndex(name: string, range?: (q: IndexRange) => unknown): QueryBuilder;
}
export interface AnyTable extends AnyReadTable {
  insert(values: Loose): Promise<RowOf<TableShape>>;
  update<Wanted>(id: string, patch: Loose): Promise<Written<RowOf<TableShape> | null, Wanted>>;
  delete<Wanted>(id: string): Promise<Written<boolean, Wanted>>;
}

/**
 * Rows with a list or an object are wider than `AnyTable`'s. These overloads, which no call can choose, make them fit.
 * They are generic so that a wrong call still has the real overload's result.
 */
interface FitsAnyTable {
  get<_>(this: never): never;
  withIndex<_>(this: never): never;
  search<_>(this: never): never;
}
interface FitsAnyWrite extends FitsAnyTable {
  insert<_>(this: never): never;
  insertMany<_>(this: never): never;
  update<_>(this: never): never;
}
type Fitting<T extends TableShape, Overloads> = [Exclude<Item<RowOf<T>>, FieldValue | undefined>] extends [never]
  ? unknown
  : Overloads;
type Item<T> = T[keyof T];

export type ReadDatabaseForSchema<S extends Schema> = string extends keyof S
  ? Record<string, AnyReadTable>
  : { readonly [Name in keyof S]: Fitting<S[Name], FitsAnyTable> & ReadTable<S[Name]> };
export type WriteDatabaseForSchema<S extends Schema> = string extends keyof S
  ? Record<string, AnyTable>
  : { readonly [Name in keyof S]: Fitting<S[Name], FitsAnyWrite> & TableApi<S[Name]> };

export type ReadDatabaseOf<App extends { schema?: Schema }> = ReadDatabaseForSchema<NonNullable<App["schema"]>>;
export type WriteDatabaseOf<App extends { schema?: Schema }> = WriteDatabaseForSchema<NonNullable<App["schema"]>>;
export type ReadDatabase = ReadDatabaseForSchema<Schema>;
export type WriteDatabase = WriteDatabaseForSchema<Schema>;
export type DbContext = WriteDatabase;
