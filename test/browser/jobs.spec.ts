import type { Page } from "@playwright/test";
import { reminderFiles } from "../support/reminders.ts";
import { answer, button, openProject, openTab } from "./builder-page.ts";
import { expect, test } from "./team.ts";

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true }).last();

test("Jobs follows Preview's jobs, and runs, retries, cancels and pauses them", async ({ page, team }) => {
  const { product } = team;
  const project = await product.owner.createProject({ files: reminderFiles() });
  await project.run("build");
  await openProject(page, product.link, project);
  await openTab(page, "Jobs");
  await expect(region(page, "Crons")).toContainText("evening 0 18 * * * Europe/LisbonHas not run yet");

  const app = await page.context().newPage();
  await app.goto(product.origin + (await project.detail()).previewUrl);
  for (const name of ["Book", "crash"]) await app.frameLocator("iframe").getByRole("button", { name }).click();
  await page.bringToFront();
  await expect(region(page, "Failed")).toContainText("No such teacher");
  await button(page, "Run now: evening").click();
  await expect(region(page, "Crons")).toContainText("Last ran");

  await button(page, "Pause").click();
  await expect(button(page, "Retry crash")).toBeDisabled();
  await page.reload();
  await button(page, "Resume").click();
  await button(page, "Retry crash").click();
  await expect.poll(async () => (await project.run("logs")).match(/job crash failed/g)?.length).toBe(2);
  await button(page, "Cancel crash").click();
  await answer(page, "Cancel the job");
  await expect(region(page, "Failed")).toBeHidden();
  await button(page, "Run now: remind").click();
  await expect(region(page, "Queue")).toContainText(/tr(?:y|ies) failed.*fetch to mail.example is blocked/);
});

test("Publish tells that the live app's jobs are paused", { tag: "@slow" }, async ({ page, team }) => {
  const { owner, link } = team.product;
  const project = await owner.createProject({ files: reminderFiles() });
  await project.run("deploy");
  await openProject(page, link, project);
  await openTab(page, "Publish");
  await owner.json("POST", `${project.path}/apps/live/jobs/pause`);
  await page.getByRole("link", { name: "Go to Jobs" }).click();
  await expect(region(page, "Crons")).toContainText("Next");
  await button(page, "Resume").click();
  await expect(button(page, "Pause")).toBeVisible();
});
