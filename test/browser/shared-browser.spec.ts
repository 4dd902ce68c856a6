import type { Page } from "@playwright/test";
import { answer, button, openProject, openTab } from "./builder-page.ts";
import { expect, signInAs, test } from "./team.ts";

const KEY = "the-first-users-key";

const prompt = (page: Page) => page.getByLabel("Describe your app");
const keyButton = (page: Page, verb: "Add" | "Change") => button(page, `${verb} key for OpenCode Zen`);
const storage = (page: Page) => page.evaluate(() => JSON.stringify(localStorage));

async function addKey(page: Page) {
  await keyButton(page, "Add").click();
  await page.getByLabel("API key").fill(KEY);
  await button(page, "Save key").click();
  await expect(keyButton(page, "Change")).toBeVisible();
}

async function signOut(page: Page) {
  await button(page, "Account and theme").click();
  await button(page, "Sign out").click();
  await expect(page.getByLabel("Owner key")).toBeVisible();
}

test("signing out takes the keys from every tab, and a draft waits for its writer", async ({ page, context, team }) => {
  const { product, model } = team;
  await page.goto(product.link);
  await addKey(page);
  await prompt(page).fill("The owner's secret plan");
  const other = await context.newPage();
  await other.goto(product.origin);
  await expect(keyButton(other, "Change")).toBeVisible();

  await signOut(page);
  await expect(other.getByLabel("Owner key")).toBeVisible();
  expect(await storage(other)).not.toContain(KEY);

  await signInAs(page, "alice", product.origin);
  await expect(prompt(other)).toHaveValue("");
  model.play({ text: "Hello, Alice" });
  await prompt(other).fill("Alice's app");
  await button(other, "Send").click();
  await expect(other.getByText("Hello, Alice")).toBeVisible();
  expect(model.requests.map(({ key }) => key)).not.toContain(KEY);

  await signOut(page);
  await page.goto(product.link);
  await expect(prompt(page)).toHaveValue("The owner's secret plan");
  await expect(keyButton(page, "Add")).toBeVisible();
});

test("a dialog that one user left open is not put to the next", async ({ page, context, team: { product } }) => {
  await page.goto(product.link);
  await keyButton(page, "Add").click();
  await expect(page.getByRole("dialog")).toBeVisible();
  const other = await context.newPage();
  await other.goto(product.origin);
  await signOut(other);
  await signInAs(other, "alice", product.origin);
  await expect(prompt(page)).toBeVisible();
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("deleting a project erases what the browser kept of it", async ({ page, team: { product } }) => {
  const [project, other] = [await product.owner.createProject(), await product.owner.createProject()];
  for (const each of [other, project]) {
    await openProject(page, product.link, each);
    await page.getByLabel("Message", { exact: true }).fill("Not sent");
  }
  await openTab(page, "Settings");
  await button(page, "Delete").click();
  await answer(page, "Delete for good");
  await prompt(page).waitFor();
  expect(await storage(page)).not.toContain(project.id);
  expect(await storage(page)).toContain(other.id);
});

test("keys end with a sign-in that was revoked or replaced, and outlast a link", async ({
  page,
  team: { product },
}) => {
  await page.goto(product.link);
  await addKey(page);
  await page.goto(`${product.origin}/#key=wrong`);
  await expect(page.getByRole("alert")).toHaveText("That key is not right");
  await page.goto(product.link);
  await expect(keyButton(page, "Change")).toBeVisible();

  // No page is open to see the sign-in end.
  await page.goto("about:blank");
  const { signIns } = await product.owner.json("GET", "/v1/me/sign-ins");
  for (const { id } of signIns) await product.owner.json("DELETE", `/v1/me/sign-ins/${id}`);
  await page.goto(product.link);
  await expect(keyButton(page, "Add")).toBeVisible();

  await signOut(page);
  await signInAs(page, "bob", product.origin);
  await addKey(page);
  await prompt(page).fill("Bob's plan");
  await page.goto(product.link);
  await expect(keyButton(page, "Add")).toBeVisible();
  await expect(prompt(page)).toHaveValue("");
  expect(await storage(page)).not.toContain(KEY);
});

test("what release 0.1.0 stored serves whoever is signed in, and nobody after", async ({ page, team: { product } }) => {
  const project = await product.owner.createProject();
  const released = {
    "model-keys": { opencode: KEY, "http://127.0.0.1:9": KEY },
    model: { provider: "custom", id: "my-model", baseUrl: "http://127.0.0.1:9/v1" },
    "draft:home": "An old idea",
    [`draft:${project.id}`]: "An old message",
    [`commands:${project.id}`]: ["echo old"],
  };
  async function storeAsReleased() {
    await page.goto(`${product.origin}/health`);
    await page.evaluate((values) => {
      localStorage.clear();
      for (const [name, value] of Object.entries(values))
        localStorage.setItem(`capsule-builder:${name}`, JSON.stringify(value));
    }, released);
  }
  await page.goto(product.link);
  await prompt(page).waitFor();
  await storeAsReleased();

  await openProject(page, product.link, project);
  await expect(button(page, "Change key for 127.0.0.1:9")).toBeVisible();
  await expect(page.getByLabel("Message", { exact: true })).toHaveValue("An old message");
  await openTab(page, "Terminal");
  await page.getByLabel("Command", { exact: true }).press("ArrowUp");
  await expect(page.getByLabel("Command", { exact: true })).toHaveValue("echo old");
  await page.goto(product.origin);
  await expect(prompt(page)).toHaveValue("An old idea");

  await signOut(page);
  await signInAs(page, "alice", product.origin);
  await expect(keyButton(page, "Add")).toBeVisible();
  await expect(prompt(page)).toHaveValue("");

  // That release left keys behind at sign-out.
  await signOut(page);
  await storeAsReleased();
  await page.goto(product.link);
  await prompt(page).waitFor();
  expect(await storage(page)).not.toContain(KEY);
});
