import { answer, button, openProject, openTab } from "./builder-page.ts";
import { expect, test } from "./team.ts";

test("the Enter that ends a composition in Safari runs no command", { tag: "@slow" }, async ({
  page,
  team: { product },
}) => {
  await openProject(page, product.link, await product.owner.createProject());
  await openTab(page, "Terminal");
  const box = page.getByLabel("Command");
  await box.fill("echo 日本");
  await box.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await page.keyboard.insertText("語");
  await box.press("Enter");
  await expect(page.getByRole("log", { name: "Output" }).locator("strong")).toHaveText(["$ echo 日本語"]);
});

test("a project with the longest name is duplicated under the name that is offered", { tag: "@slow" }, async ({
  page,
  team,
}) => {
  await openProject(page, team.product.link, await team.product.owner.createProject({ name: "n".repeat(100) }));
  await openTab(page, "Settings");
  await button(page, "Duplicate").click();
  await answer(page, "Duplicate");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/^n+… \(copy\)$/);
});

test.afterAll(({ team }) => team.product.owner.json("DELETE", "/v1/me/github"));

test("more repositories and older commits show on request", { tag: "@slow" }, async ({
  page,
  team: { product, github },
}) => {
  const remote = github.addRepo("mallory/oldest");
  remote.commit({ "a.txt": "one" }, { message: "The first commit" });
  for (let n = 0; n < 30; n++)
    remote.git("update-ref", "HEAD", remote.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", `Step ${n}`));
  for (let n = 0; n < 100; n++) github.addRepo(`mallory/newer-${n}`, { listedOnly: true });

  await product.owner.json("PUT", "/v1/me/github", { token: github.oauth.issue("mallory") });
  await page.goto(product.link);
  await button(page, "Open from GitHub").click();
  await expect(button(page, "Show more")).toBeVisible();
  await expect(button(page, /^mallory\/oldest /)).toBeHidden();
  await button(page, "Show more").click();
  await button(page, /^mallory\/oldest /).click();

  await openTab(page, "GitHub");
  await expect(button(page, "Show older commits")).toBeVisible();
  await expect(page.getByText("The first commit")).toBeHidden();
  await button(page, "Show older commits").click();
  await expect(page.getByText("The first commit")).toBeVisible();
  await expect(button(page, "Show older commits")).toBeHidden();
});
