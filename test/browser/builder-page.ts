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
