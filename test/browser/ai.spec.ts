import { aiApp } from "../support/ai-app.ts";
import { MODEL_KEY } from "../support/scripted-model.ts";
import { test as withAgent } from "./builder-agent.ts";
import { answer, button, openProject, openTab, previewOf } from "./builder-page.ts";
import { ask, expect, test, writes } from "./real-builder.ts";

const FILES = {
  ...aiApp(),
  "client/index.tsx": `import { createClient } from "capsule/client";
import { useState } from "preact/hooks";
import type app from "../server/index";
const { useAction } = createClient<typeof app>();
export function App() {
  const [said, say] = useState("");
  const ask = useAction("ask");
  return <main><h1>Oracle</h1><p>{said}</p><button onClick={async () => say(Object.values(await ask({ prompt: "Hi" })).join())}>Ask</button></main>;
}`,
};

withAgent("the owner connects a model, tests it, and sees what Preview spends", async ({ page, agent }) => {
  const { product, model } = agent;
  const project = await product.owner.createProject({ files: FILES });
  await project.run("build");
  await openProject(page, product.link, project);
  async function askInPreview(reply: string) {
    await openTab(page, "Preview");
    await previewOf(page).getByRole("button", { name: "Ask" }).click();
    await expect(previewOf(page).getByText(reply)).toBeVisible();
    await openTab(page, "Publish");
  }
  await askInPreview("[Pretend AI reply]");

  await button(page, "Choose the app's model").click();
  await page.getByLabel("Search models").fill("zen muse-spark-1.3");
  await page.getByRole("dialog").getByTitle("muse-spark-1.3", { exact: true }).click();
  await expect(page.getByRole("link", { name: "Get a key at opencode.ai" })).toBeVisible();
  await page.getByLabel("Model key").fill("a-wrong-key");
  await page.getByLabel("Daily cap in dollars").fill("10");
  await button(page, "Connect the model").click();
  await button(page, "Test the model").click();
  await expect(
    page.getByRole("alert").getByText(/did not accept the key: .*Invalid API key \[redacted\]/),
  ).toBeVisible();

  model.play({ text: "OK" }, { text: "A real reply", usage: { input: 80_000, output: 1 } });
  await button(page, "Change the model or its limits").click();
  await page.getByLabel("Model key").fill(MODEL_KEY);
  await page.getByLabel("Model key").press("Enter");
  await button(page, "Test the model").click();
  await expect(page.getByText("at OpenCode Zen answered.")).toBeVisible();
  await askInPreview("A real reply");
  await expect(page.getByText("$0.10 of $2.00, in 1 call")).toBeVisible();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(MODEL_KEY);

  await button(page, "Disconnect the model").click();
  await answer(page, "Disconnect");
  await expect(button(page, "Choose the app's model")).toBeVisible();
});

test("the real browser's app has a test's scripted replies, and otherwise pretend ones", async ({ checking }) => {
  const { owner, model } = checking;
  const project = await owner.createProject({ files: FILES });
  await owner.json("PUT", `${project.path}/connections/ai`, { model: model.choice, key: MODEL_KEY });
  const tests = `import { createTestApp, expect, it } from "capsule/testing";
const app = createTestApp();
it("shows the reply", async () => {
  const ai = app.fakeAi("Scripted");
  const page = await app.user("Ann").open();
  await page.getByRole("button", { name: "Ask" }).click();
  await expect(page.getByText("Scripted")).toBeVisible();
  expect(ai.calls).toHaveLength(1);
});`;
  model.play(writes({ "tests/ai.test.ts": tests }), { text: "Done" });
  const run = await ask(owner, project);
  expect(run.checks.find(({ name }) => name === "real browser").output).toContain("ran 1 page test");
  expect(run).toMatchObject({ verified: true });
  expect(await project.run("browse --real click Ask")).toMatch(/\[Pretend AI reply\].*gave a pretend reply/s);
  expect(model.requests).toHaveLength(2);
});
