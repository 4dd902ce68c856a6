import type { InsertOf, ValuesOf } from "../server/database.ts";
import { field } from "../server/field.ts";
import type { FieldShape, Fields } from "../server/schema.ts";

/** It is read as `Value`, and written as `Given`, which may leave out an object's defaults. */
export interface RichField<Value, Given = Value, Presence extends string = "required"> {
  readonly kind: "oneOf" | "list" | "object";
  /** Never set, like `presence`. They carry types for the checker. */
  readonly holds: { value: Value; given: Given };
  readonly presence?: Presence;
  default(value: Given): RichField<Value, Given, Presence extends "optional" ? "optional" : "defaulted">;
  optional(): RichField<Value, Given, "optional">;
}

const richField = <Value, Given>(data: Parameters<typeof field>[0]) =>
  field(data) as unknown as RichField<Value, Given>;

type Item<Values> = Values[keyof Values];

/** One of these strings. It can be indexed. */
export const oneOf = <const Choices extends readonly string[]>(...choices: Choices): RichField<Choices[number]> =>
  richField({ kind: "oneOf", choices });

/** An array. A write replaces it whole. */
export const list = <F extends FieldShape>(
  item: F,
): RichField<Item<ValuesOf<{ item: F }>>[], readonly Item<InsertOf<{ item: F }>>[]> =>
  richField({ kind: "list", item });

/** An object with these fields. A write replaces it whole. */
export const object = <F extends Fields>(fields: F): RichField<ValuesOf<F>, InsertOf<F>> =>
  richField({ kind: "object", fields });
