/** The part of JSON Schema that a reply is held to. */
export interface JsonSchema {
  type?: string | string[];
  nullable?: boolean;
  enum?: unknown[];
  const?: unknown;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: JsonSchema | boolean;
  items?: JsonSchema;
  prefixItems?: JsonSchema[];
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
  default?: unknown;
  examples?: unknown[];
  $ref?: string;
  $defs?: Record<string, JsonSchema>;
  definitions?: Record<string, JsonSchema>;
}

const SHAPES = ["type", "enum", "const", "anyOf", "oneOf", "properties", "$ref"];
const KEYWORDS = [
  ...SHAPES,
  ...["nullable", "required", "additionalProperties", "items", "prefixItems", "minItems", "maxItems", "uniqueItems"],
  ...["minLength", "maxLength", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  ...["default", "$defs", "definitions"],
  // These only tell the model.
  ...["format", "examples", "title", "description", "$schema", "$id", "$comment"],
];

const TYPES = ["string", "number", "integer", "boolean", "null", "array", "object"];

export const SCHEMA_RULE =
  "Give ctx.ai.generate a schema of fields, as in object({ title: string() }), or a zod schema, or JSON Schema";

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const typesOf = ({ type, properties }: JsonSchema): string[] => [type ?? (properties ? "object" : [])].flat();

/** What a `$ref` points at, or else the schema itself. */
export function resolved(schema: JsonSchema, root: JsonSchema): JsonSchema {
  if (schema.$ref === undefined) return schema;
  const [start, ...path] = String(schema.$ref).split("/");
  const found = path.reduce<unknown>((outer, name) => Object(outer)[name], root);
  if (start !== "#" || !isObject(found)) throw new TypeError(`The schema's $ref "${schema.$ref}" points at nothing`);
  return found;
}

/** Throws for what would not be checked, so that no reply is wrongly said to fit. */
export function checkKeywords(schema: unknown, root = schema): asserts schema is JsonSchema {
  if (!isObject(schema) || (schema === root && !SHAPES.some((name) => name in schema)))
    throw new TypeError(SCHEMA_RULE);
  const unknown = Object.keys(schema).find((name) => !KEYWORDS.includes(name));
  if (unknown !== undefined)
    throw new TypeError(
      `ctx.ai.generate does not know the JSON Schema keyword "${unknown}". Use a zod schema for that`,
    );
  const given: JsonSchema = schema;
  if (!typesOf(given).every((type) => TYPES.includes(type)))
    throw new TypeError(`A type in JSON Schema is one of ${TYPES.join(", ")}`);
  resolved(given, root as JsonSchema);
  const { anyOf, oneOf, prefixItems, properties, $defs, definitions, items, additionalProperties } = given;
  const groups = [anyOf, oneOf, prefixItems, properties, $defs, definitions].flatMap((all) => Object.values(all ?? {}));
  for (const inner of [...groups, items, additionalProperties])
    if (inner !== undefined && typeof inner !== "boolean") checkKeywords(inner, root);
}
