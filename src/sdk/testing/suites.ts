import { host } from "../guest/host.ts";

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
  each<Case extends readonly unknown[] | []>(
    cases: readonly Case[],
  ): (name: string, body: (...values: Case) => unknown) => void;
  each<Case>(cases: readonly Case[]): (name: string, body: (value: Case) => unknown) => void;
}

const newSuite = (name: string, mode: Mode): Suite => ({
  name,
  mode,
  hooks: { beforeAll: [], beforeEach: [], afterEach: [], afterAll: [] },
});

export const tests: Test[] = [];
const open = [newSuite("", "run")];

function nameOfCase(name: string, values: unknown[]): string {
  const shown = (value: unknown) => (typeof value === "string" ? value : host.inspect(value));
  const rest = [...values];
  return name.replace(/%[sdifjo]|\$(\w+)/g, (_, field) => shown(field ? Object(values[0])[field] : rest.shift()));
}

function declaration(add: (name: string, mode: Mode, body: Body) => void): Declaration {
  const inMode = (mode: Mode) => (name: string, body: Body) => add(String(name), mode, body);
  return Object.assign(inMode("run"), {
    skip: inMode("skip"),
    only: inMode("only"),
    todo: (name: string) => add(name, "skip", () => {}),
    each: (cases: readonly unknown[]) => (name: string, body: (...values: never[]) => unknown) => {
      for (const values of cases.map((given) => (Array.isArray(given) ? given : [given]))) {
        add(nameOfCase(name, values), "run", () => Reflect.apply(body, undefined, values));
      }
    },
  });
}

export const describe = declaration((name, mode, body) => {
  open.push(newSuite(name, mode));
  const result = body();
  open.pop();
  if (result instanceof Promise)
    throw new Error(`describe("${name}") cannot be async. Await in beforeEach or in a test`);
});

export const it = declaration((name, mode, body) => tests.push({ name, mode, suites: [...open], body }));

const hook =
  (kind: Hook) =>
  (body: Body): void =>
    void open.at(-1)?.hooks[kind].push(body);

/** Each test starts on an empty database, so write rows in `beforeEach`. */
export const beforeAll = hook("beforeAll");
export const beforeEach = hook("beforeEach");
export const afterEach = hook("afterEach");
export const afterAll = hook("afterAll");
