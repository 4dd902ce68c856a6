import { expect, it } from "vitest";
import { movedUp } from "../support/capsules.ts";
import { kitApp } from "../support/kit-app.ts";
import { owner } from "../support/worker.ts";

const PAGE_TEST = `import { createTestApp, expect, it } from "lakebed/testing";

const app = createTestApp();

it("works by keyboard", async () => {
  const page = await app.guest().open();
  const actions = page.getByRole("button", { name: "Actions" });
  const item = (name: string) => page.getByRole("menuitem", { name });
  const expectFocus = (name: string) => expect(page).toHaveTitle(name);
  await actions.press("ArrowDown");
  await expectFocus("Copy");
  await item("Copy").press("ArrowDown");
  await expectFocus("Rename");
  await item("Rename").press("Enter");
  await expectFocus("New name");
  await page.getByLabel("New name").press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expectFocus("Actions");
  await page.getByRole("button", { name: "To email" }).click();
  await expectFocus("Email");
  await page.getByRole("tab", { name: "Form" }).press("ArrowRight");
  await expect(page.getByRole("cell", { name: "Pear" })).toBeVisible();
});`;

it.each([
  ["capsule", "builtin"],
  ["lakebed", "lakebed"],
])("lints and works on the simulated page in %s/*, for the target %s", async (dialect, target) => {
  const project = await owner.createProject();
  await owner.json("PUT", `${project.path}/target`, { target });
  const files = { ...kitApp(), "tests/kit.test.ts": PAGE_TEST };
  await project.write(dialect === "capsule" ? movedUp(files) : files);
  expect(await project.run("lint")).toBe("No problems found.\n");
  expect(await project.run("build")).not.toContain("warning");
  expect(await project.run("tests")).toContain("1 passed, 0 failed, 0 skipped");
  expect(await project.run("browse / click Actions click Rename click Save")).toContain("Renamed");
});

it("gives a new project its font as it was published, with the licence", async () => {
  const project = await owner.createProject();
  expect(await project.run("head -c 4 client/fonts/*.woff2")).toBe("wOF2");
  expect(await project.run("cat client/fonts/*LICENSE.txt")).toContain("SIL Open Font License");
});

it("describes each of its components in the guide", async () => {
  const project = await owner.createProject();
  const guide = await project.run("cat /docs/kit.md");
  const names = (await project.run("cat client/ui/*.tsx")).match(/(?<=^export (?:const|function) )[A-Z][a-z]\w+/gm);
  expect(names).toContain("Button");
  expect(names.filter((name) => !guide.includes(`<${name}`))).toEqual([]);
});
