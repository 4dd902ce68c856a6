import type { Page } from "@playwright/test";
import { capsuleFiles } from "../support/capsules.ts";
import { answer, button, openProject, openTab } from "./builder-page.ts";
import { expect, test } from "./team.ts";

const FILES = capsuleFiles(
  `schema: { notes: table({ text: string() }) },
  mutations: { seed: mutation(async (ctx) => { for (let n = 1; n <= 26; n++) await ctx.db.notes.insert({ text: "Note " + n }); }) },
  endpoints: { add: endpoint({ method: "POST", path: "/add" }, async (ctx) => {
    console.error(new Error("On the server"));
    return json(await ctx.db.notes.insert({ text: "Added" }));
  }) }`,
  {
    "client/index.tsx": `export function App() {
  const error = new Error("On the page");
  return <button type="button" onClick={() => console.error(error)}>Fail</button>;
}`,
  },
);

async function open(page: Page, { product }, tab: string) {
  const project = await product.owner.createProject({ files: FILES });
  await project.run("build");
  await openProject(page, product.link, project);
  await openTab(page, tab);
  return { project, previewUrl: product.origin + (await project.detail()).previewUrl };
}
const addAt = (url: string) => fetch(`${url}add`, { method: "POST" });

test("Data shows ids, follows both apps' writes, and leaves a page that is emptied", { tag: "@slow" }, async ({
  page,
  team,
}) => {
  const { project, previewUrl } = await open(page, team, "Data");
  await button(page, "Older rows").click();
  await expect(page.getByText("26 to 26 of 26")).toBeVisible();
  const { id } = await (await addAt(previewUrl)).json();
  await expect(page.getByText("27 to 27 of 27")).toBeVisible();
  await button(page, "Delete row 27").click();
  await answer(page, "Delete");
  await expect(page.getByText("1 to 25 of 26")).toBeVisible();
  await expect(page.getByRole("row", { name: `${id} Added` })).toBeVisible();

  await button(page, "Edit row 1").click();
  await page.getByLabel("text").fill("Half typed");
  await addAt(previewUrl);
  await expect(page.getByText("1 to 25 of 27")).toBeVisible();
  await expect(page.getByLabel("text")).toHaveValue("Half typed");
  await answer(page, "Cancel");

  const { url } = JSON.parse(await project.run("deploy --json"));
  await page.getByRole("radio", { name: "Live app" }).check();
  await expect(page.getByText("1 to 25 of 26")).toBeVisible();
  await team.product.crashAndRestart();
  await addAt(url);
  await expect(page.getByText("1 to 25 of 27")).toBeVisible();
});

test("Logs is told of errors, with their places, and asks for nothing meanwhile", { tag: "@slow" }, async ({
  page,
  team,
}) => {
  await page.clock.install();
  const { previewUrl } = await open(page, team, "Logs");
  const log = page.getByRole("log", { name: "Log", exact: true });
  await addAt(previewUrl);
  await expect(log).toContainText(/server\/index.ts:6:\d+: Error: On the server/);
  const tab = await page.context().newPage();
  await tab.goto(previewUrl);
  await tab.frameLocator("iframe").getByRole("button", { name: "Fail" }).click();
  await expect(log).toContainText("client/index.tsx:2: Error: On the page");

  const asked = [];
  page.on("request", (request) => request.url().includes("/logs?") && asked.push(request.url()));
  await page.clock.runFor(3000);
  await button(page, "Clear the view").click();
  expect(asked).toEqual([]);
});

test("Terminal interrupts by key and, after a reload, by button, and ↑ passes a long command", {
  tag: "@slow",
}, async ({ page, team }) => {
  const { project } = await open(page, team, "Terminal");
  const [box, output] = [page.getByLabel("Command"), page.getByRole("log", { name: "Output" })];
  async function start(command: string) {
    await box.fill(command);
    await box.press("Enter");
    await expect.poll(async () => (await project.exec("rm /tmp/reached")).exitCode).toBe(0);
  }
  const first = "echo $((40 + 2)); touch /tmp/reached; sleep 600";
  const second = "echo $((50 + 3))\ntouch /tmp/reached\nsleep 600";
  await start(first);
  await box.press("Control+c");
  await expect(output).toContainText(/42\s*Interrupted, exit code 130/);
  await start(second);
  await page.reload();
  await button(page, "Interrupt").click();
  await expect(output).toContainText(/53\s*Interrupted, exit code 130/);

  await box.fill("unsent");
  for (const [key, value] of [
    ["ArrowUp", second],
    ["ArrowUp", first],
    ["ArrowDown", second],
    ["ArrowLeft", second],
    ["ArrowUp", second],
    ["ArrowDown", second],
    ["ArrowDown", "unsent"],
  ]) {
    await box.press(key);
    await expect(box).toHaveValue(value);
  }
});

test("an owner's open page becomes a guest's when the builder is signed out", async ({ page, team }) => {
  const client = `import { useAuth } from "lakebed/client";
export const App = () => <p>I am {useAuth().displayName}</p>;`;
  const project = await team.product.owner.createProject({
    files: capsuleFiles("schema: {}", { "client/index.tsx": client }),
  });
  const { url } = JSON.parse(await project.run("deploy --json"));
  await openProject(page, team.product.link, project);
  await openTab(page, "Publish");
  const [live] = await Promise.all([page.context().waitForEvent("page"), button(page, "Open as owner").click()]);
  await expect(live.getByText("I am Owner")).toBeVisible();
  await page.evaluate(() => fetch("/v1/sign-out", { method: "POST" }));
  await expect(live.getByText("I am Guest")).toBeVisible();
  await live.goto(url);
  await expect(live.getByText("I am Guest")).toBeVisible();
});
