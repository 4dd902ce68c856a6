import type { Page } from "@playwright/test";
import { editorOf } from "./builder-page.ts";
import { expect } from "./fixtures.ts";

export async function openFile(page: Page, product, path: string, files = {}) {
  const project = await product.owner.createProject();
  await project.write(files);
  await page.goto(product.link.replace("/#", `/projects/${project.id}/code/${encodeURI(path)}#`));
  await editorOf(page).waitFor();
  return project;
}

export const stored = (project, path: string) => expect.poll(() => project.read(path).catch(() => undefined));

/** Another tab of the same browser, at the same address. */
export async function anotherTab(page: Page, url = page.url()) {
  const other = await page.context().newPage();
  await other.goto(url);
  await editorOf(other).waitFor();
  return other;
}

/** Eight numbered lines, with some of them replaced. */
export const lines = (changed: Record<number, string> = {}) =>
  [1, 2, 3, 4, 5, 6, 7, 8].map((number) => `${changed[number] ?? number}\n`).join("");

/** Types at the start of a line. */
export async function typeAt(page: Page, line: number, text: string) {
  await editorOf(page).press("Control+Home");
  for (let step = 1; step < line; step++) await page.keyboard.press("ArrowDown");
  await page.keyboard.insertText(text);
}

export const statusOf = (page: Page) => page.locator(".pane-bar").getByRole("status");

export const clashOf = (page: Page) => page.getByRole("alert").filter({ hasText: "elsewhere" });

export const treeLink = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Files" }).getByRole("link", { name, exact: true });
