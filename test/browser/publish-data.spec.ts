import type { Page } from "@playwright/test";
import { bookings, CENTS, EUROS } from "../support/bookings.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { answer, button, openProject, openTab } from "./builder-page.ts";
import { expect, test } from "./team.ts";

const withFields = (fields: string) => capsuleFiles(`schema: { todos: table({ ${fields} }) }`);

test("an import that empties a table asks, and a backup of another schema rolls back", async ({ page, team }) => {
  const { owner, link } = team.product;
  const project = await owner.createProject({ files: withFields("text: string(), note: string()") });
  const data = `${project.path}/live/data`;
  const todos = async () => (await owner.json("GET", data)).tables.todos;
  await project.run("deploy");
  await owner.json("PUT", data, { format: 1, tables: { todos: [{ text: "Milk", note: "Oat" }] } });
  await project.write(withFields("text: string()"));
  await project.run("deploy --confirm drop:todos.note");
  await openProject(page, link, project);
  await openTab(page, "Data");
  await page.getByRole("radio", { name: "Live app" }).check();
  await expect(page.getByRole("link", { name: "Export as JSON" })).toHaveAttribute("href", /format=2$/);

  const buffer = Buffer.from('{"format":1,"tables":{"other":[]}}');
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Import from JSON").click()]);
  await chooser.setFiles({ name: "other.json", mimeType: "application/json", buffer });
  await answer(page, "Import");
  await expect(page.getByRole("dialog")).toContainText("This empties the table todos, which has 1 row.");
  expect(await todos()).toHaveLength(1);
  await answer(page, "Import anyway");
  await expect.poll(todos).toEqual([]);

  await openTab(page, "Publish");
  await expect(page.getByText("Backup 2: Before a schema change")).toBeVisible();
  await button(page, "Restore backup 2").click();
  await answer(page, "Restore");
  await expect(page.getByRole("dialog")).toContainText("Roll back to release 1, which has that schema");
  await answer(page, "Keep the live release instead");
  await expect(page.getByRole("dialog")).toContainText("stays stored, and hidden");
  await answer(page, "Restore");
  await expect(page.getByText("Backup 4: Before restoring backup 2")).toBeVisible();
  expect((await todos()).map(({ text, note }) => [text, note])).toEqual([["Milk", undefined]]);

  await button(page, "Restore backup 2").click();
  await answer(page, "Restore");
  await answer(page, "Roll back and restore");
  await expect(page.getByText("Backup 5: Before restoring backup 2")).toBeVisible();
  await expect(button(page, "Roll back to release 2")).toBeVisible();
  expect(await todos()).toMatchObject([{ text: "Milk", note: "Oat" }]);

  await button(page, "Delete backup 1").click();
  await answer(page, "Delete");
  await expect(button(page, "Delete backup 1")).toBeHidden();
});

test("replacing or removing a secret asks first", async ({ page, team }) => {
  const { owner, link } = team.product;
  const project = await owner.createProject();
  const names = async () => (await owner.json("GET", `${project.path}/secrets`)).names;
  await openProject(page, link, project);
  await Promise.all([page.waitForResponse(/\/secrets$/), openTab(page, "Publish")]);
  // As another tab would, after this one has loaded its list.
  await owner.json("PUT", `${project.path}/secrets/TOKEN`, { value: "first" });
  await page.getByLabel("Secret's name").fill("TOKEN");
  await page.getByLabel("Secret's value").fill("second");
  await button(page, "Save secret").click();
  await answer(page, "Cancel");
  await expect(page.getByLabel("Secret's value")).toHaveValue("second");
  await button(page, "Save secret").click();
  await answer(page, "Replace");
  await expect(page.getByLabel("Secret's value")).toHaveValue("");

  await button(page, "Remove TOKEN").click();
  await answer(page, "Cancel");
  expect(await names()).toEqual(["TOKEN"]);
  await button(page, "Remove TOKEN").click();
  await answer(page, "Remove");
  await expect.poll(names).toEqual([]);
});

test("a migration shows rows before and after, and a rollback offers its backup", async ({ page, team }) => {
  const { owner, link } = team.product;
  const project = await owner.createProject({ files: EUROS });
  const data = `${project.path}/live/data`;
  const rows = async () => (await owner.json("GET", data)).tables.bookings;
  await project.run("deploy");
  const booked = ["<b>Ada</b> Lovelace", "Bo", "Cy", "Di"].map((name) => ({ name, euros: 12.5 }));
  await owner.json("PUT", data, { format: 1, tables: { bookings: booked } });
  await project.write(CENTS);
  await openProject(page, link, project);
  await button(page, /^Deploy/)
    .first()
    .click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("inCents will change 4 rows of bookings, such as these");
  await expect(dialog.getByRole("row", { name: "cents none 1250" })).toHaveCount(3);
  await expect(dialog.getByRole("row", { name: "euros 12.5 none" })).toHaveCount(3);
  await answer(page, "Confirm and deploy");
  await expect(dialog).toContainText("inCents changed 4 rows");
  expect((await rows())[0].cents).toBe(1250);

  await page.keyboard.press("Escape");
  await openTab(page, "Publish");
  await button(page, "Roll back to release 1").click();
  await answer(page, "Roll back");
  await answer(page, "Restore backup 2 instead");
  await answer(page, "Roll back and restore");
  await expect(page.getByText("Backup 3: Before restoring backup 2")).toBeVisible();
  await expect(button(page, "Roll back to release 2")).toBeVisible();
  expect((await rows())[0].euros).toBe(12.5);
});

test("a migration runs once through a reload, a second tab and lost replies", async ({ page, team }) => {
  const { owner, link } = team.product;
  const project = await owner.createProject({ files: EUROS });
  const data = `${project.path}/live/data`;
  const euros = async () => (await owner.json("GET", data)).tables.bookings.map(({ euros }) => euros);
  await project.run("deploy");
  await owner.json("PUT", data, { format: 1, tables: { bookings: [{ name: "Ada", euros: 12 }] } });
  const inPlace = 'm: migration("bookings", (old) => ({ euros: old.euros * 100 }))';
  await project.write(bookings("name: string(), euros: number()", [inPlace]));
  async function askToDeploy(tab: Page) {
    await button(tab, /^Deploy/)
      .first()
      .click();
    await expect(tab.getByRole("dialog")).toContainText("m will change 1 row");
  }
  const loseReply = (url: string) => page.route(url, (route) => route.fetch().then(() => route.abort()), { times: 1 });

  await openProject(page, link, project);
  await askToDeploy(page);
  await page.reload();
  await askToDeploy(page);
  const other = await page.context().newPage();
  await other.goto(page.url());
  await askToDeploy(other);
  expect(await euros()).toEqual([12]);

  await loseReply("**/commands/deploy");
  await answer(page, "Confirm and deploy");
  await expect(page.getByRole("dialog")).toContainText("The deploy's outcome is unknown");
  await answer(page, "Try again");
  await answer(other, "Confirm and deploy");
  for (const tab of [page, other]) {
    await expect(tab.getByRole("dialog")).toContainText("Your app is live");
    await tab.keyboard.press("Escape");
    await openTab(tab, "Publish");
    await button(tab, "Roll back to release 1").click();
    await answer(tab, "Roll back");
    await expect(tab.getByRole("dialog")).toContainText("Backup 2 has the rows from before it");
  }
  expect(await euros()).toEqual([1200]);

  await answer(page, "Restore backup 2 instead");
  await loseReply("**/restore");
  await answer(page, "Roll back and restore");
  await expect(page.getByRole("dialog").getByRole("alert")).toBeVisible();
  await answer(page, "Roll back and restore");
  await answer(other, "Confirm and roll back");
  for (const tab of [page, other]) {
    await expect(tab.getByRole("dialog")).toHaveCount(0);
    await expect(button(tab, "Roll back to release 2")).toBeVisible();
    await expect(tab.getByText("Backup 4: Before restoring backup 2")).toBeVisible();
  }
  expect(await euros()).toEqual([12]);
});
