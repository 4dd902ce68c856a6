import { equals, isObject } from "./equality.ts";

export type Class = abstract new (...args: never[]) => unknown;

export const matchesText = (actual: string, expected: string | RegExp): boolean =>
  typeof expected === "string" ? actual.includes(expected) : actual.search(expected) >= 0;

function numeric(actual: unknown): number | bigint {
  if (typeof actual === "number" || typeof actual === "bigint") return actual;
  throw new TypeError(`Expected a number, and got a value of type ${typeof actual}`);
}

function callsOf(actual: unknown): unknown[][] {
  const calls = Object(actual).mock?.calls;
  if (!Array.isArray(calls)) throw new TypeError("Expected a function from vi.fn()");
  return calls;
}

function toHaveProperty(actual: unknown, path: string | (string | number)[], ...value: [unknown?]): boolean {
  let found = actual;
  for (const key of typeof path === "string" ? path.split(/[.[\]]/).filter(Boolean) : path) {
    if (found === null || found === undefined || !(key in Object(found))) return false;
    found = Object(found)[key];
  }
  return value.length === 0 || equals(found, value[0]);
}

/** What a function threw, or a promise rejected with. */
export class Thrown {
  readonly error: unknown;

  constructor(error: unknown) {
    this.error = error;
  }
}

function toThrow(actual: unknown, expected?: string | RegExp | Class | Error): boolean {
  if (!(actual instanceof Thrown)) return false;
  const message = String(isObject(actual.error) ? actual.error.message : actual.error);
  if (typeof expected === "function") return actual.error instanceof expected;
  return (
    expected === undefined ||
    (expected instanceof Error ? message === expected.message : matchesText(message, expected))
  );
}

/** Each says whether the value passes. A failure's wording comes from the matcher's name. */
export const MATCHERS = {
  toBe: (actual: unknown, expected: unknown) => Object.is(actual, expected),
  toEqual: (actual: unknown, expected: unknown) => equals(actual, expected),
  toStrictEqual: (actual: unknown, expected: unknown) => equals(actual, expected, "strict"),
  toMatchObject: (actual: unknown, expected: object) => equals(actual, expected, "subset"),
  toBeTruthy: (actual: unknown) => Boolean(actual),
  toBeFalsy: (actual: unknown) => !actual,
  toBeNull: (actual: unknown) => actual === null,
  toBeUndefined: (actual: unknown) => actual === undefined,
  toBeDefined: (actual: unknown) => actual !== undefined,
  toBeNaN: (actual: unknown) => Number.isNaN(actual),
  toBeTypeOf: (actual: unknown, type: string) => typeof actual === type,
  toBeInstanceOf: (actual: unknown, expected: Class) => actual instanceof expected,
  toBeOneOf: (actual: unknown, choices: unknown[]) => choices.some((choice) => equals(actual, choice)),
  toBeGreaterThan: (actual: unknown, bound: number | bigint) => numeric(actual) > bound,
  toBeGreaterThanOrEqual: (actual: unknown, bound: number | bigint) => numeric(actual) >= bound,
  toBeLessThan: (actual: unknown, bound: number | bigint) => numeric(actual) < bound,
  toBeLessThanOrEqual: (actual: unknown, bound: number | bigint) => numeric(actual) <= bound,
  toBeCloseTo: (actual: unknown, expected: number, digits = 2) =>
    actual === expected || Math.abs(Number(numeric(actual)) - expected) < 10 ** -digits / 2,
  toHaveLength: (actual: unknown, length: number) => Object(actual).length === length,
  toContain: (actual: unknown, item: unknown) =>
    typeof actual === "string" ? actual.includes(String(item)) : [...(actual as Iterable<unknown>)].includes(item),
  toContainEqual: (actual: unknown, item: unknown) =>
    [...(actual as Iterable<unknown>)].some((found) => equals(found, item)),
  toMatch: (actual: unknown, expected: string | RegExp) => typeof actual === "string" && matchesText(actual, expected),
  toSatisfy: (actual: unknown, test: (value: never) => unknown) => Boolean(test(actual as never)),
  toHaveProperty,
  toThrow,
  toThrowError: toThrow,
  toHaveBeenCalled: (actual: unknown) => callsOf(actual).length > 0,
  toHaveBeenCalledOnce: (actual: unknown) => callsOf(actual).length === 1,
  toHaveBeenCalledTimes: (actual: unknown, times: number) => callsOf(actual).length === times,
  toHaveBeenCalledWith: (actual: unknown, ...args: unknown[]) => callsOf(actual).some((call) => equals(call, args)),
  toHaveBeenLastCalledWith: (actual: unknown, ...args: unknown[]) => equals(callsOf(actual).at(-1), args),
};
