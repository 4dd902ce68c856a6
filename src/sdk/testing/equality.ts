/** Stands for any value that passes a test, as `expect.any(String)` does. */
export class Pattern {
  readonly description: string;
  readonly #test: (actual: unknown) => boolean;

  constructor(description: string, test: (actual: unknown) => boolean) {
    this.description = description;
    this.#test = test;
  }

  accepts(actual: unknown): boolean {
    return this.#test(actual);
  }
}

/** `loose` ignores members that are undefined, and classes. `subset` also ignores members that are not expected. */
export type Strictness = "strict" | "loose" | "subset";

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

const kindOf = (value: object) => Object.prototype.toString.call(value);

export function equals(
  actual: unknown,
  expected: unknown,
  strictness: Strictness = "loose",
  parents: unknown[] = [],
): boolean {
  if (expected instanceof Pattern) return expected.accepts(actual);
  if (Object.is(actual, expected) || parents.includes(expected)) return true;
  if (!isObject(actual) || !isObject(expected)) return false;
  const anyKind = strictness === "subset" && kindOf(expected) === "[object Object]";
  if (!anyKind && kindOf(actual) !== kindOf(expected)) return false;
  if (strictness === "strict" && Object.getPrototypeOf(actual) !== Object.getPrototypeOf(expected)) return false;
  const same = (a: unknown, b: unknown) => equals(a, b, strictness, [...parents, expected]);

  if (expected instanceof Date) return Object.is(Number(actual), Number(expected));
  if (expected instanceof RegExp || expected instanceof Error || expected instanceof URL)
    return String(actual) === String(expected);
  if (expected instanceof ArrayBuffer && actual instanceof ArrayBuffer)
    return same(new Uint8Array(actual), new Uint8Array(expected));
  if ((expected instanceof Set || expected instanceof Map) && (actual instanceof Set || actual instanceof Map)) {
    const left: unknown[] = [...actual];
    const take = (item: unknown) => {
      const index = left.findIndex((candidate) => same(candidate, item));
      return index >= 0 && left.splice(index, 1).length > 0;
    };
    return actual.size === expected.size && [...expected].every(take);
  }
  if (Array.isArray(expected) && actual.length !== expected.length) return false;
  if (strictness === "strict" && Object.keys(actual).sort().join() !== Object.keys(expected).sort().join())
    return false;
  const keys = new Set([...Object.keys(expected), ...(strictness === "subset" ? [] : Object.keys(actual))]);
  return [...keys].every((key) => same(actual[key], expected[key]));
}
