import { test as base, expect } from "@playwright/test";
import { capsuleFiles, TODO_CLIENT, TODO_SERVER, todoFiles } from "../support/capsules.ts";
import { startLakebed, TOKENS } from "../support/lakebed/index.ts";
import { startProduct } from "../support/product.ts";
import { button, openProject } from "./builder-page.ts";

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async lakebed({}, use) {
    const lakebed = await startLakebed();
    await use(lakebed);
    lakebed.stop();
    expect(lakebed.faults).toEqual([]);
  },
  async product({ lakebed }, use) {
    const product = await startProduct(lakebed.settings);
    await use(product);
    await product.stop();
  },
});

const DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24"><circle cx="12" cy="12" r="9"/></svg>';

test("a person deploys to Lakebed, sees the expiry and the claim link, and uses the app", { tag: "@slow" }, async ({
  page,
  product,
  lakebed,
}) => {
  const client = `import dot from "../assets/dot.svg";\n${TODO_CLIENT.replace("<h1>", '<img src={dot} alt="Dot" /><h1>')}`;
  const project = await product.owner.createProject({
    files: todoFiles({ "client/index.tsx": client, "assets/dot.svg": DOT }),
  });
  await project.run("build");
  await openProject(page, product.link, project);
  await page.getByRole("link", { name: "Publish" }).click();
  await page.getByRole("radio", { name: "Lakebed" }).click();
  await expect(page.getByLabel("Lakebed token")).toBeVisible();

  await button(page, "Deploy").click();
  const dialog = page.getByRole("dialog", { name: "Your app is live" });
  await expect(dialog).toContainText(/this app expires on .*20\d\d/);
  const [remote] = lakebed.deploys;
  await expect(dialog.getByRole("link", { name: "Claim the app" })).toHaveAttribute("href", lakebed.claimUrlOf(remote));

  const [app] = await Promise.all([page.context().waitForEvent("page"), dialog.getByText("Open the app").click()]);
  await app.getByLabel("New todo").fill("Buy crème fraîche");
  await app.keyboard.press("Enter");
  await app.getByRole("checkbox", { name: "Buy crème fraîche" }).click();
  await expect.poll(() => remote.app.rows("todos")).toMatchObject([{ text: "Buy crème fraîche", done: true }]);
  await app.reload();
  await expect(app.getByRole("checkbox")).toBeChecked();
  await expect(app).toHaveTitle("Todos");
  await expect(app.getByRole("main")).toHaveCSS("background-color", /^oklch/);
  await expect(app.getByAltText("Dot")).toHaveJSProperty("naturalWidth", 24);
  await app.getByRole("link", { name: "About" }).click();
  await expect(app.getByText("A small list.")).toBeVisible();
  const preacts = new Set(lakebed.cdn.requests.filter((path) => path.endsWith("/preact.mjs")));
  expect([...preacts]).toEqual(["/esm/preact@10.28.0/es2022/preact.mjs"]);

  await page.reload();
  await expect(page.getByRole("link", { name: "Claim the app" })).toHaveAttribute("href", lakebed.claimUrlOf(remote));
  await expect(page.getByRole("link", { name: "Live app", exact: true })).toHaveAttribute("href", `${remote.app.url}/`);
});

test("a person saves a token, and confirms the loss of a table", async ({ page, product, lakebed }) => {
  const project = await product.owner.createProject({ files: capsuleFiles(TODO_SERVER) });
  await product.owner.json("PUT", `${project.path}/target`, { target: "lakebed" });
  await openProject(page, product.link, project);
  await page.getByRole("link", { name: "Publish" }).click();
  await page.getByLabel("Lakebed token").fill(TOKENS.ada);
  await button(page, "Save token").click();
  await expect(page.getByText("Your token is saved")).toBeVisible();
  await expect(page.getByLabel("Lakebed token")).toHaveValue("");

  await project.run("deploy");
  const [{ app, owner }] = lakebed.deploys;
  expect(owner).toBe("ada");
  await app.call(app.upload.app.mutations.add, ["Milk"], "guest:a", true);
  await project.write(capsuleFiles(""));
  await button(page, "Deploy").click();
  await expect(page.getByRole("dialog", { name: "Confirm this deploy" })).toContainText("drops the table todos");
  expect(app.rows("todos")).toHaveLength(1);
  await button(page, "Confirm and deploy").click();
  await expect(page.getByRole("dialog", { name: "Your app is live" })).toContainText("none was run on Lakebed");
  expect(app.rows("todos")).toEqual([]);
  await button(page, "Close").click();
});
