import { swatch } from "../support/pictures.ts";
import { answer, button, cutSaves, editorOf, openProject, openTab, previewOf, typeAtTop } from "./builder-page.ts";
import { openFile, stored } from "./code-page.ts";
import { expect, test } from "./fixtures.ts";

test("an edit saves itself, reaches Preview, and shows its type error in place", async ({ page, product }) => {
  const complaints = [];
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && complaints.push(message.text()));
  const project = await openFile(page, product, "client/index.tsx");
  await typeAtTop(page, 'const count: number = "one";\ndocument.body.prepend("Edited");\n');
  await expect(page.locator(".cm-lintRange-error")).toHaveText("count");
  await page.getByText("1 problem").click();
  await button(page, /^client\/index.tsx:1:7/).click();
  await expect(editorOf(page)).toBeFocused();
  await expect(page.locator(".tok-keyword").first()).toHaveText("const");

  await typeAtTop(page, "// ");
  await page.keyboard.press("Control+Enter");
  await stored(project, "client/index.tsx").toMatch(/^\/\/ const count.*\ndocument/);
  await expect(page.getByText("1 problem")).toBeHidden();
  await openTab(page, "Preview");
  await expect(previewOf(page).getByText("Edited")).toBeVisible();
  expect(complaints).toEqual([]);
});

test("a save keeps a file's byte order mark and line ends", async ({ page, product }) => {
  const project = await openFile(page, product, "é 100%.txt", {
    "é 100%.txt": "\ufeffa\r\nb\r\n",
    "mixed.txt": "a\r\nb\n",
  });
  await typeAtTop(page, "new");
  await page.keyboard.press("Enter");
  await expect
    .poll(() => project.run("base64 é*"))
    .toBe(`${Buffer.from("\ufeffnew\r\na\r\nb\r\n").toString("base64")}\n`);
  await page.getByRole("link", { name: "mixed.txt" }).click();
  await expect(editorOf(page)).not.toContainText("new");
  await typeAtTop(page, "x");
  await stored(project, "mixed.txt").toBe("xa\r\nb\n");
});

test("the editor opens text of 1 MB, and no more", { tag: "@slow" }, async ({ page, product }) => {
  const text = "123456789\n".repeat(100_000);
  await openFile(page, product, "fits.txt", { "fits.txt": text, "over.txt": `${text}x` });
  await expect(editorOf(page)).toContainText("123456789");
  await page.getByRole("link", { name: "over.txt" }).click();
  await expect(page.getByText("The editor opens UTF-8 text of up to 1 MB.")).toBeVisible();
});

test("the editor follows other edits, and a clash loses neither side, even across a reload", async ({
  page,
  product,
}) => {
  const lines = (first: string, last: string) => `${first}\n2\n3\n4\n5\n6\n7\n${last}\n`;
  const project = await openFile(page, product, "a.txt", { "a.txt": lines("1", "8") });
  await project.write({ "a.txt": lines("1", "followed") });
  await expect(editorOf(page)).toContainText("followed");

  const mend = await cutSaves(page);
  await typeAtTop(page, "mine ");
  await editorOf(page).press("Control+End");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.insertText(" by me");
  await expect(page.getByText("Not saved", { exact: true })).toBeVisible();
  await project.write({ "a.txt": lines("their 1", "theirs") });
  await expect(page.getByText("changed elsewhere")).toBeVisible();
  await mend();
  await button(page, "Deploy").click();
  await expect(page.getByRole("dialog")).toContainText("Your edits to a.txt are not saved");
  await page.reload();
  await expect(editorOf(page)).toContainText(/their 1.*mine 1.*theirs.*followed by me/s);
  expect(await project.read("a.txt")).toBe(lines("their 1", "theirs"));

  await button(page, "Theirs").last().click();
  await button(page, "Save mine").click();
  await stored(project, "a.txt").toBe(lines("mine 1", "theirs"));
});

test("files are created, renamed, uploaded, viewed and deleted", async ({ page, product }) => {
  const project = await product.owner.createProject();
  await openProject(page, product.link, project);
  await openTab(page, "Code");
  await button(page, "New file").click();
  await answer(page, "Create", "README.md");
  await expect(page.getByRole("alert")).toHaveText("README.md already exists");
  await answer(page, "Create", "notes/plan.md");
  await expect(page.getByRole("heading", { name: "notes/plan.md" })).toBeVisible();
  await expect(editorOf(page)).toBeFocused();
  await page.keyboard.insertText("The plan");

  await button(page, "Actions for notes/").click();
  await button(page, "Rename or move").click();
  await answer(page, "Rename", "docs");
  await expect(page).toHaveURL(/code\/docs\/plan.md$/);
  expect(await project.read("docs/plan.md")).toBe("The plan");

  for (const again of [false, true]) {
    await page
      .getByRole("navigation", { name: "Files" })
      .locator("input")
      .setInputFiles({ name: "dot.png", mimeType: "image/png", buffer: swatch(40) });
    await answer(page, "Upload");
    if (again) await answer(page, "Replace");
    await expect(page.getByRole("dialog")).toBeHidden();
  }
  await expect(page.getByRole("img", { name: "assets/dot.png" })).not.toHaveJSProperty("naturalWidth", 0);
  await button(page, "Actions for assets/dot.png").click();
  await button(page, "Delete").click();
  await answer(page, "Delete");
  await expect(page.getByRole("link", { name: "assets/dot.png" })).toBeHidden();
});

test("edits that were left unsaved outlast another tab, and are saved on the next visit", async ({ page, product }) => {
  const project = await openFile(page, product, "a.txt", { "a.txt": "one\n" });
  const other = await page.context().newPage();
  await other.goto(page.url());
  await editorOf(other).waitFor();
  await cutSaves(page);
  await typeAtTop(page, "typed ");
  await expect(page.getByText("Not saved", { exact: true })).toBeVisible();
  await page.close();
  await other.goto(`${product.origin}/projects/${project.id}`);
  await stored(project, "a.txt").toBe("typed one\n");
});
