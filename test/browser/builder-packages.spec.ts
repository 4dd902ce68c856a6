import { startProduct } from "../support/product.ts";
import { startRegistry } from "../support/registry.ts";
import { bash, startScriptedModel, writeFile } from "../support/scripted-model.ts";
import { addKey, expect, say, test } from "./builder-agent.ts";
import { openProject } from "./builder-page.ts";

test("the chat shows the packages of a command and of its turn, also after a reload", { tag: "@slow" }, async ({
  page,
}) => {
  const names = ["dates", "icons", "@radix-like/a-package-with-a-very-long-name-that-fits-no-narrow-chat"];
  const registry = await startRegistry(...names.map((name) => ({ name })), { name: "dates", version: "2.1.0" });
  const model = await startScriptedModel();
  const product = await startProduct({ ...model.settings, NPM_REGISTRY: registry.url });
  try {
    const project = await product.owner.createProject();
    await project.run("npm install dates@1 icons");
    await openProject(page, product.link, project);
    await addKey(page);
    const command = `npm install dates@latest ${names[2]} && npm rm icons`;
    model.play({ calls: [bash(command), writeFile("notes.md", "Dates\n")] }, { text: "Done." });
    await say(page, "Use the newer dates");

    const chat = page.getByRole("log");
    const rows = [`Added ${names[2]} 1.0.0`, "Changed dates 1.0.0 to 2.1.0", "Removed icons 1.0.0"];
    await expect(chat.getByLabel("Checks")).toBeVisible();
    await page.reload();
    await expect(chat.getByLabel("Packages").getByRole("listitem")).toHaveText([...rows, ...rows]);
    await expect(chat.getByLabel("Checks")).toContainText("2 files and 3 packages changed");
    await expect(chat.getByLabel("Checks")).not.toContainText("package-lock.json");
  } finally {
    await Promise.all([product.stop(), model.stop(), registry.stop()]);
  }
});
