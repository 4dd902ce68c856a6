// Vitest's matchers, as verdicts. The wording of a failure is the kit's own.
import {
  addCustomEqualityTesters,
  arrayBufferEquality,
  chai,
  customMatchers,
  equals as equalsWith,
  getCustomEqualityTesters,
  iterableEquality,
  JestAsymmetricMatchers,
  JestChaiExpect,
  JestExtend,
  type Tester,
  typeEquality,
} from "@vitest/expect";

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === "[object Object]" && !(value instanceof URL);

/** What the host throws has more members than `new Error(message)`, and still equals it. */
const errorEquality: Tester = (a, b) =>
  a instanceof Error && b instanceof Error ? String(a) === String(b) : undefined;

/** A class's getter counts as a member when the other side has a member of that name. */
const getterEquality: Tester = (a, b, testers) => {
  if (typeof a !== "object" || !isRecord(a) || !isRecord(b)) return undefined;
  if (Object.getPrototypeOf(a) === Object.getPrototypeOf(b) || testers.includes(typeEquality)) return undefined;
  const keys = Object.keys({ ...a, ...b });
  const inherits = (side: object) => keys.some((key) => key in side && !Object.hasOwn(side, key));
  return inherits(a) || inherits(b) ? keys.every((key) => equalsWith(a[key], b[key], testers)) : undefined;
};

/** Vitest only looks for each member of one set in the other, so two equal members could share one partner. */
const setEquality: Tester = (a, b, testers) => {
  if (!(a instanceof Set && b instanceof Set)) return undefined;
  const others = testers.filter((tester) => tester !== setEquality);
  const hasPartner = (wanted: unknown) => a.has(wanted) || [...a].some((found) => equalsWith(found, wanted, others));
  return [...b].every(hasPartner) ? undefined : false;
};

// Chai's proxies only suggest a name for a misspelt one, and are slow here.
chai.config.useProxy = false;
for (const plugin of [JestExtend, JestChaiExpect, JestAsymmetricMatchers]) chai.use(plugin);
addCustomEqualityTesters([errorEquality, getterEquality, setEquality, arrayBufferEquality]);

const invoke = (target: object, name: string, args: unknown[]): unknown =>
  Reflect.apply(Reflect.get(target, name), target, args);

invoke(chai.expect, "extend", [chai.expect, customMatchers]);

export const MATCHER_NAMES = Object.getOwnPropertyNames(chai.Assertion.prototype).filter((name) =>
  /^to[A-Z]/.test(name),
);

/** Throws a `TypeError` for a value that the matcher cannot judge. */
export function holds(actual: unknown, matcher: string, args: unknown[], negated: boolean): boolean {
  const assertion = chai.expect(actual);
  try {
    invoke(negated ? assertion.not : assertion, matcher, args);
    return true;
  } catch (error) {
    // Both of Vitest's kinds of failure say what was expected.
    if (error instanceof chai.AssertionError || (error instanceof Error && "expected" in error)) return false;
    throw error;
  }
}

type Rule = (actual: unknown, expected: unknown) => boolean | undefined;

/** As `toEqual`, but wherever `rule` has an answer it decides. */
export const equals = (actual: unknown, expected: unknown, ...rules: Rule[]): boolean =>
  equalsWith(actual, expected, [...rules, ...getCustomEqualityTesters(), iterableEquality]);

/** The test that a pattern such as `expect.any(String)` makes of a value. */
export function patternTest(name: string, args: unknown[]): (actual: unknown) => boolean {
  const pattern = invoke(chai.expect, name, args);
  return (actual) => equals(actual, pattern);
}
