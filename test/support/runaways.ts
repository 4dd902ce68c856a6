const ROWS = `const rows = Array.from({ length: 1000 }, (_, n) => ({ id: "row " + n, n, done: n % 2 === 0, at: n * 1.37 }));`;
const TEXT = `const text = "The quick brown fox, ".repeat(50_000);`;
const KEY = `const key = await crypto.subtle.importKey("raw", new Uint8Array(8), "PBKDF2", false, ["deriveBits"]);`;

/** Bodies of handlers that compute without end, each in another part of QuickJS or of the host. */
export const ENDLESS = {
  empty: "for (;;);",
  arithmetic: "let sum = 0; for (let n = 0; ; n++) sum = (sum + n * 3) % 1000;",
  calls: "const fib = (n: number): number => (n < 2 ? n : fib(n - 1) + fib(n - 2)); fib(99);",
  properties: `${ROWS} for (;;) rows.filter((row) => row.done).map((row) => ({ ...row, n: row.n + 1 }));`,
  promises: "for (;;) await null;",
  swallowed: "for (;;) new Promise(() => { for (;;); });",
  errors: "for (;;) try { JSON.parse('{'); } catch {}",
  stringify: `${ROWS} for (;;) JSON.stringify(rows);`,
  parse: `${ROWS} const json = JSON.stringify(rows); for (;;) JSON.parse(json);`,
  toISOString: "for (;;) new Date().toISOString();",
  localTime: "for (let n = 0; ; n++) new Date(n * 1e6).getHours();",
  indexOf: `"a".repeat(4e6).indexOf("a".repeat(2e6) + "b");`,
  sort: `const numbers = Array.from({ length: 1e5 }, (_, n) => (n * 7919) % 100_003); for (;;) numbers.slice().sort();`,
  typedSort: "const numbers = Float64Array.from({ length: 5e5 }, Math.random); for (;;) numbers.slice().sort();",
  repeat: `for (;;) "ab".repeat(2e6);`,
  copy: "const bytes = new Uint8Array(8e6); for (;;) bytes.slice();",
  shift: "const list = Array(5e5).fill(0); for (;;) list.unshift(list.pop());",
  sparse: "Array.prototype.includes.call({ length: 2 ** 53 - 1 }, 1);",
  split: `${TEXT} for (;;) text.split(" ").join("-");`,
  upperCase: `${TEXT} for (;;) text.toUpperCase();`,
  bigInt: "const big = 7n ** 100_000n; for (;;) big * big;",
  bigIntText: "const big = 7n ** 100_000n; for (;;) String(big);",
  math: "for (let n = 0; ; n++) Math.pow(Math.sin(n), 1.5).toFixed(5);",
  backtracking: `/^(a+)+$/.test("a".repeat(60) + "b");`,
  replace: `${TEXT} for (;;) text.replace(/[aeiou]\\w/g, "-");`,
  parser: `const source = "let a = 1;" + "a = [a + 1, { b: () => a }];".repeat(5000); for (;;) Reflect.construct(Object.constructor, [source]);`,
  maps: "const map = new Map(); for (let n = 0; ; n++) map.set((n * 7919) % 200_003, n);",
  garbage: `const kept = Array.from({ length: 1e5 }, () => ({})); for (;;) { const cycle = { kept, self: {} }; cycle.self = cycle; }`,
  clone: `${ROWS} for (;;) structuredClone(rows);`,
  url: `for (;;) new URL("https://example.com/a?b=c");`,
  longHost: `const host = Array.from({ length: 20_000 }, (_, n) => String.fromCharCode(0x4e00 + n)).join(""); for (;;) URL.canParse("https://" + host);`,
  query: `const query = "a=b&".repeat(20_000); for (;;) new URLSearchParams(query);`,
  decode: "const bytes = new Uint8Array(1e6).fill(97); for (;;) new TextDecoder().decode(bytes);",
  encode: `${TEXT} for (;;) new TextEncoder().encode(text);`,
  uuid: "for (;;) crypto.randomUUID();",
  digest: `const bytes = new Uint8Array(1e6); for (;;) await crypto.subtle.digest("SHA-512", bytes);`,
  smallDigest: `for (;;) await crypto.subtle.digest("SHA-256", new Uint8Array(8));`,
  pbkdf2: `${KEY} for (;;) await crypto.subtle.deriveBits({ name: "PBKDF2", hash: "SHA-256", salt: new Uint8Array(8), iterations: 1e5 }, key, 512);`,
  pbkdf2AtOnce: `${KEY} for (;;) void crypto.subtle.deriveBits({ name: "PBKDF2", hash: "SHA-256", salt: new Uint8Array(8), iterations: 1e5 }, key, 512);`,
  pbkdf2Wide: `${KEY} for (;;) await crypto.subtle.deriveBits({ name: "PBKDF2", hash: "SHA-512", salt: new Uint8Array(8), iterations: 1e5 }, key, 512);`,
  localeCompare: `for (;;) "a".localeCompare("b");`,
  localeDate: `for (;;) new Date().toLocaleDateString("de", { month: "long" });`,
  formatters: `for (let n = 0; ; n++) new Intl.DateTimeFormat("en-x-" + n, { dateStyle: "full", timeZone: "Asia/Tokyo" });`,
  segments: `const text = "word ".repeat(4000); for (;;) new Intl.Segmenter().segment(text);`,
  accents: `const text = "a" + "\\u0301\\u0316".repeat(10_000); for (;;) text.localeCompare(text + "b");`,
};

/** For `capsuleFiles`: an action for each of them. */
export const endlessActions = (): string =>
  `actions: {\n${Object.entries(ENDLESS)
    .map(([name, code]) => `${name}: action(async () => { ${code} }),\n`)
    .join("")}}`;
