import { capsuleFiles, TODO_CLIENT, todoFiles } from "../support/capsules.ts";
import { startProduct } from "../support/product.ts";
import { startCountingProxy } from "../support/proxy.ts";
import { button, openProject } from "./builder-page.ts";
import { expect, MODES, test } from "./fixtures.ts";
import { shipped } from "./places.ts";
import { expectUser, press, visitorFiles } from "./visitor-app.ts";

/** Asks to close a tab, and gives whether the browser asked first. If it did, the tab stays. */
async function asksBeforeClosing(page): Promise<boolean> {
  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss().then(() => true));
  const closed = page.waitForEvent("close").then(() => false);
  await page.close({ runBeforeUnload: true });
  return Promise.any([asked, closed]);
}

for (const [mode, settings] of Object.entries(MODES)) {
  test.describe(`a live app in its ${mode}`, () => {
    test("moves to a new release and back, on its route", async ({ page, builders }) => {
      const product = builders[mode];
      const favicon = '<svg xmlns="http://www.w3.org/2000/svg"/>';
      const { project, siteUrl, appIn } = await shipped(product, todoFiles({ "favicon.svg": favicon }));
      await page.goto(`${siteUrl}about`);
      await expect(appIn(page).getByText("A small list.")).toBeVisible();
      await expect(page).toHaveTitle("Todos");
      const iconUrl = await page.locator("link[rel=icon]").getAttribute("href");
      expect(await page.evaluate(async (url) => (await fetch(url)).text(), iconUrl)).toBe(favicon);

      await project.write({ "client/index.tsx": TODO_CLIENT.replace("A small list.", "A better list.") });
      await project.run("deploy");
      await expect(appIn(page).getByText("A better list.")).toBeVisible();
      await product.owner.json("POST", `${project.path}/live/releases/1/rollback`);
      await expect(appIn(page).getByText("A small list.")).toBeVisible();
      await product.owner.json("DELETE", `${project.path}/live`);
      await expect(page.getByText("There is no app at this address")).toBeVisible();
      await project.run("deploy");
      await expect(appIn(page).getByText("A better list.")).toBeVisible();
    });

    test("opens for its owner with no set-up, by a link that works once", async ({
      page,
      context,
      browser,
      builders,
    }) => {
      const product = builders[mode];
      const { project, siteUrl, appIn } = await shipped(product, visitorFiles());
      await page.goto(siteUrl);
      await press(appIn(page), "Mark");
      await expectUser(appIn(page), { isGuest: true, marks: 1 });
      await openProject(page, product.link, project);
      await page.getByRole("link", { name: "Publish" }).click();
      await expect(page.getByText(siteUrl, { exact: true })).toBeVisible();
      await page.getByLabel("Secret's name").fill("GREETING");
      await page.getByLabel("Secret's value").fill("hello there");
      await button(page, "Save secret").click();
      await expect(button(page, "Remove GREETING")).toBeVisible();
      const [link, live] = await Promise.all([
        page.waitForResponse(/owner-link/).then((response) => response.json()),
        context.waitForEvent("page"),
        button(page, "Open as owner").click(),
      ]);
      await expectUser(appIn(live), { isOwner: true, isSignedIn: true, greeting: "hello there", marks: 1 });
      await expect(live).toHaveURL(siteUrl);

      const stranger = await browser.newPage();
      await stranger.goto(link.siteUrl);
      await stranger.getByText("has been used").waitFor();
      await stranger.getByRole("link", { name: "Back to the app" }).click();
      await expectUser(appIn(stranger), { isOwner: false, isGuest: true });
      await press(appIn(stranger), "Sign in with Google");
      await expect(appIn(stranger).getByText("Sign-in is not set up")).toBeVisible();
      await stranger.close();
    });

    test("keeps what a visitor is typing through a deploy", async ({ page, builders }) => {
      const { project, siteUrl, appIn } = await shipped(builders[mode], visitorFiles());
      await page.goto(siteUrl);
      const app = appIn(page);
      await app.getByLabel("Text").fill("Half a thou");
      await project.write(visitorFiles("Second version"));
      await project.run("deploy --force");
      await expect(app.getByText("A new version of this app is ready")).toBeVisible();
      await expect(app.getByLabel("Text")).toHaveValue("Half a thou");
      await press(app, "Mark");
      await expect(app.getByRole("heading")).toHaveText("Second version");
      await expectUser(app, { marks: 1 });

      await app.getByLabel("Text").fill("Never mind");
      await project.write(visitorFiles("Third version"));
      await project.run("deploy --force");
      await press(app, "Reload");
      await expect(app.getByRole("heading")).toHaveText("Third version");
    });

    test("waits with a new version for an action's result", async ({ page, builders }) => {
      const files = (version: string) =>
        capsuleFiles('actions: { ask: action(() => "The answer") }', {
          "client/index.tsx": `import { useAction } from "lakebed/client";
export function App() {
  const ask = useAction("ask");
  return <button onClick={async () => { document.title = String(await ask()); }}>${version}</button>;
}`,
        });
      const { project, siteUrl, appIn } = await shipped(builders[mode], files("First"));
      const held = Promise.withResolvers<() => void>();
      await page.routeWebSocket(/__lakebed\/ws/, (socket) => {
        const server = socket.connectToServer();
        server.onMessage((message) =>
          message.includes("The answer") ? held.resolve(() => socket.send(message)) : socket.send(message),
        );
      });
      await page.goto(siteUrl);
      await press(appIn(page), "First");
      const deliver = await held.promise;
      await project.write(files("Second"));
      await project.run("deploy --force");
      await expect(appIn(page).getByText("A new version of this app is ready")).toBeVisible();
      deliver();
      await expect(page).toHaveTitle("The answer");
      await expect(appIn(page).getByRole("button", { name: "Second" })).toBeVisible();
    });

    test("shows a lost connection, and asks before writes are left behind", async ({ page, context }) => {
      const product = await startProduct(settings);
      try {
        const { siteUrl, appIn } = await shipped(product, visitorFiles());
        await page.goto(siteUrl);
        const app = appIn(page);
        await expectUser(app, { marks: 0 });
        await product.crashAndRestart({}, async () => {
          await expect(app.getByText("Connection lost. Trying again")).toBeVisible();
          await press(app, "Mark");
          await expect(app.getByText("Your changes are not saved yet")).toBeVisible();
          expect(await asksBeforeClosing(page)).toBe(true);
        });
        await expectUser(app, { marks: 1 });
        await expect(app.getByText("Connection lost")).toBeHidden();
        expect(await asksBeforeClosing(page)).toBe(false);
        expect(context.pages()).toEqual([]);
      } finally {
        await product.stop();
      }
    });

    test("is downloaded once, and then only what a release changes", { tag: "@slow" }, async ({
      playwright,
      launchOptions,
      builders,
    }) => {
      const { project, siteUrl, appIn } = await shipped(builders[mode], visitorFiles());
      // The browser's own account of its traffic misses frames, so a proxy keeps it.
      const proxy = await startCountingProxy();
      const browser = await playwright.chromium.launch({ ...launchOptions, proxy: proxy.settings });
      const context = await browser.newContext();
      async function visit(heading: string) {
        const page = await context.newPage();
        await page.goto(siteUrl);
        await expect(appIn(page).getByRole("heading")).toHaveText(heading);
        await expect(appIn(page).getByAltText("Dot")).toHaveJSProperty("naturalWidth", 7);
        await page.close();
        return proxy.downloads
          .splice(0)
          .map((path) => path.replace(/^\/a\/[^/]+|(?<=files\/)\w+\/|(?<=index\/).*/g, ""));
      }
      try {
        expect(await visit("First version")).toContain("/__lakebed/assets/assets/dot.svg");
        expect(await visit("First version")).toEqual([]);
        await project.write(visitorFiles("Second version"));
        await project.run("deploy --force");
        const list = mode === "origin" ? ["/"] : ["/", "/__lakebed/index/"];
        expect(await visit("Second version")).toEqual([...list, "/__lakebed/files/capsule/client/version.ts"]);
      } finally {
        await browser.close();
        proxy.stop();
      }
    });
  });
}
