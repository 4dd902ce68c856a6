import { answer, button, editorOf, openTab } from "./builder-page.ts";
import { openFile, stored, treeLink, typeAt } from "./code-page.ts";
import { expect, test } from "./fixtures.ts";

async function upload(page, names: string[], text = "new") {
  await page
    .getByRole("navigation", { name: "Files" })
    .locator("input")
    .setInputFiles(names.map((name) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) })));
  await answer(page, "Upload");
}

test("an upload goes on past a cancelled Replace and a failed file, and names both", async ({ page, product }) => {
  const project = await openFile(page, product, "a.txt", { "a.txt": "old", "b.txt": "old", "c.txt": "old" });
  await page.route("**/files/fails.txt", (route) => route.abort());
  await upload(page, ["a.txt", "fails.txt", "b.txt", "c.txt", "cafe\u0301.txt"]);
  const question = (name: string) => page.getByRole("dialog", { name: `Replace ${name}?` });
  await question("a.txt").getByRole("button", { name: "Cancel" }).click();
  await question("b.txt").press("Escape");
  await question("c.txt").getByRole("button", { name: "Replace" }).click();
  await expect(page.getByRole("note").filter({ hasText: "Uploaded" })).toHaveText(
    /Uploaded 2 files, and skipped 3\.\s+fails.txt: .*cannot be reached.*\s+a.txt: You kept.*\s+b.txt: You kept/,
  );
  expect(await project.run("cat a.txt b.txt c.txt")).toBe("oldoldnew");
  await treeLink(page, "caf\u00e9.txt").click();
  await expect(editorOf(page)).toHaveText("new");
});

test("an uploaded env file asks before it sets secrets", async ({ page, product }) => {
  const project = await openFile(page, product, "a.txt", { "a.txt": "old" });
  const secrets = () => product.owner.json("GET", `${project.path}/secrets`);
  await upload(page, [".env.lakebed.server"], "TOKEN=new");
  await expect(page.getByRole("dialog", { name: "Replace secrets?" })).toBeVisible();
  expect(await secrets()).toEqual({ names: [] });
  await answer(page, "Replace");
  await expect.poll(secrets).toEqual({ names: ["TOKEN"] });
});

test("Back ends an upload's questions, and names the files that it skipped", { tag: "@slow" }, async ({
  page,
  product,
}) => {
  const project = await openFile(page, product, "a.txt", { "a.txt": "old", "b.txt": "old" });
  await upload(page, ["a.txt", "b.txt", "c.txt"]);
  await expect(page.getByRole("dialog", { name: "Replace a.txt?" })).toBeVisible();
  await page.goBack();
  await expect(page.getByText("Uploaded 1 file, and skipped 2")).toBeVisible();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page).toHaveURL(/code\/a.txt$/);
  expect(await project.run("cat a.txt b.txt c.txt")).toBe("oldoldnew");
});

test("Code comes back to the open file, as it was scrolled", { tag: "@slow" }, async ({ page, product }) => {
  await openFile(page, product, "long.txt", { "long.txt": `${"line\n".repeat(300)}the end` });
  await editorOf(page).press("Control+End");
  await expect(page.getByText("the end")).toBeInViewport();
  await openTab(page, "Preview");
  await openTab(page, "Code");
  await expect(page).toHaveURL(/code\/long.txt$/);
  await expect(page.getByText("the end")).toBeInViewport();
});

test("a new picture in SVG stays in the editor while it is typed", { tag: "@slow" }, async ({ page, product }) => {
  const project = await openFile(page, product, "a.svg", { "a.svg": "" });
  await typeAt(page, 1, "<svg");
  await stored(project, "a.svg").toBe("<svg");
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await expect(editorOf(page)).toBeFocused();
});

test("an empty folder shows, and can be renamed and deleted", { tag: "@slow" }, async ({ page, product }) => {
  const project = await openFile(page, product, "README.md");
  await project.run("mkdir -p outer/empty");
  await button(page, "Actions for outer/empty/").click();
  await button(page, "Rename or move").click();
  await answer(page, "Rename", "bare");
  await expect(button(page, "empty")).toBeHidden();
  expect(await project.run("ls -d bare outer")).toMatch(/bare\s+outer/);
  await button(page, "Actions for bare/").click();
  await button(page, "Delete").click();
  await answer(page, "Delete");
  await expect(button(page, "bare")).toBeHidden();
  await expect(button(page, "outer")).toBeVisible();
});
