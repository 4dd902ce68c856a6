// The main journeys in each browser engine, with apps at origins of their own and in frames. It is short on purpose.
import { expect, test } from "@playwright/test";
import {
  ENGINES,
  type Engine,
  type EngineName,
  launchEngine,
  type Tab,
  until,
  type View,
} from "../support/engines/index.ts";
import { startGoogle } from "../support/google.ts";
import { startProduct } from "../support/product.ts";
import { SIGN_IN_APP } from "../support/sign-in-app.ts";
import { BOARD_CLIENT, BOARD_FILES } from "./engines-board.ts";
import { slowIf } from "./fixtures.ts";
import { startOtherSite } from "./places.ts";

type Product = Awaited<ReturnType<typeof startProduct>>;

const MODES = [
  { mode: "at an origin", settings: {}, isFramed: false },
  { mode: "in a frame", settings: { APPS_DOMAIN: "none" }, isFramed: true },
];

const TITLE = "Trip to Oslo";

const named = (tag: string, name: string) => `//${tag}[normalize-space()="${name}" or @aria-label="${name}"]`;

/** `expect.poll` gives up on a throw, and a frame that is still loading throws. */
const eventually = (read: () => Promise<unknown>) => expect.poll(() => read().catch(String), { intervals: [50, 100] });
const shown = (view: View, selector: string) => eventually(() => view.texts(selector));

const previewOf = (tab: Tab) => tab.frame('iframe[title="Preview"]').frame();

function ownOriginOf(framedUrl: string) {
  const { port, pathname } = new URL(framedUrl);
  return `http://${pathname.split("/")[2]}.localhost:${port}/`;
}

const placeOf = (code: string) =>
  `client/index.tsx:${BOARD_CLIENT.split("\n").findIndex((line) => line.includes(code)) + 1}`;

async function deployBoard(product: Product, files: Record<string, string> = BOARD_FILES) {
  const project = await product.owner.createProject({ files });
  const { url, siteUrl } = JSON.parse(await project.run("build >/dev/null && deploy --force --json"));
  return { project, url, siteUrl };
}

async function createBoard(app: View) {
  await app.text("#empty");
  await app.click("input");
  await app.type(TITLE);
  await app.press("Enter");
  await shown(app, "li").toEqual([TITLE]);
}

const running = new Map<EngineName, Engine>();
test.afterEach(() => Promise.all([...running.values()].map((engine) => engine.closeVisitors())));
test.afterAll(() => Promise.all([...running.values()].map((engine) => engine.close())));

async function newVisitor(name: EngineName) {
  if (!running.has(name)) running.set(name, await launchEngine(name));
  return running.get(name).newVisitor();
}

const visit = async (name: EngineName, url: string) => (await newVisitor(name)).open(url);

for (const { mode, settings, isFramed } of MODES) {
  test.describe(mode, () => {
    let google: Awaited<ReturnType<typeof startGoogle>>;
    let elsewhere: Awaited<ReturnType<typeof startOtherSite>>;
    let product: Product;
    test.beforeAll(async () => {
      google = await startGoogle();
      elsewhere = await startOtherSite();
      product = await startProduct({ ...google.settings, ...settings });
      google.redirectUri = `${product.origin}/auth/google/callback`;
    });
    test.afterAll(() => Promise.all([product?.stop(), google?.stop(), elsewhere?.stop()]));

    const appOf = (tab: Tab) => (isFramed ? tab.frame() : tab);

    for (const name of ENGINES) {
      // WebKit is the strictest about a frame, and the other specs use Chromium.
      const inOtherEngines = slowIf(name !== (isFramed ? "WebKit" : "Firefox"));

      test(`${name}: a guest signs up by keyboard, and is still signed in after a reload`, inOtherEngines, async () => {
        const tab = await visit(name, (await deployBoard(product, SIGN_IN_APP)).siteUrl);
        const app = appOf(tab);
        await app.text(named("button", "Continue with Google"));
        await app.click(named("button", "Create an account"));
        await shown(app, "h2").toEqual(["Create an account"]);
        await app.type("ann@example.test");
        await app.press("Tab");
        await app.type("a long walk home");
        await app.press("Enter");
        await shown(app, ".sign-in b").toEqual(["ann"]);
        await tab.reload();
        await shown(app, ".sign-in b").toEqual(["ann"]);
      });

      test(
        `${name}: a visitor makes a board, shares it by every kind of link, comes back to it, and leaves`,
        inOtherEngines,
        async () => {
          const { url, siteUrl } = await deployBoard(product);
          expect(siteUrl).toBe(isFramed ? url : ownOriginOf(url));
          const tab = await visit(name, siteUrl);
          const app = appOf(tab);
          await createBoard(app);
          expect(await tab.texts("iframe")).toHaveLength(isFramed ? 1 : 0);
          const user = await app.text("#user");

          await app.click(named("a", TITLE));
          await shown(app, "h2").toEqual([TITLE]);
          await eventually(() => tab.url()).toContain(`${siteUrl}join/`);
          const boardUrl = await tab.url();
          const links = Object.entries<string>(JSON.parse(await app.text("output")));
          expect(links).toHaveLength(5);
          await tab.back();
          await shown(app, "li").toEqual([TITLE]);
          await eventually(() => tab.url()).toBe(siteUrl);

          const friend = await newVisitor(name);
          // Links that are spelled alike need only one visit.
          for (const [link, makers] of Map.groupBy(links, ([, link]) => link)) {
            await test.step(`${link}, from ${makers.map(([maker]) => maker).join(", ")}`, async () => {
              const theirs = appOf(await friend.open(link));
              await shown(theirs, "h2").toEqual([TITLE]);
              expect(await theirs.text("#user")).not.toBe(user);
            });
          }

          await app.click(named("a", TITLE));
          await eventually(() => tab.url()).toBe(boardUrl);
          await tab.reload();
          await shown(app, "h2").toEqual([TITLE]);
          await shown(app, "#user, #last").toEqual([user, TITLE]);
          expect(await tab.url()).toBe(boardUrl);

          await tab.goto(`${siteUrl}?checkout=${encodeURIComponent(elsewhere.url)}`);
          await shown(app, "li").toEqual([TITLE]);
          await app.click(named("button", "Pay"));
          await shown(tab, "h1").toEqual(["Elsewhere"]);
          expect(await tab.url()).toBe(elsewhere.url);
        },
      );

      test(`${name}: signing in and out reaches a second tab`, { tag: "@slow" }, async () => {
        const { siteUrl } = await deployBoard(product);
        const visitor = await newVisitor(name);
        const other = appOf(await visitor.open(siteUrl));
        await createBoard(other);
        const tab = await visitor.open(siteUrl);
        const app = appOf(tab);
        await shown(app, "li").toEqual([TITLE]);

        await app.click(named("button", "Sign in with Google"));
        await tab.click(named("a", "Second"));
        for (const view of [app, other]) await shown(view, "#name, li").toEqual(["Second", TITLE]);
        await app.click(named("button", "Sign out"));
        for (const view of [app, other]) await shown(view, "#name, #empty").toEqual(["A guest", "No boards yet"]);
      });

      test(`${name}: the workbench previews as a test user, picks an element, shows an error, and follows an edit`, {
        tag: "@slow",
      }, async () => {
        const project = await product.owner.createProject({ files: BOARD_FILES });
        await project.run("build");
        const tab = await visit(name, product.link.replace("/#", `/projects/${project.id}#`));
        const app = previewOf(tab);
        await createBoard(app);

        await tab.click(named("button", "Preview as: Guest"));
        await tab.click('//button[span="Alice"]');
        await shown(app, "#name, #empty").toEqual(["Alice", "No boards yet"]);

        await tab.click(named("button", "Select an element to change"));
        // The app hears of select mode by a message, and until then a click on a heading does nothing.
        const picked = await until(async () => {
          await app.click("h1");
          return (await tab.texts('[aria-label="Selected elements"] code'))[0];
        });
        expect(picked).toBe(`h1 · ${placeOf("<h1")}`);

        await app.click(named("button", "Break"));
        await shown(tab, '[role="alert"]').toEqual([expect.stringMatching(/^App error.*It broke/)]);
        await tab.click('[role="alert"] strong');
        await shown(tab, '[role="alert"] pre').toEqual([expect.stringContaining(`${placeOf("It broke")}:`)]);

        await tab.click(named("a", "Code"));
        await tab.click('a[href$="/code/client/index.tsx"]');
        await tab.click('[aria-label="Code of client/index.tsx"] .cm-line');
        await tab.press("Control", "Home");
        await tab.type('document.body.id = "edited";');
        await eventually(() => project.read("client/index.tsx")).toBe(`document.body.id = "edited";${BOARD_CLIENT}`);
        await tab.click(named("a", "Preview"));
        await shown(app, "#edited #name").toEqual(["Alice"]);
      });
    }
  });
}

// One test for all engines, since starting the product is most of its cost.
test("visitors keep their identity, rows and localStorage when a framed app gets an origin", async () => {
  test.slow();
  const product = await startProduct({ APPS_DOMAIN: "none" });
  try {
    const { project, url } = await deployBoard(product);
    const visitors = [];
    for (const name of ENGINES) {
      await test.step(`${name}, before`, async () => {
        const tab = await visit(name, url);
        await createBoard(tab.frame());
        visitors.push({ name, tab, user: await tab.frame().text("#user") });
        // An open page would reconnect, and race the visit below.
        await tab.goto("about:blank");
      });
    }

    await product.crashAndRestart({ APPS_DOMAIN: "localhost" });
    const { siteUrl } = (await project.detail()).live;
    expect(siteUrl).toBe(ownOriginOf(url));
    for (const { name, tab, user } of visitors) {
      await test.step(`${name}, after`, async () => {
        await tab.goto(url);
        await shown(tab, "#user, #last, li").toEqual([user, TITLE, TITLE]);
        await eventually(() => tab.url()).toBe(siteUrl);
      });
    }
  } finally {
    await product.stop();
  }
});
