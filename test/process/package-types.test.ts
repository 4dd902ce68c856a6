import { afterAll, expect, it } from "vitest";
import type { Diagnostic } from "../../src/protocol/diagnostics.ts";
import { capsuleFiles, movedUp } from "../support/capsules.ts";
import { startProduct } from "../support/product.ts";
import { type MadeUpPackage, startRegistry } from "../support/registry.ts";

const declaring = (name: string, types: string, others = {}, fields = {}): MadeUpPackage => ({
  name,
  files: { "index.js": "module.exports = {};", "index.d.ts": types, ...others },
  ...fields,
});
const many = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join("\n");

const PACKAGES = [
  declaring("named", "export declare function twice(n: number): number;\nexport interface Size { wide: number }"),
  declaring(
    "assigned",
    "declare function run(n: number): void;\ndeclare namespace run { const name: string }\nexport = run;",
  ),
  declaring("ambient", 'declare module "ambient" { export function run(n: number): void }'),
  declaring(
    "referring",
    '/// <reference path="more.d.ts" />\nexport = _;\ndeclare const _: _.All;\ndeclare namespace _ { interface All {} }',
    {
      "more.d.ts":
        'import _ = require("./index");\ndeclare module "./index" { interface All { sum(n: number): number } }',
    },
  ),
  declaring("barrel", 'export * from "./chain.js";\nexport * from "./bold.js";', {
    "chain.d.ts": "export interface Chain {}\nexport declare const chain: Chain;",
    "bold.d.ts": 'export {};\ndeclare module "./chain.js" { interface Chain { bold(): void } }',
  }),
  declaring(
    "plugin",
    'import "named";\ndeclare module "named" { interface Size { high: number } }',
    {},
    { dependencies: { named: "1" } },
  ),
  declaring(
    "versioned",
    "export const now: number;",
    { "old.d.ts": "" },
    {
      exports: { "types@>=5.5": "./index.d.ts", types: "./old.d.ts", default: "./index.js" },
    },
  ),
  declaring(
    "late",
    "export const now: number;",
    { "esm.mjs": "export const now = 1;" },
    {
      exports: { import: "./esm.mjs", types: "./index.d.ts" },
    },
  ),
  { name: "apart", files: { "index.js": "exports.now = 1;" } },
  { name: "@types/apart", files: { "index.d.ts": "export const now: number;" } },
  { name: "@types/shapes", files: { "index.d.ts": "export interface Point { x: number }" } },
  { name: "untyped", files: { "index.js": "exports.each = () => {};" } },
  declaring(
    "widget",
    `import * as React from "react";
export declare const Widget: React.NamedExoticComponent<React.SVGProps<SVGElement> & { onPick(event: React.MouseEvent): void }>;`,
  ),
  declaring(
    "icons",
    `${many(30_000, (n) => `export declare const Icon${n}: { size: number };`)}\nexport declare const Check: 1;`,
  ),
];

const registry = await startRegistry(...PACKAGES);
const product = await startProduct({ NPM_REGISTRY: registry.url });
afterAll(() => Promise.all([product.stop(), registry.stop()]));

const project = await product.owner.createProject({ files: movedUp(capsuleFiles("")) });
await project.run(`npm install ${PACKAGES.map(({ name }) => name).join(" ")}`);

async function findingsOn(code: string, where = project): Promise<string[]> {
  await where.write({ "client/use.tsx": code });
  const { diagnostics } = JSON.parse((await where.exec("lint --json")).stdout);
  return diagnostics.map(({ line, code, message }: Diagnostic) => `${line} ${code} ${message}`);
}

/** What is right, and then on a line of its own one mistake, which shows that the type is not `any`. */
it.each([
  [
    "named exports, among comments",
    'import { /* a */ twice, // b\n type Size } from "named"; const s: Size = { wide: twice(1) };',
    'twice("1")',
  ],
  ["a namespace", 'import * as all from "named"; all.twice(1);', "all.thrice(1)"],
  ["a default import of named exports", 'import all from "named"; all.twice(1);', 'all.twice("1")'],
  ["a dynamic import", 'const { twice } = await import("named"); twice(1);', 'twice("1")'],
  ["`export =`", 'import run from "assigned"; run(run.name.length);', "run(run.name)"],
  ["a module that is declared by name", 'import { run } from "ambient"; run(1);', 'run("1")'],
  ["a referenced file that adds to another", 'import _ from "referring"; _.sum(1);', '_.sum("1")'],
  ["an addition behind `export *`", 'import { chain } from "barrel"; chain.bold();', "chain.italic()"],
  [
    "an import that only adds",
    'import "plugin"; import type { Size } from "named"; declare const s: Size; s.high;',
    "s.deep",
  ],
  ["a condition with a version", 'import { now } from "versioned"; now.toFixed();', "now.trim()"],
  ["types after another condition", 'import { now } from "late"; now.toFixed();', "now.trim()"],
  ["@types", 'import { now } from "apart"; now.toFixed();', "now.trim()"],
  ["@types alone", 'import type { Point } from "shapes"; declare const p: Point; p.x;', "p.y"],
  ["one name of a very large file", 'import { Icon7 } from "icons"; Icon7.size;', "Icon7.colour"],
  [
    "React's types",
    'import { Widget } from "widget"; <Widget color="red" onPick={(event) => event.clientX} />;',
    "<Widget onPick={(event) => event.key} />",
  ],
  [
    "a field's change",
    "<input role={String(1)} onChange={(event) => event.target.value.trim()} onDoubleClick={(event) => event.nativeEvent} />;",
    "<input onChange={(event) => event.target.valeu} />",
  ],
])("knows %s", async (_, right, wrong) => {
  const line = right.split("\n").length + 1;
  expect(await findingsOn(`${right}\n${wrong};`)).toEqual([expect.stringMatching(new RegExp(`^${line} TS`))]);
});

it("suggests a name, and calls a package by its own", async () => {
  expect(await findingsOn('import { Chekc } from "icons";\nimport * as all from "named";\nall.other(Chekc);')).toEqual([
    `1 TS2724 '"icons"' has no exported member named 'Chekc'. Did you mean 'Check'?`,
    `3 TS2339 Property 'other' does not exist on type 'typeof import("named")'.`,
  ]);
});

it("takes any use of a package with no types", async () => {
  expect(await findingsOn('import { each, type Row } from "untyped";\neach<Row>((row) => row.name);')).toEqual([]);
});

it("warns of a package past the budget, and checks the others", async () => {
  const code = 'import * as icons from "icons";\nimport { twice } from "named";\ntwice(Object.keys(icons));';
  expect(await findingsOn(code)).toEqual([
    expect.stringMatching(/^1 package-types The types of icons pass/),
    expect.stringMatching(/^3 TS2345/),
  ]);
});

it("names React's habits in lakebed/* only until a package brings React in", async () => {
  await registry.publish(
    declaring("hook", "export const use: 1;", { "index.js": 'exports.use = require("react").useId;' }),
  );
  const app = "export const App = () => <p onDblClick={() => {}}><a download>Save</a></p>;";
  const plain = await product.owner.createProject({ files: capsuleFiles("", { "client/index.tsx": app }) });
  expect(await findingsOn("", plain)).toEqual([expect.stringMatching(/^1 preact /)]);
  await plain.run("npm install hook");
  await plain.write({ "client/index.tsx": `import { use } from "hook";\nconsole.log(use);\n${app}` });
  expect(await findingsOn("", plain)).toEqual([]);
});

it("lints and tests a project that declares packages and imports none, and asks the registry nothing", async () => {
  const files = capsuleFiles("", {
    "package.json": JSON.stringify({ dependencies: { lakebed: "*", named: "1" }, devDependencies: { absent: "1" } }),
    "tests/sum.test.ts": 'it("adds", () => expect(1 + 1).toBe(2));',
  });
  const asked = registry.requests.length;
  await (await product.owner.createProject({ files })).run("lint && tests && build");
  expect(registry.requests).toHaveLength(asked);
});
