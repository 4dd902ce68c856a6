const repeated = (count: number, make: (n: number) => string | number, separator = " ") =>
  Array.from({ length: count }, (_, n) => make(n)).join(separator);
const keys = (count: number) => repeated(count, (n) => `"k${n}"`, " | ");
/** A template literal, or its type, of these parts. */
const template = (...parts: string[]) => `\`${parts.map((part) => `\${${part}}`).join("")}\``;

const DIGIT = "type D = 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9;";

/** Two lines each: declarations, and a use that no type checker could finish in an isolate. */
export const RUNAWAY_TYPES = {
  "a permutation type": [
    "type P<T, K = T> = [T] extends [never] ? [] : K extends K ? [K, ...P<Exclude<T, K>>] : never;",
    `export const order: P<${keys(11)}> = [];`,
  ],
  "permutations of words": [
    `type P<T extends string, K extends string = T> = [T] extends [never] ? "" : K extends K ? ${template("K", "P<Exclude<T, K>>")} : never;`,
    `export const words: P<${keys(12)}> = "";`,
  ],
  "a literal type of a billion characters": [
    `type Wide<S extends string> = ${template(...Array(200).fill("S"))};`,
    'export const text: Wide<Wide<Wide<Wide<"ab">>>> = "";',
  ],
  "a type that branches at each level": [
    "type F<N, A = 0> = N extends [0, ...infer R] ? F<R, { a: A }> | F<R, { b: A }> : A;",
    `export const tree: F<[${repeated(35, () => 0, ", ")}]> = 1;`,
  ],
  "long tuples": [
    'type Tuple<N, A extends unknown[] = []> = A["length"] extends N ? A : Tuple<N, [...A, N]>;',
    `export type All = { [K in ${repeated(90, (n) => 900 + n, " | ")}]: Tuple<K> }[900 | ${repeated(89, (n) => 901 + n, " | ")}];`,
  ],
  "spreads that each double a union": [
    "declare const c: boolean;",
    `export const all = { ${repeated(16, (n) => `...(c ? { a${n}: 1, x${n}: 1 } : { b${n}: 1, y${n}: 2 }),`)} };`,
  ],
  "every path into the DOM": [
    `type Paths<T, N extends 0[] = []> = N["length"] extends 6 ? never : T extends object ? { [K in keyof T & string]: K | ${template("K", '"."', "Paths<T[K], [...N, 0]>")} }[keyof T & string] : never;`,
    'export const path: Paths<Window> = "a";',
  ],
  "a union that is compared with itself": [
    `${DIGIT} type N = ${template("D", "D", "D", "D")};`,
    "export type Others = { [K in N]: Exclude<N, K> }[N];",
  ],
  "a message that would print a huge type": [
    `const a0 = { x: 1 }; ${repeated(40, (n) => `const a${n + 1} = { left: a${n}, right: a${n} };`)}`,
    "export const count: number = a40;",
  ],
} satisfies Record<string, [string, string]>;
