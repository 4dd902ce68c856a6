import { field } from "./field.ts";

export type FieldValue = string | number | boolean;

/** `Presence` says whether a row may lack the field (`optional`), or only an insert may (`defaulted`). */
export interface Field<Value = FieldValue, Presence extends string = "required" | "defaulted" | "optional"> {
  readonly kind: "string" | "boolean" | "number" | "id" | "userId";
  readonly defaultValue?: Value;
  readonly optionalValue?: true;
  readonly refTable?: string;
  /** Never set. It carries `Presence` for the type checker. */
  readonly presence?: Presence;
  default(value: Value): Field<Value, Presence extends "optional" ? "optional" : "defaulted">;
  optional(): Field<Value, "optional">;
}

export const string = () => field<string>({ kind: "string" });
export const boolean = () => field<boolean>({ kind: "boolean" });
export const number = () => field<number>({ kind: "number" });
/** The id of a row in that table. */
export const id = (refTable: string) => field<string>({ kind: "id", refTable });
/** A user's id. It is rewritten when a guest signs in, and grants no access by itself. */
export const userId = () => field<string>({ kind: "userId" });

export interface FieldShape {
  readonly kind: string;
  readonly defaultValue?: FieldValue;
  readonly presence?: string;
}
export type Fields = Record<string, FieldShape>;

export interface RowMetadata {
  id: string;
  /** ISO 8601. */
  createdAt: string;
  updatedAt: string;
}

export interface TableShape {
  readonly kind: "table";
  readonly fields: Fields;
  readonly indexes: readonly { readonly name: string; readonly fields: readonly string[] }[];
}
export type Schema = Record<string, TableShape>;

export interface TableDefinition<F extends Fields = Fields, Index extends TableShape["indexes"][number] = never> {
  readonly kind: "table";
  readonly fields: F;
  readonly indexes: readonly Index[];
  index<Name extends string, const Names extends readonly ((keyof F & string) | keyof RowMetadata)[]>(
    name: Name,
    fields: Names,
  ): TableDefinition<F, Index | { name: Name; fields: Names }>;
}

/** ../capsule/database.ts declares `unique` and `search`. The manifest of a `lakebed/*` app is refused for them. */
function withIndexes(fields: Fields, indexes: object[]): object {
  const adding = (kind?: string) => (name: string, names: string[], options?: { message?: string }) =>
    withIndexes(fields, [...indexes, { name, fields: names, ...(kind && { kind, message: options?.message }) }]);
  return { kind: "table", fields, indexes, index: adding(), unique: adding("unique"), search: adding("search") };
}

export const table = <F extends Fields>(fields: F): TableDefinition<F> => withIndexes(fields, []) as TableDefinition<F>;
