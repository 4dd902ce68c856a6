import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { capsuleFiles, movedUp } from "../support/capsules.ts";
import { KINDS } from "../support/package-kinds.ts";
import { startProduct } from "../support/product.ts";
import { type MadeUpPackage, startRegistry } from "../support/registry.ts";

const script = (name: string, code: string, fields = {}): MadeUpPackage => ({
  name,
  files: { "index.js": code },
  ...fields,
});

const PACKAGES: MadeUpPackage[] = [
  {
    name: "icons",
    sideEffects: false,
    files: {
      "index.js": 'export * from "./sun.js"; export * from "./moon.js";',
      "sun.js":
        '/*! Licence of icons */\n// A remark\nexport const sun = "sun-path";\nexport function halo() { return "halo-path"; }',
      "moon.js": 'export const moon = "moon-path";',
    },
  },
  {
    name: "themed",
    sideEffects: false,
    files: {
      "index.js": 'import "./look.css"; export { default } from "./box.js";',
      "box.js": 'import "./box.css"; import logo from "./logo.svg"; export default logo;',
      "look.css": ".look { color: teal }",
      "box.css": ".box { color: plum }",
      "logo.svg": "<svg>logo</svg>",
    },
  },
  script("words", 'export default "word-list";', { dependencies: { letters: "1" } }),
  script("letters", "export default 1;"),
  script("heavy", 'export default "heavy-code";'),
  {
    name: "mixed",
    files: {
      "index.js": "",
      "for-node.js": 'const fs = require("fs");',
      "native.js": 'module.exports = require("./build/addon.node");',
      "huge.js": " ".repeat(7_000_000),
      "waiting.js": "export default await 1;",
      "broken.js": 'export default "unfinished;',
    },
  },
  script(
    "widget",
    `import * as React from "react";
import { jsx } from "react/jsx-runtime";
import { isFragment } from "react-is";
import { useSyncExternalStore } from "use-sync-external-store/shim";
import { NotInPreact, use } from "react";
import common from "common-widget";
const Theme = React.createContext("dark");
const Field = ({ ref }) => jsx("input", { ref });
const order = [];
const Child = () => React.useEffect(() => void order.push("child"), []);
export function Widget() {
  const [seen, setSeen] = React.useState();
  React.useEffect(() => setSeen([...order, "parent"].join(">")), []);
  const [tag, setTag] = React.useState();
  const ref = React.useCallback((field) => setTag(field?.tagName), []);
  const facts = [use(Theme), useSyncExternalStore(() => () => {}, () => "stored"), tag, seen, typeof NotInPreact];
  return jsx("p", { children: [[...facts, isFragment(jsx(React.Fragment, {})), common === React.useState].join(), jsx(Field, { ref }), jsx(Child, {})] });
}`,
    { dependencies: { "common-widget": "1" } },
  ),
  script("common-widget", 'module.exports = require("react").useState;'),
];

let registry: Awaited<ReturnType<typeof startRegistry>>;
let product: Awaited<ReturnType<typeof startProduct>>;
let project: Awaited<ReturnType<typeof product.owner.createProject>>;

beforeAll(async () => {
  registry = await startRegistry(...PACKAGES, ...KINDS.flatMap(({ packages }) => packages));
  product = await startProduct({ NPM_REGISTRY: registry.url, APPS_DOMAIN: "none" });
  project = await product.owner.createProject({ files: capsuleFiles("") });
  const names = [...PACKAGES, ...KINDS].map(({ name }) => name).filter((name) => name !== "letters");
  await project.run(`npm install ${names.join(" ")}`);
});

afterAll(async () => {
  await product.stop();
  await registry.stop();
  expect(registry.faults).toEqual([]);
});

const fromPreview = async (path: string) => fetch(product.origin + (await project.detail()).previewUrl + path);
const bundle = async () => (await fromPreview("__lakebed/client/now.json")).json();

const client = (above: string, shown = "null") => ({
  "client/index.tsx": `${above}\nexport const App = () => <p>{${shown}}</p>;`,
});

describe("a package's code", () => {
  let answers: unknown[];

  beforeAll(async () => {
    const imports = KINDS.map(({ name }) => `import ${name} from "./${name}.js";`).join("\n");
    const all = `async () => json(await Promise.all([${KINDS.map(({ name }) => name)}]))`;
    const uses = Object.fromEntries(KINDS.map(({ name, use }) => [`server/${name}.js`, use]));
    await project.write(
      capsuleFiles(`endpoints: { all: endpoint({ method: "GET", path: "/all" }, ${all}) }`, uses, imports),
    );
    await project.run("build");
    answers = await (await fromPreview("all")).json();
  });

  it.each(KINDS.map((kind, index) => ({ ...kind, index })))("runs with $title", ({ index, gives }) => {
    expect(answers[index]).toEqual(gives);
  });
});

it.each([
  ["lakebed", (files: Record<string, string>) => files],
  ["capsule", movedUp],
])("gives a package Preact for React, in a %s/* app", async (_, inDialect) => {
  await project.write(inDialect(capsuleFiles("", client('import { Widget } from "widget";', "<Widget />"))));
  expect(await project.run("build >/dev/null && browse")).toContain(
    "dark,stored,INPUT,child>parent,undefined,true,true",
  );
});

it.each([
  ['import "absent";', '1:8: The package "absent" is not installed. Run `npm install absent`'],
  ['import "letters";', '1:8: "letters" is installed only because another package needs it'],
  ['import "mixed/for-node";', '1:8: mixed needs "fs" (in for-node.js). That is part of Node'],
  ['import "mixed/native";', '1:8: mixed needs native code ("build/addon.node")'],
  ['import "mixed/huge";', "1:8: mixed 1.0.0 cannot be used, because of its file huge.js. It is over 6 MB"],
  ['import "icons/star";', '1:8: icons 1.0.0 has no file "star"'],
  [
    'import "mixed/waiting";',
    "1:8: mixed 1.0.0 cannot be used, because of its file waiting.js. It waits at its top level",
  ],
  [
    'import "mixed/broken";',
    "1:8: mixed 1.0.0 cannot be used, because of its file broken.js. Unexpected text on line 1",
  ],
  ['import {\n  sun,\n  star,\n} from "icons"; console.log(sun, star);', '3:3: "icons" does not export "star"'],
  ['import icons from "icons"; console.log(icons);', '1:19: "icons" has no default export'],
])("refuses %j", async (line, message) => {
  await project.write(capsuleFiles("", client(line)));
  const { stdout, stderr, exitCode } = await project.exec("build");
  expect(stdout + stderr).toContain(`client/index.tsx:${message}`);
  expect(exitCode).toBe(1);
});

it("refuses a server's packages for Lakebed, in one error", async () => {
  await project.write(capsuleFiles("", {}, 'import "icons"; import "words";'));
  const { stdout, stderr } = await project.exec("lint --target lakebed");
  expect((stdout + stderr).match(/server\/index.ts:.*/g)).toEqual([
    expect.stringContaining('whose servers cannot import packages. Do without "icons", "words"'),
  ]);
});

it("ships only what is used, and changes only the chunk whose names changed", async () => {
  async function chunksWith(icons: string): Promise<Record<string, { code: string; isLazy: boolean }>> {
    const above = `import { ${icons} } from "icons"; import words from "words"; const load = () => import("heavy");`;
    await project.write(capsuleFiles("", client(above, `[${icons}, words, <b onClick={load} />]`)));
    await project.run("build");
    const { chunks } = await bundle();
    const read = async ({ name, path, isLazy }: { name: string; path: string; isLazy: boolean }) => [
      name.replace("capsule/node_modules/", ""),
      { code: await (await fromPreview(path)).text(), isLazy },
    ];
    return Object.fromEntries(await Promise.all(chunks.map(read)));
  }
  const { "icons.js": one, ...others } = await chunksWith("sun");
  expect(one?.code).toMatch(/Licence of icons.*sun-path/s);
  expect(one?.code).not.toMatch(/remark|halo|moon/);
  expect(Object.entries(others).filter(([, { isLazy }]) => isLazy)).toEqual([
    ["heavy/_lazy.js", { code: expect.stringContaining("heavy-code"), isLazy: true }],
  ]);
  const { "icons.js": two, ...same } = await chunksWith("sun, moon");
  expect(two?.code).toContain("moon-path");
  expect(same).toEqual(others);
});

it("takes the stylesheets and the pictures that a package imports", async () => {
  await project.write(capsuleFiles("", client('import logo from "themed"; import "themed/look.css";', "logo")));
  const [url = ""] = /__lakebed\/assets\/\S+v=\w+/.exec(await project.run("build >/dev/null && browse")) ?? [];
  expect(await (await fromPreview(url)).text()).toBe("<svg>logo</svg>");
  const { css, chunks } = await bundle();
  expect([...new Set(css.match(/teal|plum/g))]).toEqual(["teal", "plum"]);
  expect(JSON.stringify(chunks)).not.toContain("look.css");
});

it("runs a test that imports a package, and skips one whose package needs Node", async () => {
  const test = (line: string) =>
    `import { expect, test } from "lakebed/testing";\n${line}\ntest("it", () => expect(value).toBe("word-list"));`;
  await project.write(
    capsuleFiles("", {
      "tests/words.test.ts": test('import value from "words";'),
      "tests/node.test.ts": test('import value from "mixed/for-node";'),
    }),
  );
  const output = await project.run("tests");
  expect(output).toContain("It needs Node, to import mixed/for-node");
  expect(output).toContain("1 passed");
});
