// This runs in the guest, where a schema's patterns and references are on the app's own budget.
import { isObject, type JsonSchema, resolved, typesOf } from "./json-schema.ts";

export type Fitted = { value: unknown } | { problem: string };

const isOfType = (value: unknown, type: string) =>
  ({
    integer: Number.isInteger(value),
    number: Number.isFinite(value),
    null: value === null,
    array: Array.isArray(value),
    object: isObject(value),
  })[type] ?? typeof value === type;

function outside(size: number, min: number | undefined, max: number | undefined, verb: string, unit = "") {
  if (min !== undefined && size < min) return `must ${verb} at least ${min}${unit}`;
  return max !== undefined && size > max ? `must ${verb} at most ${max}${unit}` : undefined;
}

function flawOfNumber(schema: JsonSchema, value: number): string | undefined {
  const { exclusiveMinimum: above = -Infinity, exclusiveMaximum: below = Infinity, multipleOf } = schema;
  if (value <= above) return `must be more than ${above}`;
  if (value >= below) return `must be less than ${below}`;
  if (multipleOf && Math.abs(value / multipleOf - Math.round(value / multipleOf)) > 1e-9)
    return `must be a multiple of ${multipleOf}`;
  return outside(value, schema.minimum, schema.maximum, "be");
}

/** It does not look inside an array or an object. */
export function flawOf(schema: JsonSchema, value: unknown): string | undefined {
  const choices = "const" in schema ? [schema.const] : schema.enum;
  if (choices && !choices.some((choice) => JSON.stringify(choice) === JSON.stringify(value)))
    return `must be one of ${JSON.stringify(choices)}`;
  const types = typesOf(schema);
  if (types.length > 0 && !types.some((type) => isOfType(value, type))) return `must be of type ${types.join(" or ")}`;
  if (typeof value === "number") return flawOfNumber(schema, value);
  if (typeof value === "string") {
    if (schema.pattern && !new RegExp(schema.pattern).test(value)) return `must match ${schema.pattern}`;
    return outside([...value].length, schema.minLength, schema.maxLength, "have", " characters");
  }
  if (!Array.isArray(value)) return undefined;
  if (schema.uniqueItems && new Set(value.map((item) => JSON.stringify(item))).size < value.length)
    return "must hold no item twice";
  return outside(value.length, schema.minItems, schema.maxItems, "have", " items");
}

/** Defaults are filled in. What the schema does not name is dropped, as is a `null` in place of what may be left out. */
export function fit(root: JsonSchema, reply: unknown): Fitted {
  function fitAt(path: string, given: JsonSchema, value: unknown): Fitted {
    if (value === null && given.nullable) return { value };
    if (given.$ref !== undefined) return fitAt(path, resolved(given, root), value);
    const { anyOf, oneOf, ...schema } = given;
    const options = (anyOf ?? oneOf)?.map((option) => fitAt(path, { ...schema, ...option }, value));
    if (options) return options.find((option) => "value" in option) ?? options[0] ?? { value };
    const flaw = flawOf(schema, value);
    if (flaw) return { problem: `${path} ${flaw}` };
    if (isObject(value)) return fitObject(path, schema, value);
    if (!Array.isArray(value)) return { value };
    const items = value.map((item, at) =>
      fitAt(`${path}[${at}]`, schema.prefixItems?.[at] ?? (schema.items || {}), item),
    );
    return items.find((item) => "problem" in item) ?? { value: items.map((item) => "value" in item && item.value) };
  }

  function fitObject(path: string, schema: JsonSchema, value: Record<string, unknown>): Fitted {
    const { properties = {}, required = [], additionalProperties: others = !schema.properties } = schema;
    const kept: [string, unknown][] = [];
    for (const name of new Set([...Object.keys(properties), ...required, ...(others ? Object.keys(value) : [])])) {
      const member = Object.hasOwn(properties, name) ? properties[name] : isObject(others) ? others : undefined;
      const inner = Object.hasOwn(value, name) ? value[name] : undefined;
      const fitted = inner === undefined ? undefined : fitAt(`${path}.${name}`, member ?? {}, inner);
      if (fitted && "value" in fitted) kept.push([name, fitted.value]);
      else if (fitted && inner !== null) return fitted;
      else if (member?.default !== undefined) kept.push([name, member.default]);
      else if (required.includes(name)) return fitted ?? { problem: `${path}.${name} is required` };
    }
    return { value: Object.fromEntries(kept) };
  }

  return fitAt("reply", root, reply);
}
