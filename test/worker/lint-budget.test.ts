import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { RUNAWAY_TYPES } from "../support/runaway-types.ts";
import { owner } from "../support/worker.ts";

const projectOf = (files = {}) => owner.createProject({ files: capsuleFiles("", files) });
const lines = (count: number, make: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => make(n)).join("\n");

async function placesIn(project): Promise<string[]> {
  const { diagnostics } = JSON.parse((await project.exec("lint --json")).stdout);
  return diagnostics.map(({ path, line, code }) => `${path}:${line} ${code}`);
}

for (const [kind, source] of Object.entries(RUNAWAY_TYPES)) {
  const tags = kind === "a permutation type" ? [] : ["slow"];
  it(`names the line of ${kind}, and checks the rest`, { tags }, async () => {
    const project = await projectOf();
    const wrong = 'export const wrong: number = "";';
    await project.write({ "shared/a.ts": [...source, wrong].join("\n"), "shared/b.ts": wrong });
    expect(await placesIn(project)).toEqual(["shared/a.ts:2 checker", "shared/a.ts:3 TS2322", "shared/b.ts:1 TS2322"]);
    expect((await project.exec("lint")).stdout).toMatch(/a.ts:2:\d+: .*needs more (memory|work) than the type checker/);
    expect(await project.run("rm shared/a.ts shared/b.ts && lint")).toBe("No problems found.\n");
  });
}

it("gives up on files that all run away, and deploys with a warning", { tags: ["slow"] }, async () => {
  const [type, use] = RUNAWAY_TYPES["a literal type of a billion characters"];
  const text = [type, lines(5, (n) => use.replace("text", `text${n}`).replace("ab", `a${n}`))].join("\n");
  const project = await projectOf(Object.fromEntries(Array.from("abcdef", (name) => [`shared/${name}.ts`, text])));
  const output = await project.run("lint");
  expect(output).toMatch(/shared\/a.ts:1:1: .*gave up on this file/);
  expect(output).toMatch(/shared\/d.ts:1:1: .*budget ran out before this file and 2 more/);
  expect(await project.run("deploy")).toMatch(/^Types are unchecked.*\(shared\/a.ts:2\).*Deployed: /s);
});

it("names a file on which the parsers would backtrack without end", async () => {
  const project = await projectOf();
  const nested = `export const a = ${"async (a = <T>(b = ".repeat(30)}1${"))".repeat(30)};`;
  await project.write({ "shared/nested.ts": nested });
  expect(await project.run("lint")).toMatch(/^shared\/nested.ts:1:1: .*nested too deeply/);
  await project.write({
    "shared/nested.ts": `export const a = ${"(a = ".repeat(40)}1${") => 1".repeat(40)};`,
    "client/index.tsx": 'import "../shared/nested"; export const App = () => <p />;',
  });
  expect((await project.exec("build")).stdout).toMatch(/shared\/nested.ts:1:1: This file is nested too deeply/);
});

it("builds a long file in which a parser often tries one reading and takes another", async () => {
  const part = (n: number) => `export const P${n} = ({ a }: { a: number }) => a < ${n} ? (<b />) : (<i />);`;
  const project = await projectOf();
  await project.write({ "client/index.tsx": `${lines(300, part)}\nexport const App = () => <P1 a={1} />;` });
  expect(await project.exec("build")).toMatchObject({ exitCode: 0 });
});

it.for([
  [
    "a list of 10,000 rows",
    `export const rows = [${lines(10_000, (n) => `{ id: ${n}, name: "N${n}", tags: ["a"] },`)}];`,
  ],
  ["a constant table", `export const rows = [${lines(5000, (n) => `{ id: ${n}, name: "N${n}" },`)}] as const;`],
  ["80,000 words", `export const words = [${lines(80_000, (n) => `"w${n}",`)}];`],
  ["a picture in a string", `export const url = "${"A".repeat(900_000)}";`],
  [
    "a function of 300 conditions",
    `export function f(a: number, s?: string) { let t = 0; ${lines(300, (n) => `if (s && a > ${n}) t += s.length;`)} return t; }`,
  ],
])("checks what is only large: %s", { tags: ["slow"] }, async ([, text]) => {
  const project = await projectOf({ "shared/large.ts": `export const wrong: number = "";\n${text}` });
  expect(await placesIn(project)).toEqual(["shared/large.ts:1 TS2322"]);
});

it("keeps apart the checks of projects that lint at once", async () => {
  const projects = await Promise.all(
    [1, 2, 3].map((line) => projectOf({ "shared/a.ts": `${"\n".repeat(line - 1)}export const a: number = "";` })),
  );
  const found = await Promise.all([...projects, projects[0]].map(placesIn));
  expect(found).toEqual([1, 2, 3, 1].map((line) => [`shared/a.ts:${line} TS2322`]));
});

it("checks again all that an edit can affect", async () => {
  const project = await projectOf();
  const edits: [Record<string, string>, string[]][] = [
    [
      {
        "shared/a.ts": "export const a = () => 1;",
        "shared/b.ts": 'import { a } from "./a"; export const b = a();',
        "shared/c.ts": 'import { b } from "./b"; export const c: number = b;',
        "shared/d.ts": "export const d: Level = 1;",
        "shared/e.ts": 'import data from "./e.json"; export const e: number = data.n;',
      },
      ["shared/d.ts:1 TS2304", "shared/e.ts:1 TS2307"],
    ],
    [{ "shared/global.ts": "declare global { type Level = 1 } export {};", "shared/e.json": '{"n":1}' }, []],
    [{ "shared/a.ts": "export const a = () => 2;", "shared/e.json": '{"n":""}' }, ["shared/e.ts:1 TS2322"]],
    [{ "shared/b.ts": 'import { a } from "./a"; export const b = a(); ', "shared/e.json": '{"n":2}' }, []],
    [{ "shared/a.ts": 'export const a = () => "";', "shared/d.ts": "export const (" }, ["shared/c.ts:1 TS2322"]],
    [{ "shared/d.ts": "export const d: Level = 1;", "shared/a.ts": "export const a = () => 3;" }, []],
    [{ "shared/global.ts": "export {};" }, ["shared/d.ts:1 TS2304"]],
  ];
  for (const [files, places] of edits) {
    await project.write(files);
    const found = await placesIn(project);
    expect(found.filter((place) => !/TS1\d{3}$/.test(place))).toEqual(places);
  }
});

it("checks again those who reach a file through another, once it is gone or no longer adds to a module", async () => {
  const barrel = 'export * from "./a";';
  const project = await projectOf({
    "shared/a.ts": "export const a = 1;",
    "shared/a/index.ts": 'export const a = "";',
    "shared/b.ts": barrel,
    "shared/c.ts": 'import { a } from "./b"; export const c: number = a;',
    "shared/d.ts": "export interface D {} export const size = (d: D) => d.size;",
    "shared/e.ts": 'import "./d"; declare module "./d" { interface D { size: number } }',
  });
  expect(await placesIn(project)).toEqual([]);
  await project.run("echo >> shared/b.ts && lint && rm shared/a.ts");
  expect(await placesIn(project)).toEqual(["shared/c.ts:1 TS2322"]);
  await project.write({ "shared/e.ts": "export {};" });
  expect(await placesIn(project)).toEqual(["shared/c.ts:1 TS2322", "shared/d.ts:1 TS2339"]);
});

it("finds the same errors in an app that is checked in batches", async () => {
  const project = await projectOf({
    "client/parts.tsx": `export function Maybe({ on }: { on: boolean }) { if (!on) return null; return <p>{on.size}</p>; }
      export function Text({ on }: { on: boolean }) { if (on) return "text"; return <p />; }
      export function Falls({ on }: { on: boolean }) { if (on) return <p />; }
      export const pair = (n: number) => ({ n, view: <b>{n}</b> });
      export function count(): number { return ""; }`,
    "client/uses.ts": `import { count, Falls, Maybe, pair, Text } from "./parts";
      export const a: object = Maybe({ on: true });
      export const b: object = Text({ on: true });
      export const c: object = Falls({ on: true });
      export const d: string = pair(1).n;
      export const e: string = count();`,
  });
  const lint = async () => JSON.parse((await project.exec("lint --json")).stdout).diagnostics;
  const whole = await lint();
  expect(whole).toHaveLength(7);
  // Each is a batch of its own, and a new global has every file checked again.
  const padding = (name: string) =>
    `declare global { type ${name} = 1 } export function f(): void { /*${" ".repeat(210_000)}*/ }`;
  await project.write({ "client/q.ts": padding("Q"), "client/r.ts": padding("R") });
  expect(await lint()).toEqual(whole);
});
