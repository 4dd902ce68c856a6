import { flawOf } from "./fit.ts";
import { isObject, type JsonSchema, resolved, typesOf } from "./json-schema.ts";

export const PRETEND_TEXT = "[Pretend AI reply] A real one needs a model, which the owner connects in Publish.";
const MARKED = "[Pretend AI reply]";

const FORMATS: Record<string, string> = {
  email: "pretend@example.test",
  uri: "https://example.test/pretend",
  date: "2030-01-01",
  time: "12:00:00",
  "date-time": "2030-01-01T12:00:00Z",
  uuid: "00000000-0000-4000-8000-000000000000",
};

/** For the patterns that apps most often ask for. */
const GUESSES = [
  "pretend",
  "Pretend",
  ...Object.values(FORMATS),
  "2030-01",
  "12:00",
  "#888888",
  "USD",
  "US",
  "en",
  "1",
];

/** Below this, arrays are as short as they may be and objects have only what they must, so a tree ends. */
const FULL_DEPTH = 5;

function pretendText(schema: JsonSchema, place: number): string {
  const { format = "", minLength = 0, maxLength } = schema;
  // Items of a list are often keys.
  const marked = (place > 0 ? `${place + 1} ${MARKED}` : MARKED).padEnd(minLength, ".").slice(0, maxLength);
  return [FORMATS[format] ?? marked, ...GUESSES].find((text) => !flawOf(schema, text)) ?? marked;
}

function pretendNumber(schema: JsonSchema, place: number): number {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf: step = 1 } = schema;
  const [low = 0, high = 0] = [exclusiveMinimum ?? minimum, exclusiveMaximum ?? maximum];
  const first = Math.ceil(low / step) * step;
  const guesses = [(place + 1) * step, first + place * step, first, first + step, (low + high) / 2];
  return [...guesses, Math.floor(high / step) * step - step].find((guess) => !flawOf(schema, guess)) ?? low;
}

/** A value that fits, as far as a schema's keywords tell. `place` is its index in the list that holds it. */
export function pretendValue(root: JsonSchema, given = root, depth = 0, place = 0): unknown {
  const { anyOf, oneOf, ...schema } = resolved(given, root);
  if (schema.examples?.length) return schema.examples[place % schema.examples.length];
  if ("const" in schema) return schema.const;
  if (schema.enum) return schema.enum[place % schema.enum.length];
  const isFull = depth < FULL_DEPTH;
  const options = anyOf ?? oneOf;
  const option = (!isFull && options?.find((each) => !each.$ref && !each.properties)) || options?.[0];
  if (option) return pretendValue(root, { ...schema, ...option }, depth, place);
  const inner = (member: JsonSchema | undefined, at: number) => pretendValue(root, member || {}, depth + 1, at);

  const [type] = typesOf(schema);
  if (type === "null") return null;
  if (type === "boolean") return false;
  if (type === "number" || type === "integer") return pretendNumber(schema, place);
  if (type === "array") {
    const { prefixItems = [], items, minItems = 0, maxItems = 1 } = schema;
    const length = Math.max(minItems, prefixItems.length, Math.min(Number(isFull), maxItems));
    return Array.from({ length }, (_, at) => inner(prefixItems[at] ?? items, at));
  }
  if (type !== "object") return pretendText(schema, place);
  const { properties = {}, required = [], additionalProperties: others } = schema;
  const names = [...required, ...(isFull ? Object.keys(properties) : [])];
  return Object.fromEntries(
    names.map((name) => [name, inner(properties[name] ?? (isObject(others) ? others : {}), place)]),
  );
}
