import type { Browser, FrameLocator } from "@playwright/test";
import { startProduct } from "../support/product.ts";
import { MODEL_KEY, startScriptedModel, todoScript } from "../support/scripted-model.ts";
import { button, previewOf, projectIdOf } from "./builder-page.ts";
import { expect, test } from "./fixtures.ts";

const PROMPT = "Build me a todo app where everyone has their own list";

async function addTodo(app: FrameLocator, title: string) {
  await app.getByLabel("New todo").fill(title);
  await app.getByRole("button", { name: "Add" }).click();
  await expect(app.getByRole("checkbox", { name: title })).toBeVisible();
}

const titlesIn = (app: FrameLocator) => app.getByRole("listitem").locator("label");

async function visit(browser: Browser, url: string) {
  const page = await (await browser.newContext()).newPage();
  await page.goto(url);
  return page;
}

test("a prompt becomes a live app, and all of it outlasts a kill", async ({ page, browser }) => {
  const model = await startScriptedModel(todoScript);
  const product = await startProduct(model.settings);
  try {
    const chat = page.getByRole("log");
    const row = (text: string) => chat.locator("details").filter({ has: page.getByText(text, { exact: true }) });

    await test.step("the key is asked for when it is needed", async () => {
      await page.goto(product.link);
      await page.getByLabel("Describe your app").fill(PROMPT);
      await button(page, "Send").click();
      await page.getByRole("dialog", { name: "Add your OpenCode Zen key" }).getByLabel("API key").fill(MODEL_KEY);
      await button(page, "Save key").click();
      await expect(page.getByRole("heading", { level: 1 })).toHaveText("Todo app");
      await expect(chat).toContainText(PROMPT);
    });

    await test.step("lint reports the first draft's type error, and the next step fixes it", async () => {
      await expect(chat.getByText("Verified", { exact: true })).toBeVisible();
      const firstLint = row("lint").first();
      await expect(firstLint).toContainText("Failed");
      await firstLint.locator("summary").click();
      await expect(firstLint).toContainText(/client\/index\.tsx:\d+:\d+: Property 'text' does not exist/);
      await row("Edit").locator("summary").click();
      await expect(row("Edit")).toContainText(/-.*todo\.text.*\+.*todo\.title/s);
      await expect(row("lint && tests && build")).toContainText("Done");
      expect(model.faults).toEqual([]);
    });

    await test.step("the app works in Preview, with Tailwind's styles", async () => {
      await expect(previewOf(page).getByRole("heading", { name: "Todos" })).toHaveCSS("font-size", "30px");
      await addTodo(previewOf(page), "In Preview");
    });

    const [first] = await Promise.all([
      page.context().waitForEvent("page"),
      page.getByRole("link", { name: "Live app", exact: true }).click(),
    ]);
    await expect(first.getByRole("heading", { name: "Todos" })).toHaveCSS("font-weight", "700");
    const secondTab = await page.context().newPage();
    await secondTab.goto(first.url());
    const stranger = await visit(browser, first.url());

    await test.step("each visitor sees only their own todos, and a second tab follows without a reload", async () => {
      await expect(secondTab.getByText("Nothing to do yet.")).toBeVisible();
      await addTodo(first, "The first visitor's");
      await addTodo(stranger, "The stranger's");
      await addTodo(first, "Another");
      await expect(titlesIn(secondTab)).toHaveCount(2);
      await expect(titlesIn(first).filter({ hasText: "stranger" })).toHaveCount(0);
      await expect(titlesIn(stranger)).toHaveText(["The stranger's"]);
    });

    await test.step("after SIGKILL, the files, the chat and both sets of rows are there", async () => {
      const project = product.owner.project(projectIdOf(page));
      const source = await project.read("client/index.tsx");
      const firstTitles = await titlesIn(first).allTextContents();
      expect(source).toContain("{todo.title}");

      await product.crashAndRestart();
      await Promise.all([page, first, stranger].map((open) => open.reload()));

      expect(await project.read("client/index.tsx")).toBe(source);
      await expect(chat).toContainText(PROMPT);
      await expect(chat).toContainText("Your todo app is live at");
      await expect(chat.getByText("Verified", { exact: true })).toBeVisible();
      await expect(titlesIn(previewOf(page))).toHaveText(["In Preview"]);
      await expect(titlesIn(first)).toHaveText(firstTitles);
      await expect(titlesIn(stranger)).toHaveText(["The stranger's"]);

      // This tab was never reloaded.
      await addTodo(first, "After the restart");
      await expect(secondTab.getByText("After the restart")).toBeVisible();
    });
    await stranger.context().close();
  } finally {
    await product.stop();
    await model.stop();
  }
});
