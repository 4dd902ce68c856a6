import { readFileSync } from "node:fs";
import { capsuleFiles } from "../support/capsules.ts";
import { expect, MODES, slowIf, test } from "./fixtures.ts";
import { PLACES, shipped } from "./places.ts";

const FONT = readFileSync("node_modules/@fontsource/young-serif/files/young-serif-latin-400-normal.woff2");
const DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"><circle r="3"/></svg>';
const [WHITE, BLACK] = ["rgb(255, 255, 255)", "rgb(0, 0, 0)"];

const TOGGLE = `<button onClick={() => document.documentElement.classList.toggle("dark")}>Theme</button>`;
const appWith = (extra: string) =>
  capsuleFiles("", {
    "client/index.tsx": `export function App() {
  return <main class="bg-white font-own dark:bg-black">Hello <img alt="Dot" src="/a dot.svg" />${extra}</main>;
}`,
    "client/styles.css": '@font-face { font-family: Own; src: url("../assets/own.woff2") }\n@theme { --font-own: Own }',
    "assets/own.woff2": FONT,
    "public/a dot.svg": DOT,
    "public/sw.js": 'addEventListener("install", () => skipWaiting());',
  });

for (const mode of Object.keys(MODES)) {
  for (const place of PLACES) {
    const isSlow = mode === "origin" && place === "Preview";
    test(
      `a theme's switch, a font and a public file work in ${place}, as ${mode}`,
      slowIf(isSlow),
      async ({ page, builders }) => {
        await page.emulateMedia({ colorScheme: "dark" });
        const app = await (await shipped(builders[mode], appWith(TOGGLE))).open(page, place);
        const main = app.getByRole("main");
        await expect(main).toHaveCSS("background-color", WHITE);
        await app.getByRole("button", { name: "Theme" }).click();
        await expect(main).toHaveCSS("background-color", BLACK);
        await expect(app.getByAltText("Dot")).toHaveJSProperty("naturalWidth", 7);
        expect(
          await main.evaluate(async () => (await document.fonts.load("1em Own")).map(({ status }) => status)),
        ).toEqual(["loaded"]);
      },
    );
  }
}

test("an app with no switch follows the system, and can have a service worker", async ({ page, product }) => {
  const main = (await (await shipped(product, appWith(""))).open(page, "a live app")).getByRole("main");
  await expect(main).toHaveCSS("background-color", WHITE);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(main).toHaveCSS("background-color", BLACK);
  await page.emulateMedia({ colorScheme: "light" });
  await page.evaluate(() => document.documentElement.classList.add("dark"));
  await expect(main).toHaveCSS("background-color", BLACK);
  await page.evaluate(() => navigator.serviceWorker.register("/sw.js"));
  expect(await page.evaluate(async () => (await navigator.serviceWorker.ready).active?.scriptURL)).toMatch(/\/sw\.js$/);
});

test("a page of public/ shows inside the app, in a Preview at its own host", async ({ page, product }) => {
  const files = { ...appWith('<iframe title="Press" src="/press/" />'), "public/press/index.html": "For the press" };
  const app = await (await shipped(product, files)).open(page, "Preview");
  await expect(app.getByTitle("Press").contentFrame().getByText("For the press")).toBeVisible();
});
