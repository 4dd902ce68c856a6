import { startProduct } from "../support/product.ts";
import { MODEL_KEY } from "../support/scripted-model.ts";
import { addKey, expect, giveKey, say, test } from "./builder-agent.ts";
import { button, openProject } from "./builder-page.ts";

test("backing out of the key dialog keeps the prompt and makes no project", async ({ page, agent: { product } }) => {
  const projects = () => product.owner.json("GET", "/v1/projects");
  const before = await projects();
  await page.goto(product.link);
  const prompt = page.getByLabel("Describe your app");
  await prompt.fill("A reading list");
  await prompt.press("Enter");
  await expect(page.getByLabel("API key")).toBeFocused();

  await page.keyboard.press("Escape");
  await expect(prompt).toBeFocused();
  await expect(prompt).toHaveValue("A reading list");
  expect(await projects()).toEqual(before);
});

test("a refused key can be changed, and the run goes on", async ({ page, agent: { product, model } }) => {
  model.play({ text: "That key works" });
  await openProject(page, product.link, await product.owner.createProject());
  await addKey(page, "a-wrong-key");
  await say(page, "Hello");

  await page.getByRole("alert").getByRole("button", { name: "Change key" }).click();
  await giveKey(page);
  await expect(page.getByText("That key works")).toBeVisible();
  await expect(page.getByRole("alert")).toBeHidden();
});

test("models are searchable, keys are per provider, and a contributor model warns", async ({ page, agent }) => {
  await page.goto(agent.product.link);
  await addKey(page);
  await button(page, /^Model:/).click();
  await expect(page.getByRole("button", { pressed: true })).toHaveText(/Vision.*\$\d.* \/ \$\d/);

  await page.keyboard.type("no such model");
  await expect(page.getByText("No model matches")).toBeVisible();
  await page.getByLabel("Search models").fill("go spark 1.3 contributor");
  await page.getByRole("region", { name: "OpenCode Go" }).getByText("Trains on prompts").click();
  await page.reload();
  await expect(page.getByRole("note")).toContainText("trains on your prompts");
  await expect(button(page, "Add key for OpenCode Go")).toBeVisible();

  await button(page, /^Model:/).click();
  await button(page, "Use the default").click();
  await expect(button(page, "Change key for OpenCode Zen")).toBeVisible();
  await expect(page.getByRole("note")).toBeHidden();
});

test("a custom server is used with its own key, which no other address gets", async ({ page, agent }) => {
  const { product, model } = agent;
  model.play({ text: "From the custom server" });
  await openProject(page, product.link, await product.owner.createProject());
  await button(page, /^Model:/).click();
  await page.getByRole("radio", { name: "Custom server" }).check();
  await page.getByLabel("Base URL").fill(model.choice.baseUrl);
  await page.getByLabel("Model name").fill("my-model");
  await page.getByLabel("API key").fill(MODEL_KEY);
  await button(page, "Use this model").click();

  await say(page, "Hello");
  await expect(page.getByText("From the custom server")).toBeVisible();
  expect(model.requests).toMatchObject([{ model: "my-model", key: MODEL_KEY }]);

  await button(page, "Model: my-model").click();
  await expect(page.getByLabel("API key")).toHaveValue(MODEL_KEY);
  await page.getByLabel("Base URL").fill("https://other.example.test/v1");
  await expect(page.getByLabel("API key")).toHaveValue("");
});

test("the demo says that its model is a script, and needs no key", { tag: "@slow" }, async ({ page }) => {
  const demo = await startProduct({}, "scripts/demo/main.ts");
  try {
    await page.goto(demo.link);
    await expect(page.getByRole("note")).toContainText("this model is a script");
    await page.getByLabel("Describe your app").fill("A todo app");
    await button(page, "Send").click();
    await expect(page.getByRole("link", { name: "Live app", exact: true })).toBeVisible();
    await expect(page.getByRole("note")).toContainText("this model is a script");
  } finally {
    await demo.stop();
  }
});
