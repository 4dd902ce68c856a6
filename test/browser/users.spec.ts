import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { todoFiles } from "../support/capsules.ts";
import { SIGN_IN_APP } from "../support/sign-in-app.ts";
import { answer, button, openProject, openTab, previewAs } from "./builder-page.ts";
import { shipped } from "./places.ts";
import { expect, test } from "./team.ts";

const PASSWORD = "tangerine kettle 42";

const rowOf = (page: Page, text: string) => page.getByRole("listitem").filter({ hasText: text });

test.use({ actionTimeout: 20_000 });

async function manage(page: Page, email: string, action: string) {
  await button(page, `Manage ${email}`).click();
  await button(page, action).click();
}

async function expectAccessible(page: Page, name: string) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().options({ iframes: false }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}, ${id}: ${html}`))).toEqual([]);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/users-${name}.png` });
}

test("an owner invites someone, takes their role, blocks and deletes them, and signs in from a phone", async ({
  page,
  browser,
  team: { product },
}) => {
  const { project, siteUrl } = await shipped(product, SIGN_IN_APP);
  await page.emulateMedia({ reducedMotion: "reduce" });
  await openProject(page, product.link, project);
  await openTab(page, "Publish");
  await page.getByRole("link", { name: "Sign in from any device" }).click();
  await expect(page.getByText("No users yet")).toBeVisible();

  await button(page, "Invite").click();
  await page.getByRole("checkbox", { name: "staff" }).check();
  await page.getByLabel("Email address").fill("ann@example.test");
  await expectAccessible(page, "invite");
  await answer(page, "Invite");
  const link = await page.getByText("#sign-in-code=").innerText();
  await expectAccessible(page, "invited");
  await answer(page, "Done");
  await expect(rowOf(page, "ann@")).toContainText("Has not come yet");

  const phone = await (await browser.newContext()).newPage();
  await phone.goto(link);
  await phone.getByLabel("Name").fill("Ann <b>Lee</b>");
  await phone.getByLabel("New password").fill(PASSWORD);
  await button(phone, "Set password").click();
  await expect(phone.getByText("Staff see 0 notes")).toBeVisible();
  await button(phone, "Add").click();
  await expect(rowOf(page, "Ann <b>Lee</b>")).toContainText("Last came");

  await button(page, "Set up your sign-in").click();
  await page.getByLabel("Your email address").fill("boss@example.test");
  await page.getByLabel("Password", { exact: true }).fill("password");
  await answer(page, "Save");
  await expect(page.getByLabel("Password", { exact: true })).toHaveAttribute("aria-invalid", "true");
  await expectAccessible(page, "owner");
  await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await answer(page, "Save");
  await expect(page.getByText("You sign in to the app as boss@example.test, with your password.")).toBeVisible();
  await expectAccessible(page, "list");

  await page.goto(`${product.origin}/projects/${project.id}/data/live/notes`);
  await expect(page.getByRole("cell", { name: "Ann <b>Lee</b> · ann@example.test" })).toBeVisible();
  await page.goBack();
  await manage(page, "ann@example.test", "Change roles");
  await page.getByRole("checkbox", { name: "staff" }).uncheck();
  await answer(page, "Save");
  await expect(phone.getByText("Staff see")).toBeHidden();
  await manage(page, "ann@example.test", "Block");
  await answer(page, "Block");
  await expect(button(phone, "Sign in")).toBeVisible();

  await page.setViewportSize({ width: 375, height: 740 });
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(rowOf(page, "ann@")).toContainText("Blocked");
  await expectAccessible(page, "phone");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await page.getByLabel("Search users").fill("LEE");
  await expect(rowOf(page, "boss@")).toBeHidden();
  await manage(page, "ann@example.test", "Delete");
  await expect(page.getByRole("dialog")).toContainText("clears up their rows");
  await answer(page, "Delete");
  await button(page, "Show all users").click();
  await expect(page.getByRole("list", { name: "Users" }).getByRole("listitem")).toHaveCount(1);

  await phone.goto(siteUrl);
  await phone.getByLabel("Email").fill("boss@example.test");
  await phone.getByLabel("Password").fill(PASSWORD);
  await button(phone, "Sign in").click();
  await expect(phone.getByText("Staff see 1 notes")).toBeVisible();
  await button(page, "Remove your sign-in").click();
  await answer(page, "Remove");
  await expect(phone.getByText("Staff see")).toBeHidden();
  await phone.context().close();
});

test("Users says why it is empty, pages, and keeps an invitation whose reply was lost", { tag: "@slow" }, async ({
  page,
  team: { product },
}) => {
  const { owner } = product;
  const project = await owner.createProject({ files: todoFiles() });
  await project.run("build");
  await openProject(page, product.link, project);
  await openTab(page, "Users");
  await expect(page.getByText("This app keeps no list of users")).toBeVisible();
  await page.getByRole("radio", { name: "Live app" }).check();
  await expect(page.getByText("Not online yet")).toBeVisible();
  await owner.json("PUT", `${project.path}/target`, { target: "lakebed" });
  await expect(page.getByText("Lakebed signs people in itself")).toBeVisible();
  await owner.json("PUT", `${project.path}/target`, { target: "builtin" });
  await page.getByRole("radio", { name: "Preview" }).check();
  const server = SIGN_IN_APP["server/index.ts"];
  await project.write({ ...SIGN_IN_APP, "server/index.ts": server.replace("email: true", "email: false") });
  await project.run("build");
  await expect(page.getByText("This app has no sign-up")).toBeVisible();
  await openTab(page, "Preview");
  await previewAs(page, "Owner");
  await openTab(page, "Users");
  await expect(rowOf(page, "Test user")).toContainText("Owner");
  await expect(page.getByText("Nobody can sign up to this app")).toBeVisible();
  await project.write(SIGN_IN_APP);
  await project.run("build");

  await button(page, "Invite").click();
  await page.route("**/users", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByLabel("Email address").fill("first@example.test");
  await answer(page, "Invite");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await answer(page, "Invite");
  const inPreview = await page.context().newPage();
  await inPreview.goto(await page.getByText("#sign-in-code=").innerText());
  await expect(inPreview.frameLocator("iframe").getByLabel("Code")).toHaveValue(/^\w{4}-/);
  await inPreview.close();
  await answer(page, "Done");

  const users = `${project.path}/apps/preview/users`;
  for (let n = 0; n < 50; n++) await owner.json("POST", users, { email: `user${n}@example.test` });
  await expect(page.getByText("52 users, newest first, page 1")).toBeVisible();
  await expectAccessible(page, "many");
  await button(page, "Older users").click();
  await manage(page, "first@example.test", "Delete");
  await answer(page, "Delete");
  await expect(page.getByText("51 users, newest first, page 2")).toBeVisible();
  await button(page, "Newer users").click();
  await expect(rowOf(page, "user49@")).toBeVisible();
});
