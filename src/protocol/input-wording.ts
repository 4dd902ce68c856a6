import type * as z from "zod";

type Issue = z.core.$ZodRawIssue;

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "an object",
  record: "an object",
};

const FORMATS: Record<string, string> = {
  url: "a whole address, such as https://example.com",
  email: "an email address",
  datetime: "a time such as 2026-01-31T12:00:00Z",
};

const UNITS: Record<string, string> = { string: "character", array: "item", set: "item", file: "byte" };

const listed = (values: readonly unknown[]) => values.map((value) => JSON.stringify(value)).join(", ");

const oneOf = (values: readonly unknown[]) => `Use ${values.length > 1 ? "one of " : ""}${listed(values)}`;

function bounded(words: string, limit: number | bigint, origin: string): string {
  const [amount, unit] = [limit.toLocaleString("en-US"), UNITS[origin]];
  return unit ? `Use ${words} ${amount} ${unit}${limit === 1 ? "" : "s"}` : `Use a number that is ${words} ${amount}`;
}

/** Says what is wrong with a value whose schema has no words of its own. It never quotes the value, which may be a key. */
export function describeIssue(issue: Issue): string {
  switch (issue.code) {
    case "invalid_type":
      if (issue.input === undefined) return "This is missing";
      return issue.expected in KINDS ? `This must be ${KINDS[issue.expected]}` : "This is the wrong kind of value";
    case "too_small":
      if (issue.minimum === 1 && issue.origin in UNITS) return "This cannot be empty";
      return bounded(issue.exact ? "exactly" : issue.inclusive ? "at least" : "above", issue.minimum, issue.origin);
    case "too_big":
      return bounded(issue.exact ? "exactly" : issue.inclusive ? "at most" : "below", issue.maximum, issue.origin);
    case "invalid_value":
      return oneOf(issue.values);
    case "invalid_format":
      if (issue.format in FORMATS) return `This must be ${FORMATS[issue.format]}`;
      return `This does not have the right form${issue.pattern ? `, which is ${issue.pattern}` : ""}`;
    case "unrecognized_keys":
      return `There is no field ${listed(issue.keys)}`;
    case "invalid_key":
    case "invalid_element":
      return issue.issues[0]?.message ?? "This is not allowed here";
    case "invalid_union":
      return Array.isArray(issue.options) ? oneOf(issue.options) : "This has none of the forms that are allowed here";
    case "not_multiple_of":
      return `Use a multiple of ${issue.divisor}`;
    default:
      return "This is not allowed here";
  }
}
