// Packages' code in each place where a browser runs an app.
import { randomBytes } from "node:crypto";
import { capsuleFiles } from "../support/capsules.ts";
import { startLakebed } from "../support/lakebed/index.ts";
import { startProduct } from "../support/product.ts";
import { startRegistry } from "../support/registry.ts";
import { appOf, openProject, previewOf } from "./builder-page.ts";
import { test as base, expect, MODES, slowIf } from "./fixtures.ts";
import { FINDS_BROWSER } from "./real-builder.ts";

/** It leaves behind all that a package may. */
const WIDGETS = `import { createElement, useState } from "react";
addEventListener("resize", () => {});
setInterval(() => {}, 1000);
window.widgetsVersion = 1;
document.head.appendChild(document.createElement("style"));
document.documentElement.classList.add("widgets");
export const route = () => location.pathname.endsWith(window.location.pathname) && new URL(location.href).search;
export const other = () => "Other";
export const leak = () => addEventListener("scroll", () => {});
export function Counter() {
  const [count, setCount] = useState(0);
  return createElement("button", { onClick: () => setCount(count + 1) }, "Count " + count);
}`;

const made = (name: string, code: string, version = "1.0.0") => ({
  name,
  version,
  type: "module",
  sideEffects: name === "widgets",
  files: { "index.js": code },
});

const PACKAGES = [
  made("widgets", WIDGETS),
  made("later", 'export const word = "Lazy one";'),
  made("later", 'export const word = "Lazy two";', "2.0.0"),
  made("backstage", 'export const motto = "Only for the server";'),
];

const client = (title: string, { names = "", effect = "" } = {}) => `import { useEffect, useState } from "preact/hooks";
import { Counter, leak, route, ${names} } from "widgets";
export function App() {
  const [said, say] = useState("");
  useEffect(() => { ${effect} }, [leak, ${names}]);
  return <main>
    <h1>${title}</h1><Counter /><p>{said}</p><input aria-label="Draft" />
    <button onClick={async () => say((await import("later")).word)}>Load</button>
    <button onClick={() => { history.pushState(null, "", "?at=here"); say("At " + route()); }}>Move</button>
  </main>;
}`;

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async registry({}, use) {
    const registry = await startRegistry(...PACKAGES);
    await use(registry);
    registry.stop();
    expect(registry.faults).toEqual([]);
  },
  async start({ registry }, use) {
    let product: Awaited<ReturnType<typeof startProduct>> | undefined;
    await use(async (settings: Record<string, string>, files: Record<string, string | Uint8Array>) => {
      product = await startProduct({ ...settings, NPM_REGISTRY: registry.url });
      const project = await product.owner.createProject({ files });
      await project.run("npm install widgets later@1 backstage");
      return { product, project };
    });
    await product?.stop();
  },
});

const FILES = capsuleFiles(
  'queries: { motto: query(() => motto) }, endpoints: { motto: endpoint({ method: "GET", path: "/api/motto" }, () => text(motto)) }',
  { "client/index.tsx": client("First") },
  'import { motto } from "backstage";',
);

const press = (app, name: string) => app.getByRole("button", { name, exact: true }).click();

for (const [mode, settings] of Object.entries(MODES)) {
  test(
    `Preview keeps its page through edits until a chunk changes (${mode})`,
    slowIf(mode === "frame"),
    async ({ page, start }) => {
      const { product, project } = await start(settings, FILES);
      const asked: string[] = [];
      page.on("request", (request) => request.url().includes("/__lakebed/chunks/") && asked.push(request.url()));
      await project.run("build");
      await openProject(page, product.link, project);
      const app = previewOf(page);
      await press(app, "Count 0");
      await press(app, "Move");
      await expect(app.getByText("At ?at=here")).toBeVisible();
      expect(asked.filter((url) => url.includes("later"))).toEqual([]);
      await press(app, "Load");
      await expect(app.getByText("Lazy one")).toBeVisible();

      const loadedAt = () => app.getByRole("heading").evaluate(() => performance.timeOrigin);
      async function reloadsFor(title: string, options = {}) {
        const before = await loadedAt();
        await project.write({ "client/index.tsx": client(title, options) });
        await project.run("build");
        await expect(app.getByRole("heading")).toHaveText(title);
        return (await loadedAt()) !== before;
      }
      const requests = asked.length;
      expect([await reloadsFor("Second"), await reloadsFor("Third", { effect: "leak()" })]).toEqual([false, false]);
      expect(asked).toHaveLength(requests);
      expect(await reloadsFor("After a leak")).toBe(true);
      expect(await reloadsFor("With another export", { names: "other" })).toBe(true);

      const withoutToken = asked[0].replace(/\?.*/, "").replace(/\/[0-9a-f]{32}\//, `/${"0".repeat(32)}/`);
      const stranger = await page.context().browser().newPage();
      expect((await stranger.goto(withoutToken)).headers()["content-type"]).not.toContain("javascript");
      expect((await stranger.goto(asked[0])).headers()["content-type"]).toContain("javascript");
      await stranger.close();
    },
  );

  test(`a release needs no registry, and outlives a deploy in an open page (${mode})`, async ({
    page,
    start,
    registry,
  }) => {
    const { product, project } = await start(settings, FILES);
    const { siteUrl, url } = JSON.parse(await project.run("deploy --force --json"));
    const app = mode === "frame" ? appOf(page) : page;
    const chunk = page.waitForResponse(/chunks\/.*widgets/);
    await page.goto(siteUrl);
    expect(await (await chunk).allHeaders()).toMatchObject({
      "cache-control": expect.stringContaining("immutable"),
      "content-encoding": expect.stringMatching(/gzip|br/),
    });
    await expect(async () => {
      await press(app, "Move");
      await expect(app.getByText("At ?at=here")).toBeVisible({ timeout: 1000 });
    }).toPass();

    // What is typed holds the page on its release.
    await app.getByLabel("Draft").fill("Unsaved");
    await project.write({ "client/index.tsx": client("Second") });
    await project.run("npm install later@2 && deploy --force");
    await press(app, "Load");
    await expect(app.getByText("Lazy one")).toBeVisible();

    await project.write(capsuleFiles(""));
    await project.run("npm uninstall widgets later backstage && deploy --force");
    registry.isDown = true;
    await product.crashAndRestart();
    await product.owner.json("POST", `${project.path}/live/releases/2/rollback`);
    page.on("dialog", (dialog) => dialog.accept());
    await page.goto(siteUrl);
    await expect(async () => {
      await press(app, "Load");
      await expect(app.getByText("Lazy two")).toBeVisible({ timeout: 1000 });
    }).toPass();
    expect(await (await fetch(`${url}api/motto`)).text()).toBe("Only for the server");
  });
}

test("Lakebed gets the client's packages, its theme and its font", { tag: "@slow" }, async ({
  page,
  start,
  registry,
}) => {
  const lakebed = await startLakebed();
  const font = randomBytes(3000);
  const { project } = await start(
    { ...lakebed.settings, DEPLOY_TARGET: "lakebed" },
    capsuleFiles("", {
      "client/index.tsx": client("First").replace("<h1>", '<h1 class="text-brand">'),
      "client/styles.css": `@import "tailwindcss"; @theme { --color-brand: rgb(1, 2, 3); }
        @font-face { font-family: Own; src: url("../assets/own.woff2") format("woff2"), url("../assets/own.woff") format("woff"); }`,
      "assets/own.woff2": font,
      "assets/own.woff": randomBytes(3_000_000),
      "public/menu.txt": "Soup",
    }),
  );
  expect(await project.run("deploy --force")).toMatch(/serves no public\/ folder.*public\/menu\.txt/);
  await page.goto(lakebed.deploys[0].app.url);
  await expect(page.getByRole("heading")).toHaveCSS("color", "rgb(1, 2, 3)");
  await press(page, "Count 0");
  await press(page, "Count 1");
  await press(page, "Load");
  await expect(page.getByText("Lazy one")).toBeVisible();
  const css = await page.evaluate(() => document.head.textContent);
  expect(css.includes(`base64,${font.toString("base64")}`)).toBe(true);

  await registry.publish(made("later", `export const word = "${randomBytes(1_300_000).toString("base64")}";`, "3.0.0"));
  const { stdout, stderr, exitCode } = await project.exec("npm install later@3 && deploy --force");
  expect([exitCode, stdout + stderr]).toEqual([
    1,
    expect.stringMatching(/2,097,152 bytes.*remove the package later \(1,3/),
  ]);
  lakebed.stop();
  expect(lakebed.faults).toEqual([]);
});

test("the real browser judges each of two tests that share a title", { tag: "@slow" }, async ({ start }) => {
  const showing = (text: string) =>
    `test("shows", async () => { await expect((await createTestApp().guest().open("/")).getByText("${text}")).toBeVisible(); });`;
  const { project } = await start(
    FINDS_BROWSER,
    capsuleFiles("", {
      "client/index.tsx":
        'import { word } from "later"; export const App = () => <p>{document.body.clientWidth > 0 ? word : "Narrow"}</p>;',
      "a.test.ts": `import { createTestApp, expect, test } from "lakebed/testing"; ${showing("Lazy one")} ${showing("Absent")}`,
    }),
  );
  expect((await project.exec("tests")).stdout).toContain("1 passed, 1 failed, 0 skipped");
});
