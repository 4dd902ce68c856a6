import type { Page } from "@playwright/test";

/** The app inside Preview: the builder frames the trusted page, which frames the app. */
export const previewOf = (page: Page) => page.frameLocator('iframe[title="Preview"]').frameLocator("iframe");

/** The app inside a live app's trusted page. */
export const appOf = (page: Page) => page.frameLocator("iframe");

export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });

/** Signs in through the printed link, and opens a project. */
export async function openProject(page: Page, link: string, project: { id: string }) {
  await page.goto(link.replace("/#", `/projects/${project.id}#`));
}

export async function previewAs(page: Page, name: string) {
  await button(page, /^Preview as/).click();
  await button(page, new RegExp(`^${name} .*igned in$`)).click();
  await button(page, `Preview as: ${name}`).waitFor();
}

export const projectIdOf = (page: Page): string => new URL(page.url()).pathname.split("/")[2] ?? "";

/** The tabs that do not fit are behind More. */
export async function openTab(page: Page, name: string) {
  const tabs = page.getByRole("navigation", { name: "Project" });
  const link = tabs.getByRole("link", { name, exact: true });
  await tabs.waitFor();
  if (!(await link.isVisible())) await button(page, /^More tabs/).click();
  await link.click();
}

/** Answers the open dialog, after typing in its one field. */
export async function answer(page: Page, action: string, typed?: string) {
  const dialog = page.getByRole("dialog");
  if (typed !== undefined) await dialog.getByRole("textbox").fill(typed);
  await dialog.getByRole("button", { name: action, exact: true }).click();
}

export const editorOf = (page: Page) => page.getByRole("textbox", { name: /^Code of/ });

/** Types at the very start of the open file. */
export async function typeAtTop(page: Page, text: string) {
  await editorOf(page).press("Control+Home");
  await page.keyboard.insertText(text);
}

/** Holds back the editor's saves until the returned function is called. */
export async function cutSaves(page: Page) {
  await page.route("**/files/**", (route) => (route.request().method() === "PUT" ? route.abort() : route.continue()));
  return () => page.unroute("**/files/**");
}
