// The three ways to write a reply's schema.
import type { FieldKind } from "../../protocol/field-types.ts";
import { type Fitted, fit } from "./fit.ts";
import { checkKeywords, isObject, type JsonSchema, SCHEMA_RULE } from "./json-schema.ts";

export interface ReplySchema {
  /** What the model is shown. */
  json: JsonSchema;
  fit(value: unknown): Fitted | Promise<Fitted>;
}

/** https://standardschema.dev */
interface Standard {
  jsonSchema?: { input(options: { target: string }): JsonSchema };
  validate(value: unknown): Promise<{ value?: unknown; issues?: { message: string; path?: unknown[] }[] }>;
}

interface Field {
  kind: FieldKind;
  choices?: string[];
  item?: unknown;
  fields?: Record<string, unknown>;
  defaultValue?: unknown;
  optionalValue?: true;
}

const isField = (value: unknown): value is Field =>
  typeof Object(value).kind === "string" && typeof Object(value).optional === "function";

const text = () => ({ type: "string" });

const FIELD_SCHEMAS: Record<FieldKind, (field: Field) => JsonSchema> = {
  string: text,
  id: text,
  userId: text,
  number: () => ({ type: "number" }),
  boolean: () => ({ type: "boolean" }),
  oneOf: ({ choices }) => ({ type: "string", enum: choices }),
  list: ({ item }) => ({ type: "array", items: ofField(item) }),
  object: ({ fields = {} }) => ofFields(fields),
};

function ofField(field: unknown): JsonSchema {
  if (!isField(field)) throw new TypeError(SCHEMA_RULE);
  return { ...FIELD_SCHEMAS[field.kind](field), default: field.defaultValue };
}

function ofFields(fields: Record<string, unknown>): JsonSchema {
  const members = Object.entries(fields);
  const isRequired = (field: unknown) => isField(field) && !field.optionalValue && field.defaultValue === undefined;
  return {
    type: "object",
    properties: Object.fromEntries(members.map(([name, field]) => [name, ofField(field)])),
    required: members.flatMap(([name, field]) => (isRequired(field) ? name : [])),
  };
}

function ofStandard(standard: Standard): ReplySchema {
  if (!standard.jsonSchema)
    throw new TypeError('This schema cannot give its JSON Schema. Use zod 4.2 or later, from "zod" and not "zod/mini"');
  return {
    json: standard.jsonSchema.input({ target: "draft-2020-12" }),
    async fit(given) {
      const { value, issues: [issue] = [] } = await standard.validate(given);
      if (!issue) return { value };
      const path = (issue.path ?? []).map((part) => String(Object(part).key ?? part));
      return { problem: `${["reply", ...path].join(".")}: ${issue.message}` };
    },
  };
}

export function replySchemaOf(given: unknown): ReplySchema {
  const standard: Standard | undefined = Object(given)["~standard"];
  if (standard) return ofStandard(standard);
  const areFields = isObject(given) && Object.values(given).some(isField);
  const json = isField(given) ? ofField(given) : areFields ? ofFields(given) : given;
  checkKeywords(json);
  return { json, fit: (value) => fit(json, value) };
}
