// One small package for each kind of code that linking must get right.
import type { MadeUpPackage } from "./registry.ts";

interface Kind {
  /** The first is the one that is installed. Its name is `PKG` everywhere, and is made unique. */
  packages: Partial<MadeUpPackage>[];
  /** A module of the app, whose default export is `gives`, or a promise of it. */
  use?: string;
  gives: unknown;
}

const one = (files: Record<string, string>, gives: unknown, use?: string, fields = {}): Kind => ({
  packages: [{ files, ...fields }],
  use,
  gives,
});
const says = (word: string) => `export default "${word}";`;
const THROWS = 'throw new Error("This must not run"); export const unused = 1;';

const RESOLUTION: Record<string, Kind> = {
  "conditions and patterns in exports": one(
    { "node.js": THROWS, "dev.js": THROWS, "web.js": says("web"), "lib/a.js": says("a") },
    ["web", "a"],
    'import main from "PKG"; import a from "PKG/parts/a"; export default [main, a];',
    {
      exports: {
        ".": { node: "./node.js", development: "./dev.js", worker: { import: "./web.js" } },
        "./parts/*": "./lib/*.js",
      },
    },
  ),
  "imports, and the package's own name": one(
    {
      "index.js": 'import a from "#a"; import b from "PKG/b"; export default a + b;',
      "a.js": says("a"),
      "b.js": says("b"),
    },
    "ab",
    undefined,
    { exports: { ".": "./index.js", "./b": "./b.js" }, imports: { "#a": { node: "./none.js", default: "./a.js" } } },
  ),
  "module before main": one({ "main.js": THROWS, "es/index.js": says("es") }, "es", undefined, {
    main: "main.js",
    module: "es",
  }),
  "the browser field": one(
    {
      "index.js": 'module.exports = [require("./node"), require("fs"), require("./gone")];',
      "node.js": THROWS,
      "gone.js": THROWS,
      "web.js": 'module.exports = "web";',
    },
    ["web", {}, {}],
    undefined,
    { browser: { "./node.js": "./web.js", fs: false, "./gone": false } },
  ),
  "folders, extensions and JSON": one(
    {
      "index.js":
        'import a from "./a"; import b from "./b"; import data, { c } from "./c.json" with { type: "json" }; export default [a, b, c, data];',
      "a/index.js": says("a"),
      "b/package.json": '{ "main": "../lib/b" }',
      "lib/b.js": says("b"),
      "c.json": '\uFEFF{ "c": "é" }',
    },
    ["a", "b", "é", { c: "é" }],
  ),
  "two versions of a package": {
    packages: [
      {
        dependencies: { "PKG-a": "1", "PKG-b": "1" },
        files: { "index.js": 'module.exports = [require("PKG-a"), require("PKG-b")];' },
      },
      { name: "PKG-a", files: { "index.js": "module.exports = 1;" } },
      { name: "PKG-a", version: "2.0.0", files: { "index.js": "module.exports = 2;" } },
      { name: "PKG-b", dependencies: { "PKG-a": "2" }, files: { "index.js": 'module.exports = require("PKG-a");' } },
    ],
    gives: [1, 2],
  },
  "one copy for import and require": {
    packages: [
      {
        dependencies: { "PKG-a": "1" },
        files: {
          "index.js": 'import { state } from "PKG-a"; import other from "./other.cjs"; export default state === other;',
          "other.cjs": 'module.exports = require("PKG-a").state;',
        },
      },
      {
        name: "PKG-a",
        exports: { import: "./a.mjs", require: "./a.cjs" },
        files: { "a.mjs": "export const state = {};", "a.cjs": "exports.state = {};" },
      },
    ],
    gives: true,
  },
};

const MODULES: Record<string, Kind> = {
  "the order of evaluation": one(
    {
      "index.js":
        'import "./a.js"; import { log } from "./log.js"; import "./b.js"; log.push("index"); export default log;',
      "a.js": 'import "./b.js"; import { log } from "./log.js"; log.push("a");',
      "b.js": 'import { log } from "./log.js"; log.push("b");',
      "log.js": "export const log = [];",
    },
    ["b", "a", "index"],
  ),
  "a cycle, with hoisted functions and a constant": one(
    {
      "index.js":
        'import { early, read } from "./b.js"; export const late = "late"; export function hoisted() { return "hoisted"; } export default [early, read()];',
      "b.js":
        'import { hoisted, late } from "./index.js"; export const early = hoisted(); export const read = () => late;',
    },
    ["hoisted", "late"],
  ),
  "live bindings": one(
    {
      "index.js":
        'import { count, add } from "./count.js"; export * from "./count.js"; export const next = () => [add(), count];',
      "count.js":
        "export let count = 0, other; export function add() { const sum = 1 + (count += 2); count++; ({ other } = { other: sum }); return sum; }",
    },
    [3, 3, 3, 3],
    'import { count, next, other } from "PKG"; export default [...next(), count, other];',
  ),
  "every form of export": one(
    {
      "index.js":
        'export * from "./a.js"; export * as b from "./b.js"; export { default as c, "a b" as d } from "./b.js"; export default class { static e = 5 }',
      "a.js":
        "export const { a, x: [y = 2, ...z] } = { a: 1, x: [] }, w = (0, 3)\nexport async function* f() {}\nexport default 0",
      "b.js": 'const v = 4; export { v as "a b" }; export default function () { return this; }',
    },
    [["a", "b", "c", "d", "default", "f", "w", "y", "z"], 1, 2, 3, 4, 5, true],
    'import E, * as all from "PKG"; import { c } from "PKG"; export default [Object.keys(all), all.a, all.y, all.w, all.d, E.e, c() === undefined];',
  ),
  "re-exports that nobody asks for": one(
    {
      "index.js":
        'import * as all from "./all.js"; export { all as icons }; export { default as a } from "./a.js"; export * from "./b.js"; import "./effect.js";',
      "all.js": 'export { default as a } from "./a.js"; export * from "./b.js";',
      "a.js": says("a"),
      "b.js": THROWS,
      "effect.js": "globalThis.hasRun = true;",
    },
    ["a", "a", true],
    'import { a, icons } from "PKG"; export default [a, icons.a, globalThis.hasRun];',
    { sideEffects: ["./eff*.js"] },
  ),
  "a plugin that a package only passes on": {
    packages: [
      {
        sideEffects: false,
        dependencies: { "PKG-a": "1" },
        files: {
          "index.js": 'export * from "PKG-a"; export const version = 1; export { default } from "./a.js";',
          "a.js": says("a"),
        },
      },
      { name: "PKG-a", sideEffects: true, files: { "index.js": "globalThis.plugin = 1; export {};" } },
    ],
    use: 'import a from "PKG"; export default [a, globalThis.plugin];',
    gives: ["a", 1],
  },
  "a function that needs Node and is not used": one(
    {
      "index.js":
        'import { readFileSync } from "node:fs"; export function read() { return readFileSync("x"); } export default "fine";',
    },
    "fine",
  ),
  "import()": one(
    {
      "index.js": 'export const load = () => import("./late.js"); export const lack = () => import("not-there");',
      "late.js": says("late"),
    },
    ["late", "not installed"],
    'export default import("PKG").then(async ({ load, lack }) => [(await load()).default, await lack().catch((error) => /not installed/.exec(error.message)[0])]);',
  ),
  "text that looks like other syntax": one(
    {
      "index.js": [
        "#!/usr/bin/env node",
        "let a = 4, of = 2, seen = [] // import x from 'y'",
        "if (a) /[/*]\\/'/.test(\"//'\") && seen.push(a++ / 2, of / 2, a - -1, a + +1, 1 .toFixed(1))",
        "a",
        "++of",
        "function f() { return /*",
        "*/ 1 }",
        // biome-ignore lint/suspicious/noTemplateCurlyInString: it is a package's code.
        "export default [...seen, of, f() ?? `  // ${`}${{ a }.a}`} /* */\n`]",
      ].join("\r\n"),
    },
    [2, 1, 6, 6, "1.0", 3, "  // }5 /* */\n"],
  ),
};

const COMMON: Record<string, Kind> = {
  "default and named imports of CommonJS": one(
    {
      "index.js":
        "(function (root, make) { typeof define === 'function' ? define(make) : (module.exports = make()); })(this, () => Object.assign(() => 1, { ['t' + 'wo']: 2 }));",
      "marked.js": 'Object.defineProperty(exports, "__esModule", { value: true }); exports.default = 3; this.four = 4;',
    },
    [1, 2, 3, 4],
    'import one, { two } from "PKG"; import * as marked from "PKG/marked"; export default [one(), two, marked.default, marked.four];',
  ),
  "export * from CommonJS": one(
    {
      "index.js": 'export * from "./a.js"; export * from "./b.js";',
      "a.js": "exports.a = 1;",
      "b.js": "exports.b = 2;",
    },
    [1, 2],
    'import { a, b } from "PKG"; export default [a, b];',
  ),
  "a cycle of require, and require of an ES module": one(
    {
      "index.js": 'exports.a = 1; exports.b = require("./b");',
      "b.js": 'module.exports = [require("./").a, require("./c.mjs").default];',
      "c.mjs": says("c"),
    },
    { a: 1, b: [1, "c"] },
  ),
  "a guarded require": one(
    {
      "index.js":
        'const os = typeof process === "object" && require("os"); try { require("fs"); } catch (error) { module.exports = [os, /needs "fs"/.test(error.message)]; }',
    },
    [false, true],
  ),
  "the production mode, process, global and import.meta": one(
    {
      "index.js":
        'import mode from "./mode.js"; export default [mode, process.env.OTHER ?? null, global === globalThis, import.meta.env.PROD];',
      "mode.js":
        'if ("production" !== process.env.NODE_ENV) { module.exports = require("./dev.js"); } else module.exports = process.env.NODE_ENV === "test" ? require("fs") : process.env.NODE_ENV;',
      "dev.js": 'require("fs");',
    },
    ["production", null, true, true],
  ),
};

/** Each kind with names of its own. */
export const KINDS = Object.entries({ ...RESOLUTION, ...MODULES, ...COMMON }).map(([title, kind], index) => {
  const name = `kind${index}`;
  const written = JSON.stringify({ ...kind, use: kind.use ?? 'export { default } from "PKG";' });
  const { packages, use, gives }: Required<Kind> = JSON.parse(written.replaceAll("PKG", name));
  return { title, name, use, gives, packages: packages.map((made) => ({ name, ...made })) };
});
