import { isMockFunction } from "@vitest/spy";
import { host } from "../guest/host.ts";
import { failedAssertion, obliged, withStackOf } from "./current.ts";
import type { Matchers } from "./matchers.ts";
import { Locator } from "./page.ts";
import { NEED_ONE_ELEMENT, PAGE_MATCHERS } from "./page-matchers.ts";
import { patterns } from "./patterns.ts";
import { passes, Thrown } from "./verdicts.ts";
import { MATCHER_NAMES } from "./vitest.ts";

type PageMatchers = {
  [Name in keyof typeof PAGE_MATCHERS]: (typeof PAGE_MATCHERS)[Name] extends (
    sight: never,
    ...args: infer Args
  ) => unknown
    ? (...args: Args) => Promise<void>
    : never;
};
type Negatable<Table> = Table & { not: Table };

export type Expectation = Negatable<Matchers<void>> &
  Record<"resolves" | "rejects", Negatable<Matchers<Promise<void>>>>;
export type PageExpectation = Negatable<PageMatchers>;

const RETRY_MS = [0, 100, 400, 500, 1000, 1000];
const MAX_SHOWN_CHARACTERS = 1500;

const show = (value: unknown): string =>
  value instanceof Thrown ? `a failure with ${show(value.error)}` : host.inspect(value).slice(0, MAX_SHOWN_CHARACTERS);

function showSubject(actual: unknown, matcher: string): string {
  if (!isMockFunction(actual)) return show(actual);
  const { calls, results, settledResults } = actual.mock;
  if (matcher.includes("Resolved")) return `a mock with the results ${show(settledResults)}`;
  return matcher.includes("Return")
    ? `a mock with the results ${show(results)}`
    : `a mock with the calls ${show(calls)}`;
}

interface Claim {
  matcher: string;
  args: unknown[];
  negated: boolean;
  origin: Error;
  note: string;
}

function failure({ matcher, args, negated, origin, note }: Claim, subject: string, detail = ""): Error {
  const words = matcher.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return failedAssertion(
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
  const { matcher, args, negated } = claim;
  if (!passes(actual, matcher, args, negated)) throw failure(claim, showSubject(actual, matcher));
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
  matchers: string[],
  note: string,
  run: (claim: Claim) => unknown,
  more: object = {},
  negated = false,
): object {
  return new Proxy(more, {
    get(_, matcher: string) {
      if (matcher === "not") return assertions(matchers, note, run, {}, true);
      if (matchers.includes(matcher))
        return (...args: unknown[]) => run({ matcher, args, negated, note, origin: new Error() });
      if (matcher in more || matcher === "then") return Reflect.get(more, matcher);
      throw new TypeError(`expect() has no ${matcher} for this value. It has ${matchers.join(", ")}`);
    },
  });
}

function expectation(actual: Locator, message?: string): PageExpectation;
function expectation(actual: unknown, message?: string): Expectation;
function expectation(actual: unknown, message?: string): object {
  const note = message ? `${message}: ` : "";
  if (actual instanceof Locator)
    return assertions(Object.keys(PAGE_MATCHERS), note, (claim) => obliged(checkPage(actual, claim)));
  const settled = (mustReject: boolean) =>
    assertions(MATCHER_NAMES, note, (claim) => obliged(checkSettled(actual, claim, mustReject)));
  function checkNow(claim: Claim): void {
    if (actual instanceof Promise && claim.matcher !== "toBeInstanceOf")
      throw new TypeError("expect() was given a promise. Await it, or use .resolves or .rejects");
    check(isAboutThrowing(claim) ? attempt(actual) : actual, claim);
  }
  return assertions(MATCHER_NAMES, note, checkNow, { resolves: settled(false), rejects: settled(true) });
}

export const expect = Object.assign(expectation, patterns);
