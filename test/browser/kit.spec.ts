import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { capsuleFiles } from "../support/capsules.ts";
import { kitApp } from "../support/kit-app.ts";
import { appOf } from "./builder-page.ts";
import { expect, slowIf, test } from "./fixtures.ts";

async function deployed(product, files: Record<string, string>, starter?: string): Promise<string> {
  const project = await product.owner.createProject({ starter });
  await project.write(files);
  return JSON.parse(await project.run("deploy --json --force")).siteUrl;
}

async function faultsOf(page: Page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`));
}

for (const mode of ["origin", "frame"]) {
  test(`the kit works by keyboard, at its own ${mode}`, slowIf(mode === "frame"), async ({ page, builders }) => {
    await page.goto(await deployed(builders[mode], kitApp()));
    const app = mode === "frame" ? appOf(page) : page;
    const named = (role, name: string) => app.getByRole(role, { name, exact: true });
    const [actions, email] = [named("button", "Actions"), app.getByLabel("Email")];
    async function expectMoves(...moves: [key: string, role: string, name: string][]) {
      for (const [key, role, name] of moves) {
        await page.keyboard.press(key);
        await expect(named(role, name), key).toBeFocused();
      }
    }

    await named("button", "To email").click();
    await expect(email).toBeFocused();
    await expect(email).toHaveAccessibleDescription("Never shown. That is taken.");
    await expect(email).toHaveAttribute("aria-invalid", "true");
    await expect(app.getByLabel("About")).toHaveId("about");
    await expect(app.getByLabel("Size")).toHaveValue("M");
    await expect(named("button", "To email")).toHaveCSS("height", "80px");
    await expect(named("button", "To email")).toHaveCSS("padding-left", "0px");

    await named("button", "Erase").press("Enter");
    await expectMoves(
      ["Tab", "tab", "Form"],
      ["ArrowLeft", "tab", "Empty"],
      ["ArrowRight", "tab", "Form"],
      ["End", "tab", "Empty"],
      ["Home", "tab", "Form"],
      ["ArrowRight", "tab", "Rows"],
      ["Tab", "tabpanel", "Rows"],
    );
    await expect(app.getByText("Chose nothing")).toBeVisible();

    await named("button", "Skip to content").press("Enter");
    await expectMoves(
      ["Tab", "button", "Actions"],
      ["ArrowUp", "menuitem", "Share"],
      ["ArrowDown", "menuitem", "Copy"],
      ["ArrowDown", "menuitem", "Rename"],
      ["End", "menuitem", "Share"],
      ["c", "menuitem", "Copy"],
      ["Escape", "button", "Actions"],
      ["Space", "menuitem", "Copy"],
      ["Tab", "button", "To email"],
      ["Shift+Tab", "button", "Actions"],
      ["Enter", "menuitem", "Copy"],
      ["r", "menuitem", "Rename"],
      ["Enter", "textbox", "New name"],
      ["Tab", "button", "More"],
      ["Enter", "menuitem", "Suggest"],
      ["Escape", "button", "More"],
      ["Escape", "button", "Actions"],
      ["Enter", "menuitem", "Copy"],
      ["r", "menuitem", "Rename"],
      ["Space", "textbox", "New name"],
      ["Enter", "button", "Actions"],
    );
    await expect(app.getByText("Renamed")).toBeVisible();

    await actions.click();
    await app.getByText("Every part").click();
    await expect(app.getByRole("menu")).toBeHidden();
    await actions.click();
    await named("menuitem", "Rename").click();
    await expect(named("dialog", "Rename it")).toBeVisible();
    await page.mouse.click(5, 5);
    await expect(app.getByRole("dialog")).toBeHidden();
    await expect(actions).toBeFocused();
  });
}

test("the kit passes axe, light and dark", async ({ page, product }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.goto(await deployed(product, kitApp()));
  const actions = page.getByRole("button", { name: "Actions" });
  await actions.click();
  await page.getByRole("menuitem", { name: "Share" }).click();
  await actions.click();
  expect(await faultsOf(page)).toEqual([]);
  await page.evaluate(() => document.documentElement.classList.add("dark"));
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(21, 20, 19)");
  expect(await faultsOf(page)).toEqual([]);
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await expect(page.getByRole("dialog")).toHaveCSS("transition-duration", "0s");
  expect(await faultsOf(page)).toEqual([]);
});

test("an app that replaces a blank project's entries keeps Tailwind's defaults", async ({ page, product }) => {
  const client = `export const App = () => <p class="rounded-xl border">Plain</p>;`;
  const files = capsuleFiles("", { "client/index.tsx": client });
  const bare = await product.owner.createProject({ files });
  async function lookAt(url: string) {
    await page.goto(url);
    await page.getByText("Plain").waitFor();
    return page.locator("body, p").evaluateAll((elements) =>
      elements.map((element) => {
        const { font, color, background, border, borderRadius } = getComputedStyle(element);
        return { font, color, background, border, borderRadius };
      }),
    );
  }
  const plain = await lookAt(JSON.parse(await bare.run("deploy --json --force")).siteUrl);
  expect(await lookAt(await deployed(product, files))).toEqual(plain);
});

for (const starter of ["minimal", "booking", "todos", "chat", "tracker", "signup-sheet", "webhook-inbox"]) {
  test(`${starter} loads its fonts, fits a phone and passes axe`, { tag: "@slow" }, async ({ page, product }) => {
    await page.setViewportSize({ width: 375, height: 800 });
    await page.goto(await deployed(product, {}, starter));
    await expect(page.getByText("Loading…")).toHaveCount(0);
    const statuses = () => page.evaluate(() => [...new Set([...document.fonts].map(({ status }) => status))]);
    await expect.poll(statuses).toEqual(["loaded"]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      expect(await faultsOf(page), colorScheme).toEqual([]);
    }
  });
}
