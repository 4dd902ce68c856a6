import { describe, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { HUNGRY_CLIENT, importFiles, MISTYPED } from "../support/imports.ts";
import { owner } from "../support/worker.ts";

const imported = (others: Record<string, string>) => importFiles(owner, capsuleFiles("", others));
const deploy = ({ path }: { path: string }) => owner.json("POST", `${path}/commands/deploy`, {});
const cameWith = (what: string) => expect.stringMatching(new RegExp(`^The project came with .*${what}`));

describe("a type error that the project came with", () => {
  it("is a warning, in a duplicate too", async () => {
    const project = await imported({ "shared/old.ts": MISTYPED });
    expect(await project.run("lint")).toMatch(/old.ts:1:14: warning: .*\n0 errors, 1 warning. The project came with 1/);
    const copy = owner.project((await owner.json("POST", `${project.path}/duplicate`, {})).id);
    for (const one of [project, copy])
      expect(await deploy(one)).toMatchObject({ ok: true, warnings: [cameWith("shared/old.ts:1:14")] });
  });

  it("stays one when its line moves or is edited, its message changes, or its file is renamed", async () => {
    const old = "const box = { a: 1 };\nexport const b = box.b;\n";
    const project = await imported({ "shared/old.ts": old });
    for (const text of [`\n\n${old}`, old.replace("const b =", "const c ="), old.replace("a: 1", "a: 1, z: 2")]) {
      await project.write({ "shared/old.ts": text });
      expect(await project.run("lint")).toContain("0 errors, 1 warning");
    }
    await project.write({ "shared/old.ts": old });
    expect(await project.run("mv shared/old.ts shared/new.ts && lint")).toContain("0 errors, 1 warning");
  });

  it("excuses no new one, even with the same message, or in its place", async () => {
    const project = await imported({ "shared/old.ts": MISTYPED, "shared/unused.ts": "export const = ;" });
    const fresh = MISTYPED.replace("size", "other");
    for (const text of [fresh + MISTYPED, `${fresh}export const size = 1;`]) {
      await project.write({ "shared/old.ts": text });
      expect(await deploy(project)).toMatchObject({
        ok: false,
        text: expect.stringMatching(/^shared\/old.ts:1:14: Type/),
      });
    }
  });
});

it("warns of tests and a page that failed from the start, and stops at a new failure", async () => {
  const failing = (name: string) => `it("${name}", () => expect(1).toBe(2));`;
  const project = await imported({
    "old.test.ts": failing("old"),
    "client/index.tsx": 'export function App() { throw new Error("No WebGL"); }',
  });
  await project.write({ "old.test.ts": `\n${failing("old")}` });
  expect((await project.exec("tests")).exitCode).toBe(1);
  expect(await deploy(project)).toMatchObject({ ok: true, warnings: [cameWith("old.test.ts"), cameWith("No WebGL")] });
  await project.write({ "new.test.ts": failing("new") });
  expect(await deploy(project)).toMatchObject({ ok: false, error: "Not deployed: tests failed." });
});

it("excuses nothing that Lakebed refuses, or that does not build", async () => {
  const project = await imported({ "shared/a.ts": "// process", "client/index.tsx": 'import "left-pad";' });
  await owner.json("PUT", `${project.path}/target`, { target: "lakebed" });
  expect((await project.exec("lint")).stdout).toContain("2 errors, 0 warnings");
});

describe("what the checker cannot run", () => {
  const SMALL_OBJECTS = "const tiles = Array.from({ length: 2e6 }, (_, x) => ({ x, y: [x] }));";

  it.each([
    ["as it renders", HUNGRY_CLIENT],
    ["as it loads", `${SMALL_OBJECTS}\nexport const App = () => <p>{tiles.length}</p>;`],
    [
      "behind its own fallback",
      `import { ErrorBoundary } from "lakebed/client";
      const Map = () => <p>{new Uint8Array(60_000_000).length}</p>;
      export const App = () => <ErrorBoundary fallback={() => <p>Sorry</p>}><Map /></ErrorBoundary>;`,
    ],
    [
      "in an effect",
      `import { useEffect } from "preact/hooks";
      export function App() { useEffect(() => { ${SMALL_OBJECTS} document.title = String(tiles.length); }, []); return <p>Hi</p>; }`,
    ],
  ])("is unchecked: a page that runs out of memory %s", async (_when, client) => {
    const test = `import { createTestApp } from "lakebed/testing";
      it("opens", async () => { await createTestApp().guest().open(); });`;
    const project = await owner.createProject({
      files: capsuleFiles("", { "client/index.tsx": client, "a.test.ts": test }),
    });
    const report = await deploy(project);
    expect(report, report.text).toMatchObject({
      ok: true,
      warnings: [
        expect.stringMatching(/skipped.*opens.*out of memory/),
        expect.stringMatching(/unchecked.*out of memory/),
      ],
    });
  });

  it("is not a page that throws null, as QuickJS does with no memory left", async () => {
    const client = `import { useEffect } from "preact/hooks";
      export function App() { useEffect(() => { throw null; }, []); return <p>Hi</p>; }`;
    const project = await owner.createProject({ files: capsuleFiles("", { "client/index.tsx": client }) });
    expect(await deploy(project)).toMatchObject({ ok: false, error: "Not deployed: browse failed." });
  });

  it("is unchecked: types that overflow the checker's stack", async () => {
    const deep = `export const a = ${"[".repeat(20_000)}${"]".repeat(20_000)};`;
    const project = await owner.createProject({ files: capsuleFiles("", { "shared/deep.ts": deep }) });
    expect(await deploy(project)).toMatchObject({
      ok: true,
      warnings: [expect.stringMatching(/^Types are unchecked/)],
    });
  });
});
