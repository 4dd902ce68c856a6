// Every kind of field that a table can have. The manifest, the database, a deploy's questions, the privacy check and
// the Data tab follow from FIELD_TYPES. The compiler then asks for the function of the same name in `capsule/server`.
import * as z from "zod";

/** What a field of any kind can hold. */
export const FieldValue = z.union([z.string(), z.number(), z.boolean()]);
export type FieldValue = z.infer<typeof FieldValue>;

/** What a field is declared with, besides its kind and `optional`. Only some kinds have each. */
const Arguments = z.object({ refTable: z.string().optional() });
type Arguments = z.infer<typeof Arguments>;

/** What the privacy check offers for making up a row. */
export interface SampleSource {
  /** A number that no other sample has. A value made from one is recognised wherever it turns up. */
  unique(): number;
  /** The check writes each table's row once with this off, and once with it on. */
  flag: boolean;
  userId: string;
  rowIdIn(table: string | undefined): string;
}

interface FieldType {
  /** What errors and the API call its values. A field that changes to a kind with the same one keeps its values. */
  valueType: string;
  accepts(value: unknown, field: Arguments): boolean;
  /** What a required field reads as in a row that lacks it. */
  empty: FieldValue;
  /** What its value is the id of. A user's is rewritten when a guest signs in. */
  refersTo?: "row" | "user";
  /** What is wrong with the field as it is declared. */
  flaw?(field: Arguments, tables: string[]): string | undefined;
  sample(source: SampleSource, field: Arguments): FieldValue;
}

const string = {
  valueType: "string",
  accepts: (value) => typeof value === "string",
  empty: "",
  // It is JSON too, since apps keep lists as JSON text.
  sample: ({ unique }) => `["planted${unique()}value"]`,
} as const satisfies FieldType;

const FIELD_TYPES = {
  string,
  boolean: {
    valueType: "boolean",
    accepts: (value) => typeof value === "boolean",
    empty: false,
    sample: ({ flag }) => flag,
  },
  number: {
    valueType: "number",
    accepts: (value) => typeof value === "number",
    empty: 0,
    sample: ({ unique }) => 7_310_000 + unique(),
  },
  id: {
    ...string,
    refersTo: "row",
    flaw: ({ refTable }, tables) => (tables.includes(refTable ?? "") ? undefined : `id("${refTable}") names no table`),
    sample: ({ rowIdIn }, { refTable }) => rowIdIn(refTable),
  },
  userId: { ...string, refersTo: "user", sample: ({ userId }) => userId },
} as const satisfies Record<string, FieldType>;

export type FieldKind = keyof typeof FIELD_TYPES;
const KINDS = Object.keys(FIELD_TYPES) as FieldKind[];

export const ValueType = z.enum([...new Set(KINDS.map((kind) => FIELD_TYPES[kind].valueType))]);
export type ValueType = z.infer<typeof ValueType>;

const CALLS = KINDS.map((kind) => `${kind}()`);

/** A field as releases store it. An index's signature holds its JSON, so the order of these keys stays. */
export const FieldSpec = z.object({
  kind: z.enum(KINDS, `Use ${CALLS.slice(0, -1).join(", ")} or ${CALLS.at(-1)}`),
  defaultValue: z.union(FieldValue.options, "A default is a string, a finite number or a boolean").optional(),
  optional: z.literal(true).optional(),
  ...Arguments.shape,
});
export type FieldSpec = z.infer<typeof FieldSpec>;

export const typeOfField = ({ kind }: FieldSpec): FieldType & { valueType: ValueType } => FIELD_TYPES[kind];

/** Whether the field can hold this value. */
export const fits = (field: FieldSpec, value: unknown): value is FieldValue => typeOfField(field).accepts(value, field);

/** The names of the fields that hold a user's id. */
export const userFieldsOf = (fields: Record<string, FieldSpec>): string[] =>
  Object.entries(fields).flatMap(([name, field]) => (typeOfField(field).refersTo === "user" ? name : []));
