import { answer, button, cutSaves, editorOf, openTab } from "./builder-page.ts";
import { anotherTab, clashOf, lines, openFile, statusOf, stored, treeLink, typeAt } from "./code-page.ts";
import { expect, test } from "./fixtures.ts";

/** Opens a.txt, types "mine " on some lines, and has `meanwhile` happen before that can be saved. */
async function typeAgainst(page, product, numbers: number[], meanwhile, others = {}) {
  const project = await openFile(page, product, "a.txt", { "a.txt": lines(), ...others });
  const mend = await cutSaves(page);
  for (const number of numbers) await typeAt(page, number, "mine ");
  await expect(statusOf(page)).toHaveText("Not saved");
  await meanwhile(project);
  await mend();
  return project;
}

const writing = (changed) => (project) => project.write({ "a.txt": lines(changed) });

test("edits to different lines merge, even to neighbouring ones", async ({ page, product }) => {
  const project = await typeAgainst(page, product, [2], writing({ 1: "theirs" }));
  await page.keyboard.insertText("more ");
  await stored(project, "a.txt").toBe(lines({ 1: "theirs", 2: "mine more 2" }));
  await expect(statusOf(page)).toHaveText("Saved");
});

test("Save mine keeps their other edits, also those made during the clash", async ({ page, product }) => {
  const project = await typeAgainst(page, product, [8], writing({ 1: "first", 8: "theirs" }));
  await expect(clashOf(page)).toBeVisible();
  await project.write({ "a.txt": lines({ 1: "second", 8: "theirs" }) });
  await expect(editorOf(page)).toContainText("second");
  await expect(button(page, "Theirs")).toHaveCount(1);
  await button(page, "Save mine").click();
  await stored(project, "a.txt").toBe(lines({ 1: "second", 8: "mine 8" }));
});

test("the line that Save mine replaces is in History, though another tab saved it just now", async ({
  page,
  product,
}) => {
  const project = await typeAgainst(page, product, [8], async (project) => {
    await typeAt(await anotherTab(page), 8, "other ");
    await stored(project, "a.txt").toBe(lines({ 8: "other 8" }));
  });
  await button(page, "Save mine").click();
  await stored(project, "a.txt").toBe(lines({ 8: "mine 8" }));
  const { versions } = await product.owner.json("GET", `${project.path}/versions`);
  const diffs = versions.map(({ id }) => product.owner.json("GET", `${project.path}/versions/${id}/diff`));
  expect(JSON.stringify(await Promise.all(diffs))).toContain("+other 8");
});

test("Use theirs keeps my other edits, and can be undone after a reload", async ({ page, product }) => {
  const project = await typeAgainst(page, product, [1, 8], writing({ 8: "theirs" }));
  await expect(clashOf(page)).toBeVisible();
  await typeAt(page, 2, "during ");
  await button(page, "Use theirs").click();
  await stored(project, "a.txt").toBe(lines({ 1: "mine 1", 2: "during 2", 8: "theirs" }));
  await page.reload();
  await typeAt(page, 4, "later ");
  await button(page, "Undo").click();
  await expect(clashOf(page)).toBeVisible();
  await button(page, "Save mine").click();
  await stored(project, "a.txt").toBe(lines({ 1: "mine 1", 2: "during 2", 4: "later 4", 8: "mine 8" }));
  await expect(button(page, "Undo")).toBeHidden();
});

test("typing follows a file that is renamed elsewhere, and not to an older copy", async ({ page, product }) => {
  const rename = (project) => project.run("mkdir docs && mv a.txt docs/b.txt");
  const project = await typeAgainst(page, product, [3], rename, { "copy.txt": lines() });
  await expect(page).toHaveURL(/code\/docs\/b.txt$/);
  await expect(editorOf(page)).toBeFocused();
  await page.keyboard.insertText("more ");
  await stored(project, "docs/b.txt").toBe(lines({ 3: "mine more 3" }));
  await expect(treeLink(page, "a.txt")).toBeHidden();
  expect(await project.read("copy.txt")).toBe(lines());
});

test("a clash lets files be made and renamed, and follows a rename made while the tab was away", async ({
  page,
  product,
}) => {
  const project = await typeAgainst(page, product, [1], writing({ 1: "theirs" }));
  await expect(clashOf(page)).toBeVisible();
  await button(page, "Actions for a.txt").click();
  await button(page, "Rename or move").click();
  await answer(page, "Rename", "b.txt");
  await expect(page).toHaveURL(/code\/b.txt$/);
  await expect(clashOf(page)).toContainText("changed elsewhere");
  await button(page, "New file").click();
  await answer(page, "Create", "new.txt");
  await expect(page).toHaveURL(/code\/new.txt$/);

  await page.goto("about:blank");
  await project.run("mv b.txt c.txt");
  await page.goBack();
  await expect(treeLink(page, "c.txt")).toHaveAttribute("title", "Has edits that are not saved");
  await treeLink(page, "c.txt").click();
  await button(page, "Save mine").click();
  await stored(project, "c.txt").toBe(lines({ 1: "mine 1" }));
});

test("edits to a file that is gone stay in the tree, hold nothing up, and can be moved", async ({ page, product }) => {
  const project = await typeAgainst(page, product, [1], async (project) => {
    await project.write({ "b.txt": lines({ 8: "theirs" }) });
    await project.run("rm a.txt");
  });
  await expect(clashOf(page)).toContainText("moved or deleted");
  await openTab(page, "Terminal");
  await page.getByRole("textbox", { name: "Command" }).fill("echo $((6 * 7))");
  await page.keyboard.press("Enter");
  await expect(page.getByText("42", { exact: true })).toBeVisible();

  await openTab(page, "Code");
  await treeLink(page, "README.md").click();
  await treeLink(page, "a.txt").click();
  await button(page, "Let it go").click();
  await expect(treeLink(page, "a.txt")).toBeHidden();
  await button(page, "Undo").click();
  await button(page, "Move my edits").click();
  await answer(page, "Move", "b.txt");
  await stored(project, "b.txt").toBe(lines({ 1: "mine 1", 8: "theirs" }));
  await expect(page).toHaveURL(/code\/b.txt$/);
  await expect(treeLink(page, "a.txt")).toBeHidden();
});

test("Save mine makes a deleted file again", async ({ page, product }) => {
  const project = await typeAgainst(page, product, [1], (project) => project.run("rm a.txt"));
  await button(page, "Save mine").click();
  await stored(project, "a.txt").toBe(lines({ 1: "mine 1" }));
});
