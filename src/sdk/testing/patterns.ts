import { SHOWN_AS } from "../../protocol/guest.ts";
import { host } from "../guest/host.ts";
import type { Class } from "./matchers.ts";
import { isObject, matchesText } from "./verdicts.ts";
import { equals, patternTest } from "./vitest.ts";

/** Each stands, in an expected value, for any value that passes its test. */
export interface Patterns {
  /** But `null` and `undefined`. */
  anything(): unknown;
  any(kind: Class | ((...args: never[]) => unknown)): unknown;
  objectContaining(part: object): unknown;
  arrayContaining(items: unknown[]): unknown;
  stringContaining(part: string): unknown;
  stringMatching(expected: string | RegExp): unknown;
  closeTo(expected: number, digits?: number): unknown;
}

type Test = (actual: unknown) => boolean;

const pattern = (name: string, args: unknown[], test: Test = patternTest(name, args)): unknown => ({
  asymmetricMatch: test,
  [SHOWN_AS]: () => `expect.${name}(${args.map((arg) => host.inspect(arg)).join(", ")})`,
});

/** Those with a test of their own were released with another verdict than Vitest's. */
export const patterns: Patterns = {
  anything: () => pattern("anything", []),
  // Vitest takes `null` for an object.
  any: (kind) =>
    pattern("any", [kind], (actual) => actual !== undefined && actual !== null && Object(actual) instanceof kind),
  // An expected `undefined` also matches a member that is missing.
  objectContaining: (part) =>
    pattern(
      "objectContaining",
      [part],
      (actual) => isObject(actual) && Object.entries(part).every(([key, value]) => equals(actual[key], value)),
    ),
  // Vitest finds an empty list in anything.
  arrayContaining: (items) => pattern("arrayContaining", [items], items.length === 0 ? Array.isArray : undefined),
  stringContaining: (part) => pattern("stringContaining", [part]),
  // Vitest goes on from the last match of a global expression.
  stringMatching: (expected) =>
    pattern(
      "stringMatching",
      [expected],
      (actual) => typeof actual === "string" && matchesText(actual, new RegExp(expected)),
    ),
  closeTo: (...args) => pattern("closeTo", args),
};
