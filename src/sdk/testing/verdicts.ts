// Where `lakebed/testing` was released with another verdict than Vitest's, it keeps its own.
import type { Matchers } from "./matchers.ts";
import { equals, holds, isRecord } from "./vitest.ts";

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** What a function threw, or a promise rejected with. */
export class Thrown {
  readonly error: unknown;

  constructor(error: unknown) {
    this.error = error;
  }
}

export const matchesText = (actual: string, expected: string | RegExp): boolean =>
  typeof expected === "string" ? actual.includes(expected) : actual.search(expected) >= 0;

/** An expected `undefined` also matches a member that is missing, as an optional field of a row is. */
function hasSubset(actual: unknown, expected: unknown, parents: unknown[] = []): boolean {
  return equals(actual, expected, (found, part) => {
    if (!isRecord(part) && !Array.isArray(part)) return undefined;
    if (parents.includes(part)) return true;
    if (!isObject(found)) return false;
    if (Array.isArray(part) && !(Array.isArray(found) && found.length === part.length)) return false;
    return Object.entries(part).every(([key, value]) => hasSubset(found[key], value, [...parents, part]));
  });
}

/** Anything may be thrown, and an expected error stands for its message alone. */
function toThrow(actual: unknown, expected: unknown): boolean {
  if (!(actual instanceof Thrown)) return false;
  const message = String(isObject(actual.error) ? actual.error.message : actual.error);
  if (typeof expected === "string" || expected instanceof RegExp) return matchesText(message, expected);
  if (typeof expected === "function") return actual.error instanceof expected;
  return expected instanceof Error
    ? message === expected.message
    : expected === undefined || equals(actual.error, expected);
}

const needs = (kind: string, test: (actual: unknown) => boolean) => (actual: unknown) => {
  if (!test(actual)) throw new TypeError(`Expected ${kind}, and got a value of type ${typeof actual}`);
  return undefined;
};
const needsNumber = needs("a number", (actual) => typeof actual === "number");
const needsList = needs("a string or a list", (actual) => Symbol.iterator in Object(actual));

/** `undefined` leaves it to Vitest. */
type Verdict = (actual: unknown, ...args: unknown[]) => boolean | undefined;

const RELEASED: Partial<Record<string, Verdict>> = {
  toMatchObject: (actual, expected) => hasSubset(actual, expected),
  toThrow,
  toThrowError: toThrow,
  // Vitest refuses these values, even after `not`.
  toMatch: (actual) => (typeof actual === "string" ? undefined : false),
  toHaveLength: (actual) => ("length" in Object(actual) ? undefined : false),
  toHaveProperty: (actual) => (actual === null || actual === undefined ? false : undefined),
  // Vitest would pass an empty list of choices, take `null` for 0 and an object for an empty list, and not find NaN.
  toBeOneOf: (_, choices) => (Array.isArray(choices) && choices.length === 0 ? false : undefined),
  toBeCloseTo: (actual, ...args) =>
    typeof actual === "bigint" ? holds(Number(actual), "toBeCloseTo", args, false) : needsNumber(actual),
  toContain: (actual, item) =>
    needsList(actual) ?? (Number.isNaN(item) && Array.isArray(actual) ? actual.includes(item) : undefined),
  toContainEqual: needsList,
} satisfies Partial<Record<keyof Matchers<void>, Verdict>>;

export function passes(actual: unknown, matcher: string, args: unknown[], negated: boolean): boolean {
  const verdict = RELEASED[matcher]?.(actual, ...args);
  return verdict === undefined ? holds(actual, matcher, args, negated) : verdict !== negated;
}
