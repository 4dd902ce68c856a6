import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { STUDIO, tableOf } from "../support/studio.ts";
import { answer, button, openProject, openTab } from "./builder-page.ts";
import { expect, test } from "./team.ts";

test.use({ timezoneId: "Europe/Lisbon" });

async function open(page: Page, { product }, files: Record<string, string>) {
  const project = await product.owner.createProject({ files: STUDIO });
  await project.run("build");
  const table = (name: string) => tableOf(product.owner, project, name);
  for (const [name, file] of Object.entries(files)) expect(await table(name).put(file)).toMatchObject({ status: 200 });
  await openProject(page, product.link, project);
  await openTab(page, "Data");
  return table;
}

/** The next POST to this route is carried out, and its reply is lost. */
async function loseReply(page: Page, path: RegExp) {
  let isLost = false;
  await page.route(path, async (route) => {
    if (isLost || route.request().method() !== "POST") return route.fallback();
    isLost = true;
    await route.fetch();
    await route.abort();
  });
}

const field = (page: Page, name: string) => page.getByLabel(name, { exact: true });

test("rows are searched, filtered, sorted and exported, and a reload keeps the view", async ({ page, team }) => {
  const lines = Array.from(
    { length: 60 },
    (_, n) => `${n % 2 ? "João" : "Maria"} ${n},${n},${n < 6 ? "basic" : "plus"}`,
  );
  await open(page, team, { members: `name,balance,plan\n${lines.join("\n")}` });
  const [status, firstRow] = [page.getByRole("status").filter({ hasText: " of " }), page.getByRole("row").nth(1)];
  await field(page, "Search members").fill("JOAO");
  await expect(status).toHaveText("1 to 25 of 30 that match, newest first");
  await button(page, "Add a filter").click();
  await field(page, "Filter 1: field").selectOption("plan");
  await field(page, "Filter 1: value").selectOption("plus");
  await button(page, "balance").click();
  await expect(status).toHaveText("1 to 25 of 27 that match");
  await expect(firstRow).toContainText("João 7");
  await button(page, "Next rows").click();
  await expect(status).toHaveText("26 to 27 of 27 that match");

  await button(page, "Add a filter").click();
  await field(page, "Filter 2: field").selectOption("balance");
  await field(page, "Filter 2: test").selectOption("is less than");
  await field(page, "Filter 2: value").pressSequentially("11.05");
  await button(page, "balance").click();
  await expect(firstRow).toContainText("João 11");
  await page.reload();
  await expect(status).toHaveText("1 to 3 of 3 that match");
  const [download] = await Promise.all([page.waitForEvent("download"), field(page, "Export CSV").click()]);
  expect(download.suggestedFilename()).toBe("members.csv");
  expect((await readFile(await download.path(), "utf8")).match(/João \d+/g)).toEqual(["João 11", "João 9", "João 7"]);

  await field(page, "Search members").fill("nobody");
  await button(page, "Show all rows").click();
  await expect(status).toHaveText("1 to 25 of 60");
});

test("a row with fields of every type is added once, though its reply is lost, and is edited", async ({
  page,
  team,
}) => {
  const table = await open(page, team, {
    classes: "id,title,seats\nflow,Evening flow,8",
    members: "name,email,joinedAt\nBo,bo@example.com,2026-01-05",
  });
  await page.getByRole("row", { name: /Bo/ }).waitFor();
  await button(page, "Add row").click();
  await field(page, "name").fill("Ana");
  await field(page, "plan").selectOption("plus");
  await field(page, "joinedAt").fill("2026-07-01T18:30");
  for (const [index, tag] of ["late", "wrong", "vip"].entries()) {
    await button(page, "Add to tags").click();
    await field(page, `tags ${index + 1}`).fill(tag);
  }
  await button(page, "Remove tags 2").click();
  await button(page, "Move tags 2 up").click();
  await button(page, "Fill in address").click();
  await field(page, "city").fill("Porto");
  await button(page, "Add to visits").click();
  await field(page, "day").fill("Monday");
  await field(page, "minutes").fill("45");
  await field(page, "classId").fill("even");
  await expect(page.locator("datalist option")).toHaveAttribute("label", "Evening flow");
  await field(page, "classId").fill("flow");

  await field(page, "email").fill("bo@example.com");
  await answer(page, "Add");
  await expect(page.getByRole("alert")).toHaveText("There is already an entry with this email");
  await field(page, "email").clear();
  await loseReply(page, /tables\/members$/);
  await answer(page, "Add");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await answer(page, "Add");
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.getByRole("row").nth(1)).toHaveAccessibleName(
    /Ana plus 0 Yes Jul 1, 2026, 6:30\sPM vip, late Porto day: Monday, minutes: 45 Evening flow/,
  );
  const [, added, ...more] = await table("members").rows();
  expect([added.joinedAt, added.visits, more]).toEqual([
    Date.parse("2026-07-01T17:30Z"),
    [{ day: "Monday", minutes: 45 }],
    [],
  ]);

  await button(page, "Edit row 1").click();
  await button(page, "Clear address").click();
  await field(page, "minutes").fill("60");
  await answer(page, "Save");
  await expect(page.getByRole("dialog")).toBeHidden();
  expect((await table("members").rows())[1]).toEqual({
    ...added,
    address: undefined,
    visits: [{ day: "Monday", minutes: 60 }],
    updatedAt: expect.any(String),
  });

  await button(page, "Add a filter").click();
  await field(page, "Filter 1: field").selectOption("joinedAt");
  await field(page, "Filter 1: value").pressSequentially("07012026");
  await expect(page.getByText("1 to 1 of 1 that match")).toBeVisible();
});

test("a bank's CSV is shown, corrected and imported once, though its reply is lost", async ({ page, team }) => {
  const table = await open(page, team, {});
  await page.getByRole("link", { name: /^payments/ }).click();
  await page.getByText("No rows in payments").waitFor();
  const text =
    "Extrato de maio\r\n\r\nData;Descrição;Amount\r\n04/05/2026;Café;-1.250\r\n05/05/2026;Renda;-800\r\n\r\nTotal;;-2.050\r\n";
  const pick = () =>
    page
      .locator("input[accept*=csv]")
      .setInputFiles({ name: "maio.csv", mimeType: "text/csv", buffer: Buffer.from(text, "latin1") });
  await pick();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("alert")).toContainText('Line 4, column C (Amount): "-1.250" could be -1.25 or -1250');
  await expect(dialog).toContainText("Line 7 is left out as a total or a note");
  await expect(button(page, "Import")).toBeDisabled();
  await field(page, "Format of Amount").selectOption("Numbers like 1.234,56");
  await field(page, "Field for Descrição").selectOption("payee");
  await field(page, "Field for Data").selectOption("paidAt");
  await field(page, "Format of Data").selectOption("Dates like 31/12/2026");
  await expect(dialog.getByRole("row").nth(1)).toHaveAccessibleName(/^4 2026-05-04 Café -1250$/);

  await loseReply(page, /csv\/payments\?/);
  await answer(page, "Add 2 rows");
  await expect(dialog.getByRole("alert")).toContainText("cannot be reached");
  await answer(page, "Add 2 rows");
  await expect(dialog.getByRole("status")).toHaveText("Added 2 rows.");
  await answer(page, "Done");
  expect(await table("payments").rows()).toMatchObject([
    { payee: "Café", amount: -1250, paidAt: Date.parse("2026-05-04T00:00+01:00") },
    { payee: "Renda", amount: -800 },
  ]);
  await pick();
  await expect(dialog).toContainText("This file was imported on");
});

test("two tabs edit one row, and neither undoes the other's change unseen", async ({ page, team }) => {
  const table = await open(page, team, { members: "name,address.city,address.zip\nAna,Porto,4000" });
  const other = await page.context().newPage();
  await other.goto(page.url());
  async function editInBoth(first: [string, string], second: [string, string]) {
    for (const tab of [page, other]) await button(tab, "Edit row 1").click();
    await field(page, first[0]).fill(first[1]);
    await field(other, second[0]).fill(second[1]);
    await answer(page, "Save");
    await expect(page.getByRole("dialog")).toBeHidden();
    await answer(other, "Save");
  }
  await editInBoth(["name", "Ana Reis"], ["balance", "12"]);
  for (const tab of [page, other]) await expect(tab.getByRole("row").nth(1)).toHaveAccessibleName(/Ana Reis basic 12/);

  await editInBoth(["city", "Faro"], ["zip", "8000"]);
  await expect(other.getByRole("alert")).toContainText('address is now "city: Faro, zip: 4000"');
  expect(await table("members").rows()).toMatchObject([{ address: { city: "Faro", zip: "4000" } }]);
  await field(other, "city").fill("Faro");
  await answer(other, "Save");
  await expect(page.getByRole("row").nth(1)).toHaveAccessibleName(/Faro 8000/);
});

test("the tabs that do not fit are under More, and the open one is always in view", async ({ page, team }) => {
  await open(page, team, {});
  const bar = page.getByRole("navigation", { name: "Project" });
  const overflow = () => bar.evaluate((nav) => nav.scrollWidth - nav.clientWidth);
  await openTab(page, "Settings");
  for (const width of [1280, 1024, 830, 600, 375, 320]) {
    await page.setViewportSize({ width, height: 600 });
    await expect.poll(overflow).toBe(0);
    await expect(bar.getByRole("link", { name: "Preview" })).toBeVisible();
    await expect(bar.getByText("Settings").filter({ visible: true })).toBeInViewport({ ratio: 1 });
  }
  await page.setViewportSize({ width: 2200, height: 600 });
  await expect(bar.getByRole("link", { name: "Settings" })).toHaveAttribute("aria-current", "page");
  await expect(button(page, /^More tabs/)).toBeHidden();
});
