type Body = () => unknown;
type Mode = "run" | "skip" | "only";
type Hook = "beforeAll" | "beforeEach" | "afterEach" | "afterAll";
export interface Suite {
    name: string;
    mode: Mode;
    hooks: Record<Hook, Body[]>;
}
export interface Test {
    name: string;
    mode: Mode;
    /** From the file's own to the innermost. */
    suites: Suite[];
    body: Body;
}
type Declare = (name: string, body: Body, timeoutMs?: number) => void;
export interface Declaration extends Declare {
    skip: Declare;
    only: Declare;
    todo(name: string): void;
    /** One for each case. In the name, `%s` and the like take its values in turn, and `$field` takes a field. */
    each<Case extends readonly unknown[] | []>(cases: readonly Case[]): (name: string, body: (...values: Case) => unknown) => void;
    each<Case>(cases: readonly Case[]): (name: string, body: (value: Case) => unknown) => void;
}
export declare const tests: Test[];
export declare const describe: Declaration;
export declare const it: Declaration;
/** Each test starts on an empty database, so write rows in `beforeEach`. */
export declare const beforeAll: (body: Body) => void;
export declare const beforeEach: (body: Body) => void;
export declare const afterEach: (body: Body) => void;
export declare const afterAll: (body: Body) => void;
export {};
