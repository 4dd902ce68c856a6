import { host } from "../guest/host.ts";
import { obliged, withStackOf } from "./current.ts";
import { equals, isObject, Pattern } from "./equality.ts";
import { type Class, MATCHERS, matchesText, Thrown } from "./matchers.ts";
import { Locator } from "./page.ts";
import { NEED_ONE_ELEMENT, PAGE_MATCHERS } from "./page-matchers.ts";

type Assertions<Table, Result> = {
  [Name in keyof Table]: Table[Name] extends (actual: never, ...args: infer Args) => unknown
    ? (...args: Args) => Result
    : never;
};
type Negatable<Table, Result> = Assertions<Table, Result> & { not: Assertions<Table, Result> };

export type Expectation = Negatable<typeof MATCHERS, void> &
  Record<"resolves" | "rejects", Negatable<typeof MATCHERS, Promise<void>>>;
export type PageExpectation = Negatable<typeof PAGE_MATCHERS, Promise<void>>;

const RETRY_MS = [0, 100, 400, 500, 1000, 1000];
const MAX_SHOWN_CHARACTERS = 1500;

const show = (value: unknown): string =>
  value instanceof Thrown ? `a failure with ${show(value.error)}` : host.inspect(value).slice(0, MAX_SHOWN_CHARACTERS);

interface Claim {
  matcher: string;
  args: unknown[];
  negated: boolean;
  origin: Error;
  note: string;
}

function failure({ matcher, args, negated, origin, note }: Claim, subject: string, detail = ""): Error {
  const words = matcher.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return withStackOf(
    origin,
    `${note}Expected ${subject} ${negated ? "not " : ""}${words} ${args.map(show).join(", ")}`.trim() + detail,
  );
}

function attempt(actual: unknown): unknown {
  if (typeof actual !== "function")
    throw new TypeError("toThrow needs a function. For a promise, use `await expect(promise).rejects.toThrow()`");
  try {
    actual();
    return actual;
  } catch (error) {
    return new Thrown(error);
  }
}

function check(actual: unknown, claim: Claim): void {
  const passes = Reflect.apply(Reflect.get(MATCHERS, claim.matcher), undefined, [actual, ...claim.args]);
  if (passes === claim.negated) throw failure(claim, show(actual));
}

const isAboutThrowing = ({ matcher }: Claim) => matcher.startsWith("toThrow");

async function checkSettled(actual: unknown, claim: Claim, mustReject: boolean): Promise<void> {
  const outcome = await Promise.resolve()
    .then(() => (typeof actual === "function" ? actual() : actual))
    .catch((error: unknown) => new Thrown(error));
  if (outcome instanceof Thrown !== mustReject) {
    throw withStackOf(
      claim.origin,
      `${claim.note}Expected the promise to ${mustReject ? "reject" : "resolve"}, and it gave ${show(outcome)}`,
    );
  }
  check(outcome instanceof Thrown && !isAboutThrowing(claim) ? outcome.error : outcome, claim);
}

async function checkPage(locator: Locator, claim: Claim): Promise<void> {
  let found = "";
  for (const ms of RETRY_MS) {
    const sight = await locator.look(ms);
    const decidable = sight.elements.length === 1 || !NEED_ONE_ELEMENT.includes(claim.matcher);
    if (
      decidable &&
      Reflect.apply(Reflect.get(PAGE_MATCHERS, claim.matcher), undefined, [sight, ...claim.args]) !== claim.negated
    )
      return;
    found = `${sight.elements.length} found at ${sight.path}`;
  }
  throw failure(claim, String(locator), ` (${found}). The page shows:\n${await locator.page.outline()}`);
}

function assertions(
  table: object,
  note: string,
  run: (claim: Claim) => unknown,
  more: object = {},
  negated = false,
): object {
  return new Proxy(more, {
    get(_, matcher: string) {
      if (matcher === "not") return assertions(table, note, run, {}, true);
      if (Object.hasOwn(table, matcher))
        return (...args: unknown[]) => run({ matcher, args, negated, note, origin: new Error() });
      if (matcher in more || matcher === "then") return Reflect.get(more, matcher);
      throw new TypeError(`expect() has no ${matcher} for this value. It has ${Object.keys(table).join(", ")}`);
    },
  });
}

function expectation(actual: Locator, message?: string): PageExpectation;
function expectation(actual: unknown, message?: string): Expectation;
function expectation(actual: unknown, message?: string): object {
  const note = message ? `${message}: ` : "";
  if (actual instanceof Locator) return assertions(PAGE_MATCHERS, note, (claim) => obliged(checkPage(actual, claim)));
  const settled = (mustReject: boolean) =>
    assertions(MATCHERS, note, (claim) => obliged(checkSettled(actual, claim, mustReject)));
  function checkNow(claim: Claim): void {
    if (actual instanceof Promise && claim.matcher !== "toBeInstanceOf")
      throw new TypeError("expect() was given a promise. Await it, or use .resolves or .rejects");
    check(isAboutThrowing(claim) ? attempt(actual) : actual, claim);
  }
  return assertions(MATCHERS, note, checkNow, { resolves: settled(false), rejects: settled(true) });
}

const pattern = (name: string, given: unknown, test: (actual: unknown) => boolean): unknown =>
  new Pattern(`${name}(${show(given)})`, test);

export const expect = Object.assign(expectation, {
  anything: () => pattern("anything", "", (actual) => actual !== undefined && actual !== null),
  any: (kind: Class | ((...args: never[]) => unknown)) =>
    pattern("any", kind, (actual) => actual !== undefined && actual !== null && Object(actual) instanceof kind),
  objectContaining: (part: object) =>
    pattern(
      "objectContaining",
      part,
      (actual) => isObject(actual) && Object.entries(part).every(([key, value]) => equals(actual[key], value)),
    ),
  arrayContaining: (items: unknown[]) =>
    pattern(
      "arrayContaining",
      items,
      (actual) => Array.isArray(actual) && items.every((item) => actual.some((found) => equals(found, item))),
    ),
  stringContaining: (part: string) =>
    pattern("stringContaining", part, (actual) => typeof actual === "string" && actual.includes(part)),
  stringMatching: (expected: string | RegExp) =>
    pattern(
      "stringMatching",
      expected,
      (actual) => typeof actual === "string" && matchesText(actual, new RegExp(expected)),
    ),
});
