import type { Page } from "@playwright/test";
import { capsuleFiles } from "../support/capsules.ts";
import { launchEngine, until } from "../support/engines/index.ts";
import { fetchHost } from "../support/hosts.ts";
import { blogFiles } from "../support/rendered-apps.ts";
import { expect, test } from "./fixtures.ts";
import { shipped } from "./places.ts";

/** Opens a page whose app cannot start until the function that this gives is called. */
async function openHeld(page: Page, url: string): Promise<() => void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  await page.route("**/client/index.tsx", (route) => promise.then(() => route.continue()));
  await page.goto(url, { waitUntil: "commit" });
  return resolve;
}

const headOf = (page: Page) =>
  page.evaluate(() => [
    document.title,
    document.documentElement.lang,
    ...Array.from(document.querySelectorAll("meta[name=description],link[rel=canonical]"), (tag) =>
      tag.matches("meta") ? tag.getAttribute("content") : "canonical",
    ),
  ]);

test("keeps what a visitor does before the app starts, and does it once", async ({ page, product }) => {
  const { siteUrl, url } = await shipped(product, blogFiles());
  const start = await openHeld(page, siteUrl);
  const title = page.getByLabel("Title");
  await page.getByRole("button", { name: "Clicked" }).click();
  await page.getByRole("button", { name: "Clicked" }).click();
  await page.getByLabel("Pinned").check();
  await page.getByLabel("Sort").selectOption("old");
  await title.pressSequentially("Fern");
  await title.press("Enter");
  await title.pressSequentially("Ivy");
  await page.getByRole("button", { name: "Add" }).click();
  await title.press("End");
  await title.pressSequentially("Lich");
  start();
  await expect(page.getByRole("listitem")).toHaveText(["Moss", "Fern", "Ivy"]);
  await page.keyboard.type("en");
  await expect(title).toHaveValue("Lichen");
  await expect(page.getByRole("button", { name: "Clicked" })).toHaveText("Clicked 2");
  await expect(page.locator("output")).toHaveText("old true");
  expect(page.url()).toBe(siteUrl);

  const missing = await fetchHost(`${siteUrl}posts/none`, { headers: { accept: "*/*" } });
  expect([missing.status, await missing.text()]).toEqual([404, expect.stringContaining("Page not found")]);
  const framed = await fetch(`${url}posts/none`);
  expect(framed.status).toBe(200);
  expect(await (await fetch(`${url}posts/moss`)).text()).toContain(`rel="canonical" href="${siteUrl}posts/moss"`);
});

test("ends with what a fresh render gives, shows no loading state, and keeps the head current", async ({
  page,
  product,
}) => {
  const { siteUrl } = await shipped(product, blogFiles());
  await page.addInitScript(() => {
    localStorage.setItem("theme", "dark");
    new MutationObserver(() => {
      if (document.querySelector("ul")?.textContent?.includes("Loading")) sessionStorage.setItem("flashed", "yes");
    }).observe(document, { subtree: true, childList: true, characterData: true });
  });
  const start = await openHeld(page, siteUrl);
  await expect(page.getByText("Too bright")).toBeVisible();
  const served = await page.locator("main").elementHandle();
  start();
  await expect(page.getByText("0 notes")).toBeVisible();
  expect(await served?.evaluate((main) => [main.isConnected, sessionStorage.getItem("flashed")])).toEqual([true, null]);
  const hydrated = await page.locator("#app").innerHTML();
  expect(await headOf(page)).toEqual(["Notes from the field", "en", "What grows on the north wall.", "canonical"]);

  await page.getByRole("link", { name: "Moss" }).click();
  await expect.poll(() => headOf(page)).toEqual(["Moss", "pt", "Moss"]);
  await page.reload();
  await page.getByRole("link", { name: "Home" }).click();
  await expect(page.getByText("0 notes")).toBeVisible();
  await expect.poll(() => page.locator("#app").innerHTML()).toBe(hydrated);
  expect(await headOf(page)).toEqual(["Notes from the field", "en"]);

  await page.goto(`${siteUrl}throws`);
  await expect(page.locator("#app")).toHaveText("app");
});

const PLANTS = `import { useState } from "preact/hooks";
document.title = "My plants";
export function App() {
  const [done, setDone] = useState([]);
  const stored = localStorage.getItem("plants");
  const names = stored?.split(",") ?? ["Moss", "Fern", "Ivy"];
  const button = (name, text) => <button onClick={() => setDone([...done, name])}>{text}</button>;
  return (
    <main>
      <ul>{names.map((name) => <li key={name}><b>{name}</b> <i>2 days old</i> {button(name, "Delete")}</li>)}</ul>
      <ol>{["Oak", "Elm"].map((name) => <li key={name}><b>{name}</b> <i>{stored ? 9 : 8}:00</i> {button(name, "Water")}</li>)}</ol>
      <a href="javascript:void 0" onClick={() => setDone([...done, "more"])}>More</a>
      <output id="app-data">Done: {done.join()}</output>
    </main>
  );
}`;

test("does an early click on the row that was seen or on none, and keeps the title that a module set", async ({
  page,
  product,
}) => {
  const { siteUrl } = await shipped(product, capsuleFiles("", { "client/index.tsx": PLANTS }));
  await page.addInitScript(() => localStorage.setItem("plants", "Reed,Ivy,Moss"));
  const start = await openHeld(page, siteUrl);
  for (const hasText of ["Moss", "Fern", "Elm"])
    await page.getByRole("listitem").filter({ hasText }).getByRole("button").click();
  await page.getByText("More").click();
  start();
  await expect(page.getByText("Reed")).toBeVisible();
  await expect.soft(page.locator("output")).toHaveText("Done: Moss,Elm,more");
  await expect(page).toHaveTitle("My plants");
});

const PICKER = `import { useEffect, useState } from "preact/hooks";
export function App() {
  const [names, setNames] = useState([]);
  useEffect(() => setNames((names) => ["started", ...names]), []);
  const add = ({ currentTarget: { files } }) => setNames((names) => [...names, files[0].name]);
  return (
    <main>
      <label>Front <input type="file" onChange={add} /></label>
      <label>Back <input type="file" onChange={add} /></label>
      <output>{names.toSorted().join()}</output>
    </main>
  );
}`;

test("takes a file that is picked before the app starts, and one whose dialog is open then", async ({
  page,
  product,
}) => {
  const { siteUrl } = await shipped(product, capsuleFiles("", { "client/index.tsx": PICKER }));
  const file = (name) => ({ name, mimeType: "text/plain", buffer: Buffer.from(name) });
  const start = await openHeld(page, siteUrl);
  await page.getByLabel("Front").setInputFiles(file("front.txt"));
  const [dialog] = await Promise.all([page.waitForEvent("filechooser"), page.getByLabel("Back").click()]);
  start();
  await expect(page.locator("output")).toHaveText("front.txt,started");
  await dialog.setFiles(file("back.txt"));
  await expect(page.locator("output")).toHaveText("back.txt,front.txt,started");
});

test("shows people the frame and not the outer page's text, with the route's title", async ({ page, framing }) => {
  const { url, appIn } = await shipped(framing, blogFiles());
  await page.goto(`${url}posts/moss`);
  await expect(appIn(page).getByRole("heading", { name: "Moss" })).toBeVisible();
  await expect(page.locator("#text")).toBeHidden();
  await expect(page).toHaveTitle("Moss");
  await appIn(page).getByRole("link", { name: "Home" }).click();
  await expect(page).toHaveTitle("Notes from the field");
  await expect(page.locator("#text, link[rel=canonical]")).toHaveCount(0);
});

for (const name of ["Firefox", "WebKit"] as const) {
  test(`${name} takes a rendered page over, with what was done in it`, { tag: "@slow" }, async ({ product }) => {
    const files = blogFiles();
    files["client/index.tsx"] +=
      "if (navigator.userAgent) await new Promise((start) => Object.assign(window, { start }));";
    const { siteUrl } = await shipped(product, files);
    const engine = await launchEngine(name);
    try {
      const tab = await (await engine.newVisitor()).open(siteUrl);
      await tab.click('//button[starts-with(., "Clicked")]');
      await tab.click("input[type=checkbox]");
      await tab.click("input[name=title]");
      await tab.type("Fern");
      await tab.press("Enter");
      await tab.type("Iv");
      await until(() => tab.evaluate(() => "start" in window || undefined), "the app's modules");
      await tab.evaluate(() => Reflect.get(window, "start")());
      await expect.poll(() => tab.texts("li")).toEqual(["Moss", "Fern"]);
      await tab.type("y");
      await tab.press("Enter");
      await expect.poll(() => tab.texts("li, output")).toEqual(["new true", "Moss", "Fern", "Ivy"]);
      expect(await tab.texts("button")).toContain("Clicked 1");
    } finally {
      await engine.close();
    }
  });
}
