import { type Class, MATCHERS } from "./matchers.ts";
import { Locator } from "./page.ts";
import { PAGE_MATCHERS } from "./page-matchers.ts";
type Assertions<Table, Result> = {
    [Name in keyof Table]: Table[Name] extends (actual: never, ...args: infer Args) => unknown ? (...args: Args) => Result : never;
};
type Negatable<Table, Result> = Assertions<Table, Result> & {
    not: Assertions<Table, Result>;
};
export type Expectation = Negatable<typeof MATCHERS, void> & Record<"resolves" | "rejects", Negatable<typeof MATCHERS, Promise<void>>>;
export type PageExpectation = Negatable<typeof PAGE_MATCHERS, Promise<void>>;
declare function expectation(actual: Locator, message?: string): PageExpectation;
declare function expectation(actual: unknown, message?: string): Expectation;
export declare const expect: typeof expectation & {
    anything: () => unknown;
    any: (kind: Class | ((...args: never[]) => unknown)) => unknown;
    objectContaining: (part: object) => unknown;
    arrayContaining: (items: unknown[]) => unknown;
    stringContaining: (part: string) => unknown;
    stringMatching: (expected: string | RegExp) => unknown;
};
export {};
