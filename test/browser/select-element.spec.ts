import type { Page } from "@playwright/test";
import { edit, FOREVER } from "../support/scripted-model.ts";
import { addKey, expect, say, test } from "./builder-agent.ts";
import { button, openProject, previewOf } from "./builder-page.ts";

const INDEX = 'export { App } from "./page";';
const PAGE = `export function App() {
  return (
    <main>
      <h1>Orders</h1>
      <button disabled><b>Pay</b></button>
    </main>
  );
}`;

const chipsOf = (page: Page) => page.getByRole("list", { name: "Selected elements" }).getByRole("listitem");

async function select(page: Page, text: string) {
  await previewOf(page).getByText(text).waitFor();
  await button(page, "Select an element to change").click();
  await previewOf(page).locator("html > div").waitFor({ state: "attached" });
  await previewOf(page).getByText(text).click({ force: true });
}

test("a selected element follows its line, also when it is a disabled button", { tag: "@slow" }, async ({
  page,
  agent,
}) => {
  const { product, model } = agent;
  const project = await product.owner.createProject();
  await project.write({ "client/index.tsx": INDEX, "client/page.tsx": PAGE });
  await project.run("build");
  await openProject(page, product.link, project);
  await addKey(page);
  const chips = chipsOf(page);
  for (const [index, text] of ["Orders", "Pay"].entries()) {
    await select(page, text);
    await expect(chips).toHaveCount(index + 1);
  }
  await expect(chips).toHaveText(["h1 · client/page.tsx:4", "button · client/page.tsx:5"]);

  const edited = `// One\n// Two\n${PAGE.replace("<button", '<button class="wide"')}`;
  await project.write({ "client/page.tsx": edited });
  await expect(chips).toHaveText(["h1 · client/page.tsx:6", "button · client/page.tsx:7"]);
  await project.exec("mv client/page.tsx client/orders.tsx");
  await expect(chips).toHaveText(["h1 · client/orders.tsx:6", "button · client/orders.tsx:7"]);

  await project.write({ "client/orders.tsx": edited.replace("      <h1>Orders</h1>\n", "") });
  model.play({ text: "Seen" });
  await say(page, "Change these");
  await expect(page.getByText("Seen")).toBeVisible();
  const { runs } = await product.owner.json("GET", `/v1/projects/${project.id}/chats/main`);
  expect(runs[0].text).toContain('- "client/orders.tsx": "<h1> Orders"\n- "client/orders.tsx:6": "<button> Pay"');
  expect(runs[0].text).toContain('- "client/orders.tsx:6": "<button class=');
});

test("an element names no line that the agent has moved and not yet built", { tag: "@slow" }, async ({
  page,
  agent,
}) => {
  const { product, model } = agent;
  const project = await product.owner.createProject();
  await project.write({ "client/index.tsx": PAGE });
  await project.run("build");
  await openProject(page, product.link, project);
  await addKey(page);
  model.play({ calls: [edit("client/index.tsx", "export", "// One\nexport")] }, { text: "Half", pause: FOREVER });
  await say(page, "Add a comment");
  await expect(page.getByText("Half")).toBeVisible();
  await select(page, "Orders");
  await expect(chipsOf(page)).toHaveText(["h1 · client/index.tsx"]);
  await button(page, "Stop").click();
});

test("Preview says that it is loading until the app shows", { tag: "@slow" }, async ({ page, agent: { product } }) => {
  const project = await product.owner.createProject();
  await project.write({ "client/index.tsx": PAGE });
  await project.run("build");
  const loading = page.getByText("Loading the app…");
  let held = Promise.withResolvers<void>();
  await page.route("**/__lakebed/frame*", (route) => held.promise.then(() => route.continue()));
  await openProject(page, product.link, project);
  await expect(loading).toBeVisible();
  held.resolve();
  await expect(previewOf(page).getByText("Orders")).toBeVisible();
  await expect(loading).toBeHidden();

  held = Promise.withResolvers();
  await button(page, "Reload").click();
  await expect(loading).toBeVisible();
  held.resolve();
  await expect(loading).toBeHidden();
});
