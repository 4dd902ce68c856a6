import { todoFiles } from "../support/capsules.ts";
import { edit } from "../support/scripted-model.ts";
import { say } from "./builder-agent.ts";
import { answer, button, openProject, openTab, previewAs, previewOf } from "./builder-page.ts";
import { expect, test } from "./team.ts";

/** Each user sees only their own todos. */
async function openTodos(page, { product }) {
  const project = await product.owner.createProject({ files: todoFiles() });
  await openProject(page, product.link, project);
  return project;
}

const saveVersion = ({ product }, project, name) => product.owner.json("POST", `${project.path}/versions`, { name });

const triedOf = (page) => page.frameLocator('iframe[title="This version"]').frameLocator("iframe");

async function addTodo(page, text) {
  await previewOf(page).getByLabel("New todo").fill(text);
  await previewOf(page).getByRole("button", { name: "Add" }).click();
  await expect(previewOf(page).getByRole("listitem").last()).toHaveText(text);
}

test("an undone turn says so in every tab, brings back the rows from before it, and can be brought back", async ({
  page,
  team,
}) => {
  const project = await openTodos(page, team);
  await addTodo(page, "Before");
  team.model.play({ calls: [edit("client/index.tsx", "Todos of", "Tasks of")] }, { text: "Done" });
  await say(page, "Reword the title");
  await expect(page.getByText("Verified", { exact: true })).toBeVisible();
  await addTodo(page, "After");
  await project.run("sed -i 's/>About</>More</; s/Tasks of/Jobs of/' client/index.tsx; echo mine > mine.txt");
  const other = await page.context().newPage();
  await other.goto(page.url());

  await button(page, "Undo").click();
  await expect(page.getByRole("dialog")).toContainText(/in client\/index.tsx overlap.*stay in mine.txt/);
  await page.getByLabel("Bring back Preview's data").check();
  await answer(page, "Undo the changes");
  await expect(previewOf(page).locator("main")).toContainText("Todos of Guest");
  await expect(previewOf(page).getByRole("listitem")).toHaveText(["Before"]);
  for (const tab of [page, other]) {
    await expect(tab.getByRole("log")).toContainText("Undone");
    await expect(tab.getByRole("region", { name: "Checks" })).toBeHidden();
  }

  await page.reload();
  await button(page, "Bring back").click();
  await answer(page, "Restore");
  await expect(other.getByText("Verified", { exact: true })).toBeVisible();
});

test("Undo cannot be confirmed until its dialog says what it takes back", async ({ page, team }) => {
  const project = await team.product.owner.createProject({ files: { "notes.txt": "one\n" } });
  await openProject(page, team.product.link, project);
  team.model.play({ calls: [edit("notes.txt", "one", "two")] }, { text: "Done" });
  await say(page, "Count on");
  await expect(button(page, "Undo")).toBeVisible();
  await project.write({ "notes.txt": "two, by hand\n" });
  const compared = Promise.withResolvers();
  await page.route("**/versions/*/undo", (route) => compared.promise.then(() => route.continue()));

  await button(page, "Undo").click();
  await expect(button(page, "Undo the changes")).toBeDisabled();
  compared.resolve();
  await expect(page.getByRole("dialog")).toContainText("in notes.txt overlap");
  await answer(page, "Undo the changes");
  await expect.poll(() => project.read("notes.txt")).toBe("one\n");
});

test("a bookmark keeps the rows of now, and Try it opens as Preview's user", async ({ page, team }) => {
  await saveVersion(team, await openTodos(page, team), null);
  const tried = triedOf(page);
  for (const user of ["Guest", "Alice", "Guest"]) {
    await openTab(page, "Preview");
    await previewAs(page, user);
    await expect(previewOf(page).getByRole("heading")).toHaveText(`Todos of ${user}`);
    const name = `${user} ${await previewOf(page).getByRole("listitem").count()}`;
    await addTodo(page, name);
    await openTab(page, "History");
    await page.getByRole("radio", { name: "Try it" }).check();
    await expect(tried.getByRole("listitem").last()).toHaveText(name);
  }

  await button(page, "Bookmark").click();
  await answer(page, "Save", "With todos");
  await expect(page.getByRole("heading", { name: "With todos" })).toBeVisible();
  await page.getByRole("radio", { name: "Try it" }).check();
  await page.getByLabel("With its own data").check();
  await expect(tried.getByRole("listitem")).toHaveCount(2);
});

test("a version that is being tried stays open when a newer one is made", { tag: "@slow" }, async ({ page, team }) => {
  const project = await openTodos(page, team);
  await saveVersion(team, project, "First");
  await openTab(page, "History");
  await page.getByRole("radio", { name: "Try it" }).check();
  await triedOf(page).getByLabel("New todo").fill("Half typed");

  await saveVersion(team, project, "Second");
  await expect(page.getByRole("link", { name: /^Second/ })).toBeVisible();
  await expect(triedOf(page).getByLabel("New todo")).toHaveValue("Half typed");
  await page.getByRole("radio", { name: "Changes" }).check();
  await expect(page.getByRole("heading", { name: "Second" })).toBeVisible();
});
