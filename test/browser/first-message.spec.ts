import { MODEL_KEY } from "../support/scripted-model.ts";
import { addKey, expect, giveKey, test } from "./builder-agent.ts";
import { answer, button, openProject, openTab, projectIdOf } from "./builder-page.ts";

test("the first key dialog says where to get a key, and leads to other providers", { tag: "@slow" }, async ({
  page,
  agent,
}) => {
  const { product, model } = agent;
  await page.goto(product.link);
  await page.getByLabel("Describe your app").fill("A reading list");
  await button(page, "Send").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("link", { name: "Get a key at opencode.ai" })).toBeVisible();
  await expect(dialog).toContainText(/Anthropic, OpenAI, Google.*OpenRouter, or a server of your own/);
  await giveKey(page, "two words");
  await expect(page.getByLabel("API key")).toHaveAccessibleDescription(/^A key has no spaces/);

  await button(page, "Choose another model").click();
  await page.getByRole("region", { name: "Anthropic" }).locator(".choice").first().click();
  await expect(dialog.getByRole("link", { name: /^Get a key at .*anthropic/ })).toBeVisible();

  await button(page, "Choose another model").click();
  await page.getByRole("radio", { name: "Custom server" }).check();
  await page.getByLabel("Base URL").fill(model.choice.baseUrl);
  await page.getByLabel("Model name").fill("my-model");
  await page.getByLabel("Context size").fill("100");
  await page.getByLabel("API key").fill(MODEL_KEY);
  await button(page, "Use this model").click();
  await expect(page.getByLabel("Context size")).toHaveAccessibleDescription(/at least 16,000 tokens/);
  await page.getByLabel("Context size").fill("");
  model.play({ text: "The prompt went on" });
  await button(page, "Use this model").click();
  await expect(page.getByText("The prompt went on")).toBeVisible();
});

test("a refused first message leaves no project, and a lost reply leaves one", async ({ page, agent }) => {
  const { product, model } = agent;
  const names = async () => (await product.owner.json("GET", "/v1/projects")).projects.map(({ name }) => name);
  const before = await names();
  await page.goto(product.link);
  await addKey(page);
  const prompt = page.getByLabel("Describe your app");

  await page.route("**/messages", (route) => route.continue({ postData: "{}" }), { times: 1 });
  await prompt.fill("Refused");
  await button(page, "Send").click();
  await expect(page.getByRole("alert")).toContainText("This is missing");
  await expect(prompt).toHaveValue("Refused");
  expect(await names()).toEqual(before);
  expect(await page.evaluate(() => Object.keys(localStorage).join())).not.toMatch(/unconfirmed|first-message/);

  model.play({ text: "It arrived" });
  await page.route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await prompt.fill("Accepted");
  await button(page, "Send").click();
  await expect(page.getByText("It arrived")).toBeVisible();
  expect(await names()).toEqual(["Accepted", ...before]);
});

for (const arrives of [true, false]) {
  test(`a first message that ${arrives ? "arrived" : "was lost"} as the connection failed runs once after a reload`, async ({
    page,
    agent: { product, model },
  }) => {
    const count = async () => (await product.owner.json("GET", "/v1/projects")).projects.length;
    const before = await count();
    const prompt = page.getByLabel("Describe your app");
    async function sendUnconfirmed() {
      await page.route("**/v1/projects/*/**", async (route) => {
        if (arrives) await route.fetch();
        await route.abort();
      });
      await prompt.fill("A diary");
      await button(page, "Send").click();
      await expect(page.getByRole("alert")).toContainText("cannot be reached");
      await page.unrouteAll();
    }
    model.always(() => ({ text: "Started" }));
    await page.goto(product.link);
    await addKey(page);
    await sendUnconfirmed();
    await page.reload();
    await button(page, "Send").click();
    await expect(page.getByText("Started")).toBeVisible();
    const { runs } = await product.owner.json("GET", `/v1/projects/${projectIdOf(page)}/chats/main`);
    expect([runs.length, await count()]).toEqual([1, before + 1]);

    // Once the box has been emptied, the same words are a new wish.
    await page.goto(product.origin);
    await sendUnconfirmed();
    await prompt.clear();
    await prompt.fill("A diary");
    await button(page, "Send").click();
    await expect(page.getByText("Started")).toBeVisible();
    expect(await count()).toBe(before + 3);
  });
}

test("Back closes a dialog, and a refusal stands beside its field", { tag: "@slow" }, async ({
  page,
  agent: { product },
}) => {
  await openProject(page, product.link, await product.owner.createProject());
  await openTab(page, "Settings");
  await button(page, "Rename").click();
  await answer(page, "Rename", "x".repeat(101));
  await expect(page.getByRole("dialog").getByLabel("Name")).toHaveAccessibleDescription("Use at most 100 characters");
  await answer(page, "Rename", " ");
  await expect(page.getByRole("dialog").getByLabel("Name")).toHaveAccessibleDescription("This cannot be empty");
  await page.goBack();
  await expect(page.getByRole("dialog")).toBeHidden();

  await button(page, /^Model:/).click();
  await page.goForward();
  await expect(page.getByRole("dialog")).toBeHidden();

  await openTab(page, "Publish");
  await page.getByLabel("Secret's name").fill("1st");
  await page.getByLabel("Secret's value").fill("value");
  await button(page, "Save secret").click();
  await expect(page.getByLabel("Secret's name")).toHaveAccessibleDescription(/^A name holds/);
});
