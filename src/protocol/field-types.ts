// Every kind of field that a table can have. The manifest, the database, a deploy's questions, the privacy check and
// the Data tab follow from FIELD_TYPES. The compiler then asks for the function of the same name in `capsule/server`.
import * as z from "zod";

/** How many lists and objects may stand inside one another. */
export const MAX_FIELD_DEPTH = 4;
const MAX_CHOICES = 500;

const NAME_RULE = "A name starts with a letter, and holds only letters, digits and _";
export const Name = z.string().regex(/^[A-Za-z][A-Za-z0-9_]*$/, NAME_RULE);
export const named = <Value extends z.ZodType>(value: Value) =>
  z.record(Name, value, { error: (issue) => (issue.code === "invalid_key" ? NAME_RULE : undefined) });

const isWithin = (depth: number, value: unknown): boolean =>
  typeof value !== "object" ||
  value === null ||
  (depth > 0 && Object.values(value).every((inner) => isWithin(depth - 1, inner)));
const isShallow = (value: unknown) => isWithin(MAX_FIELD_DEPTH, value);
const TOO_DEEP = `Lists and objects nest at most ${MAX_FIELD_DEPTH} deep`;

/** What a field of any kind can hold. Only its field can tell whether the inside of a list or an object is right. */
export const FieldValue = z.union([
  z.string(),
  z.number(),
  z.boolean(),
  z.array(z.unknown()).refine(isShallow, TOO_DEEP),
  z.record(z.string(), z.unknown()).refine(isShallow, TOO_DEEP),
]);
export type FieldValue = z.infer<typeof FieldValue>;

/** What a field is declared with, besides its kind and `optional`. Only some kinds have each. */
interface Arguments {
  refTable?: string;
  choices?: string[];
  item?: FieldSpec;
  fields?: Record<string, FieldSpec>;
}

/** What the privacy check offers for making up a row. */
export interface SampleSource {
  /** A number that no other sample has. A value made from one is recognised wherever it turns up. */
  unique(): number;
  /** The check writes each table's row once with this off, and once with it on. */
  flag: boolean;
  userId: string;
  rowIdIn(table: string | undefined): string;
  /** The sample for a field inside this one. A list's item has no name of its own. */
  inner(field: FieldSpec, name?: string): FieldValue;
}

interface FieldType {
  /** What the API calls its values. */
  valueType: string;
  /** Only a `capsule/*` app may declare it. */
  isNew?: true;
  /** What errors call its values, where that is not "a" and its `valueType`. */
  wording?(field: Arguments): string;
  /** It does not look inside a list or an object. */
  accepts(value: unknown, field: Arguments): boolean;
  /** What a required field reads as in a row that lacks it. */
  empty(field: Arguments): FieldValue;
  /** What its value is the id of. A user's is rewritten when a guest signs in. */
  refersTo?: "row" | "user";
  /** What is wrong with the field as it is declared. */
  flaw?(field: Arguments, tables: string[]): string | undefined;
  sample(source: SampleSource, field: Arguments): FieldValue;
}

const string = {
  valueType: "string",
  accepts: (value) => typeof value === "string",
  empty: () => "",
  // It is JSON too, since apps keep lists as JSON text.
  sample: ({ unique }) => `["planted${unique()}value"]`,
} as const satisfies FieldType;

const NAMED_CHOICES = 12;

const FIELD_TYPES = {
  string,
  boolean: {
    valueType: "boolean",
    accepts: (value) => typeof value === "boolean",
    empty: () => false,
    sample: ({ flag }) => flag,
  },
  number: {
    valueType: "number",
    accepts: (value) => typeof value === "number",
    empty: () => 0,
    sample: ({ unique }) => 7_310_000 + unique(),
  },
  id: {
    ...string,
    refersTo: "row",
    flaw: ({ refTable }, tables) => (tables.includes(refTable ?? "") ? undefined : `id("${refTable}") names no table`),
    sample: ({ rowIdIn }, { refTable }) => rowIdIn(refTable),
  },
  userId: { ...string, refersTo: "user", sample: ({ userId }) => userId },
  oneOf: {
    valueType: "string",
    isNew: true,
    wording({ choices = [] }) {
      const shown = choices.slice(0, NAMED_CHOICES).map((choice) => JSON.stringify(choice));
      return `one of ${shown.join(", ")}${choices.length > NAMED_CHOICES ? ` and ${choices.length - NAMED_CHOICES} more` : ""}`;
    },
    accepts: (value, { choices = [] }) => typeof value === "string" && choices.includes(value),
    empty: ({ choices }) => choices?.[0] ?? "",
    flaw({ choices = [] }) {
      if (choices.length === 0) return 'Give the choices, as in oneOf("open", "done")';
      return new Set(choices).size < choices.length ? "A choice comes twice" : undefined;
    },
    sample: ({ flag }, { choices = [] }) => (flag ? choices.at(-1) : choices[0]) ?? "",
  },
  list: {
    valueType: "list",
    isNew: true,
    accepts: (value) => Array.isArray(value),
    empty: () => [],
    flaw({ item }) {
      if (!item) return "Give the kind of its items, as in list(string())";
      const mayBeMissing = item.optional || item.defaultValue !== undefined;
      return mayBeMissing ? "Put .optional() or .default() on the list, and not on its item" : undefined;
    },
    sample: ({ inner }, { item }) => (item ? [inner(item)] : []),
  },
  object: {
    valueType: "object",
    isNew: true,
    wording: () => "an object",
    // The guest sends `$invalid` for what JSON cannot carry, such as a Date.
    accepts: (value) => typeof value === "object" && value !== null && !Array.isArray(value) && !("$invalid" in value),
    empty: () => ({}),
    flaw: ({ fields }) => (fields ? undefined : "Give its fields, as in object({ city: string() })"),
    sample: ({ inner }, { fields = {} }) =>
      Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, inner(field, name)])),
  },
} as const satisfies Record<string, FieldType>;

export type FieldKind = keyof typeof FIELD_TYPES;
const KINDS = Object.keys(FIELD_TYPES) as FieldKind[];

export const ValueType = z.enum([...new Set(KINDS.map((kind) => FIELD_TYPES[kind].valueType))]);
export type ValueType = z.infer<typeof ValueType>;

export interface FieldSpec extends Arguments {
  kind: FieldKind;
  defaultValue?: FieldValue;
  optional?: true;
}

export const typeOfField = ({ kind }: FieldSpec): FieldType & { valueType: ValueType } => FIELD_TYPES[kind];

function callsOf(areNew: boolean): string {
  const calls = KINDS.filter((kind) => Boolean(typeOfField({ kind }).isNew) === areNew).map((kind) => `${kind}()`);
  return `${calls.slice(0, -1).join(", ")} or ${calls.at(-1)}`;
}

const KIND_RULE = `Use ${callsOf(false)}, or from capsule/server ${callsOf(true)}`;
const CHOICE_RULE = 'Each choice is a string, as in oneOf("open", "done")';

/** An index's signature holds a field's JSON, so the order of these keys stays. */
function specWithin(depth: number): z.ZodType<FieldSpec> {
  const inner = depth > 0 ? specWithin(depth - 1) : z.never(TOO_DEEP);
  return z.object({
    kind: z.enum(KINDS, KIND_RULE),
    defaultValue: z.union(FieldValue.options, "A default is a string, a finite number or a boolean").optional(),
    optional: z.literal(true).optional(),
    refTable: z.string().optional(),
    choices: z.array(z.string(CHOICE_RULE)).max(MAX_CHOICES, `It has at most ${MAX_CHOICES} choices`).optional(),
    item: inner.optional(),
    fields: named(inner).optional(),
  });
}

/** A field as releases store it. */
export const FieldSpec = specWithin(MAX_FIELD_DEPTH);

/** The names of the fields that hold a user's id. */
export const userFieldsOf = (fields: Record<string, FieldSpec>): string[] =>
  Object.entries(fields).flatMap(([name, field]) => (typeOfField(field).refersTo === "user" ? name : []));
