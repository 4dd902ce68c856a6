// Packages' code in QuickJS: the server, tests and the simulated page.
import { afterAll, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { startProduct } from "../support/product.ts";
import { startRegistry } from "../support/registry.ts";

const made = (name: string, code: string) => ({ name, type: "module", files: { "index.js": code } });

const registry = await startRegistry(
  made("strict", 'export function check(text) { if (!text) throw new Error("It is empty"); return text; }'),
  made("later", 'export const word = "Lazy";'),
  made("broken", 'throw new Error("Cannot start"); export const nothing = 0;'),
  made("gauges", "export const width = () => document.body.clientWidth; export const hum = () => new Unheard();"),
);
const product = await startProduct({ NPM_REGISTRY: registry.url });
afterAll(async () => {
  await product.stop();
  registry.stop();
});

const project = await product.owner.createProject({ files: capsuleFiles("") });
await project.run("npm install strict later broken gauges");

async function printed(files: Record<string, string>, command: string) {
  await project.write(files);
  const { stdout, stderr, exitCode } = await project.exec(command);
  return `${stdout}${stderr}[${exitCode}]`;
}

it("points an error from a package at the app's line, and names the package", async () => {
  const failing = capsuleFiles('\nqueries: { bad: query(() => [check("")]) }', {}, 'import { check } from "strict";');
  expect(await printed(failing, "build")).toMatch(/server\/index.ts:4:\d+.*It is empty \(in the package strict\)/);
  const unloadable = capsuleFiles("name: String(nothing)", {}, 'import { nothing } from "broken";');
  expect(await printed(unloadable, "build")).toMatch(/server\/index.ts:2:\d+.*Cannot start \(in the package broken\)/);
});

it("loads a lazy chunk in a guest that is warm, and serves no server's chunk", async () => {
  const endpoints = `endpoints: {
    first: endpoint({ method: "GET", path: "/api/first" }, () => text(check("First"))),
    later: endpoint({ method: "GET", path: "/api/later" }, async () => text((await import("later")).word)),
  }`;
  await project.write(capsuleFiles(endpoints, {}, 'import { check } from "strict";'));
  const { url } = JSON.parse(await project.run("deploy --force --json"));
  const answers = [];
  for (const path of ["first", "first", "later", "later"])
    answers.push(await (await fetch(`${url}api/${path}`)).text());
  expect(answers).toEqual(["First", "First", "Lazy", "Lazy"]);

  // The same import gives the same chunk on either side.
  const twin = await product.owner.createProject({
    files: capsuleFiles("", {
      "client/index.tsx": 'import { check } from "strict"; export const App = () => check("Hi");',
    }),
  });
  const { url: twinUrl } = JSON.parse(await twin.run("npm install strict >/dev/null && deploy --force --json"));
  const { chunks } = await (await fetch(`${twinUrl}__lakebed/index/any.json`)).json();
  const { path } = chunks.find(({ name }) => name.includes("_runtime"));
  expect([(await fetch(twinUrl + path)).status, (await fetch(url + path)).status]).toEqual([200, 404]);
});

it("neither fails nor passes what a package may need a browser for", async () => {
  const app = (imports: string, shown: string) =>
    capsuleFiles("", {
      "client/index.tsx": `${imports}\nexport const App = () => <p>{${shown}}</p>;`,
      "a.test.ts": `import { createTestApp, expect, test } from "lakebed/testing";
        test("is wide", async () => { await expect((await createTestApp().guest().open("/")).getByText("Wide")).toBeVisible(); });`,
    });
  const measuring = app('import { width } from "gauges";', 'width() > 0 ? "Wide" : "Narrow"');
  expect(await printed(measuring, "tests")).toMatch(
    /skip a.test.ts > is wide\n.*lacks: layout, so only a real browser.*\[0\]$/s,
  );
  expect(await printed(app('import { hum } from "gauges";', "hum()"), "browse")).toMatch(
    /unchecked.*may lack what the package gauges needs. client\/index.tsx:2.*Unheard.*\[0\]$/s,
  );
  const misusing = app('import { check } from "strict";', 'check("")');
  expect(await printed(misusing, "browse")).toMatch(
    /client\/index.tsx:2:\d+: It is empty \(in the package strict\)\n\[1\]$/,
  );
  expect(await printed(misusing, "tests")).toMatch(/^FAIL.*\[1\]$/s);
});
