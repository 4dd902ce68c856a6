// Says where an OpenAPI document no longer keeps what an earlier one promised. What it cannot prove kept counts as broken.
import { isDeepStrictEqual } from "node:util";

const NOTES = ["description", "title", "id"];
const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];
const UNDERSTOOD = [...NOTES, "type", "enum", "required", "properties", "items", "additionalProperties", "default"];

const inlined = (document) =>
  JSON.parse(
    JSON.stringify(document.paths, (_, value) => {
      let schema = value;
      while (schema?.$ref) {
        const { $ref, ...rest } = schema;
        schema = { ...document.components.schemas[$ref.split("/").at(-1)], ...rest };
      }
      return schema;
    }),
  );

/** The forms that a value may take, each with one type. */
function formsOf({ anyOf, oneOf, const: only, ...schema } = {}) {
  if (anyOf ?? oneOf) return (anyOf ?? oneOf).flatMap((form) => formsOf({ ...schema, ...form }));
  return [schema.type].flat().map((type) => ({ ...schema, type, ...(only !== undefined && { enum: [only] }) }));
}

const isWithin = (inner, outer) =>
  !outer.type || inner.type === outer.type || (inner.type === "integer" && outer.type === "number");

/** The flaws of each form beside its closest match. */
const eachMatched = (forms, candidates, flawsOf) =>
  forms.flatMap(
    (form) => candidates.map((candidate) => flawsOf(form, candidate)).sort((a, b) => a.length - b.length)[0],
  );

const missing = (before = [], now = []) => before.filter((value) => !now.includes(value));

function* inputFlaws(before, now, at) {
  if (!isWithin(before, now)) return yield `${at} no longer takes ${before.type ?? "any value"}`;
  if (now.enum)
    for (const value of missing(before.enum ?? ["any value"], now.enum)) yield `${at} no longer takes ${value}`;
  if ("default" in before && !isDeepStrictEqual(before.default, now.default)) yield `${at} has another default`;
  for (const name of missing(now.required, before.required)) yield `${at}.${name} is now required`;
  for (const [name, field] of Object.entries(before.properties ?? {}))
    yield* now.properties?.[name] ? narrowed(field, now.properties[name], `${at}.${name}`) : [`${at}.${name} is gone`];
  if (now.items) yield* narrowed(before.items, now.items, `${at}[]`);
  if (now.additionalProperties === false && before.additionalProperties !== false) yield `${at} refuses other fields`;
  if (now.additionalProperties) yield* narrowed(before.additionalProperties, now.additionalProperties, `${at}.*`);
  for (const [rule, value] of Object.entries(now).filter(([rule]) => !UNDERSTOOD.includes(rule))) {
    const isLooser = LOWER_BOUNDS.includes(rule)
      ? value < before[rule]
      : UPPER_BOUNDS.includes(rule) && value > before[rule];
    if (!isLooser && !isDeepStrictEqual(value, before[rule])) yield `${at} has a new ${rule}`;
  }
}

/** Whatever was accepted must still be. */
const narrowed = (before, now, at) =>
  eachMatched(formsOf(before), formsOf(now), (form, candidate) => [...inputFlaws(form, candidate, at)]);

function* replyFlaws(before, now, at) {
  if (!isWithin(now, before)) return yield `${at} may now be ${now.type ?? "any value"}`;
  if (now.enum) for (const value of missing(before.enum, now.enum)) yield `${at} is never ${value}`;
  for (const [name, field] of Object.entries(before.properties ?? {})) {
    if (!now.properties?.[name]) yield `${at}.${name} is gone`;
    else if (missing(before.required, now.required).includes(name)) yield `${at}.${name} may now be absent`;
    else yield* changed(field, now.properties[name], `${at}.${name}`);
  }
  if (before.items) yield* changed(before.items, now.items, `${at}[]`);
  if (before.additionalProperties) yield* changed(before.additionalProperties, now.additionalProperties, `${at}.*`);
}

/** Whatever comes must be of a form that a program was told of. It may have more fields, and a list of words more words. */
const changed = (before, now, at) =>
  eachMatched(formsOf(now), formsOf(before), (form, candidate) => [...replyFlaws(candidate, form, at)]);

function* contentFlaws(before, now, at, compare) {
  for (const [mediaType, { schema }] of Object.entries(before?.content ?? {}))
    yield* now?.content?.[mediaType]
      ? compare(schema, now.content[mediaType].schema, at)
      : [`${at} is not ${mediaType}`];
}

function* operationFlaws(before, now) {
  if (!now) return yield "it is gone";
  if (before.operationId && before.operationId !== now.operationId) yield "it has another operationId";
  if (before.security?.length === 0 && now.security?.length !== 0) yield "it now needs a sign-in";

  const like = (parameter) => (other) => other.name === parameter.name && other.in === parameter.in;
  for (const parameter of before.parameters) {
    const [kept, at] = [now.parameters.find(like(parameter)), `${parameter.in} ${parameter.name}`];
    yield* kept ? narrowed(parameter.schema, kept.schema, at) : [`${at} is gone`];
  }
  for (const parameter of now.parameters)
    if (parameter.required && !before.parameters.find(like(parameter))?.required)
      yield `${parameter.in} ${parameter.name} is now required`;

  if (now.requestBody?.required && !before.requestBody?.required) yield "body is now required";
  yield* contentFlaws(before.requestBody, now.requestBody, "body", narrowed);

  for (const [status, response] of Object.entries(before.responses)) {
    const kept = now.responses[status];
    yield* kept ? contentFlaws(response, kept, `reply ${status}`, changed) : [`status ${status} is gone`];
  }
}

export function breaksBetween(released, current): string[] {
  const now = inlined(current);
  return Object.entries(inlined(released)).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, operation]) =>
      [...operationFlaws(operation, now[path]?.[method])].map((flaw) => `${method.toUpperCase()} ${path}: ${flaw}`),
    ),
  );
}
