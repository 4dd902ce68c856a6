import { gzipSync } from "node:zlib";
import { OWNER_KEY } from "../support/owner-key.ts";
import { button, openProject, previewOf } from "./builder-page.ts";
import { expect, test } from "./fixtures.ts";

test("the printed link signs in, and leaves no key in the address", async ({ page, product }) => {
  await page.goto(product.link);
  await expect(page.getByLabel("Describe your app")).toBeFocused();
  expect(page.url()).toBe(`${product.origin}/`);

  await page.reload();
  await button(page, "Account and theme").click();
  await button(page, "Sign out").click();
  await expect(page.getByLabel("Owner key")).toBeVisible();
  await page.reload();
  await expect(page.getByLabel("Owner key")).toBeVisible();
});

test("the form refuses a wrong key, then opens the page that was asked for", async ({ page, product }) => {
  const project = await product.owner.createProject({ name: "<b>Plans</b>" });
  await page.goto(`${product.origin}/projects/${project.id}#key=wrong`);
  await expect(page.getByRole("alert")).toHaveText("That key is not right");

  await page.getByLabel("Owner key").fill(OWNER_KEY);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("<b>Plans</b>");
});

test("the first screen loads under 100 KB of JavaScript, all its own, within its policy", async ({ page, product }) => {
  const scripts: Promise<Buffer>[] = [];
  const origins = new Set<string>();
  const complaints: string[] = [];
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  page.on("response", (response) => response.request().resourceType() === "script" && scripts.push(response.body()));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  await page.goto(product.link);
  await expect(button(page, /^Todos/)).toBeVisible();

  const bytes = gzipSync(Buffer.concat(await Promise.all(scripts))).length;
  expect(bytes).toBeGreaterThan(10_000);
  expect(bytes).toBeLessThan(100_000);
  expect([...origins]).toEqual([product.origin]);
  expect(complaints).toEqual([]);
});

test("with no key, a person opens a starter, uses it and deploys it", async ({ page, product }) => {
  await page.goto(product.link);
  await button(page, /^Todos/).click();
  await previewOf(page).getByLabel("New todo").fill("Only in Preview");
  await page.keyboard.press("Enter");
  await expect(previewOf(page).getByRole("checkbox", { name: "Only in Preview" })).toBeVisible();

  await button(page, "Deploy").click();
  const dialog = page.getByRole("dialog", { name: "Your app is live" });
  await expect(dialog).toContainText("http://todos");
  await expect(dialog).toContainText("works only on this computer");
  const [live] = await Promise.all([page.context().waitForEvent("page"), dialog.getByText("Open the app").click()]);
  await expect(live.getByText("Nothing to do yet")).toBeVisible();

  await page.keyboard.press("Escape");
  await expect(page.getByRole("link", { name: "Live app", exact: true })).toHaveAttribute("href", live.url());
  await page.getByRole("link", { name: "All projects" }).click();
  await expect(page.getByRole("link", { name: "Todos" }).first()).toBeVisible();
  await page.goBack();
  await expect(previewOf(page).getByRole("checkbox", { name: "Only in Preview" })).toBeVisible();
});

test("a refused deploy says why and can be forced, and a later build shows as ahead", async ({ page, product }) => {
  const project = await product.owner.createProject();
  await project.write({ "shared/count.ts": 'export const count: number = "one";\n' });
  await openProject(page, product.link, project);

  await button(page, "Deploy").click();
  await expect(page.getByRole("dialog")).toContainText("shared/count.ts:1:14");
  await button(page, "Deploy anyway").click();
  await expect(page.getByRole("dialog", { name: "Your app is live" })).toContainText("without passing its checks");
  await button(page, "Close").click();
  await expect(page.getByRole("link", { name: "Live app", exact: true })).toBeVisible();

  await project.run("sed -i 's/will appear/now appears/' server/index.ts && build");
  await expect(page.getByRole("link", { name: "Live app, older than Preview" })).toBeVisible();
});

test("hosts are allowed and removed, and a wrong one is explained", async ({ page, product }) => {
  const project = await product.owner.createProject();
  await openProject(page, product.link, project);
  await page.getByRole("link", { name: "Publish" }).click();
  const host = page.getByLabel("Host", { exact: true });

  await host.fill("https://api.example.test/v1");
  await host.press("Enter");
  await expect(page.getByRole("alert")).toHaveText(/^Give a host such as/);
  await host.fill("API.example.test");
  await host.press("Enter");
  await expect(button(page, "Remove api.example.test")).toBeVisible();
  expect((await project.detail()).allowedHosts).toEqual(["api.example.test"]);

  await page.reload();
  await button(page, "Remove api.example.test").click();
  await expect(button(page, "Remove api.example.test")).toBeHidden();
  expect((await project.detail()).allowedHosts).toEqual([]);
});

test("a project that does not exist offers the way back", async ({ page, product }) => {
  await openProject(page, product.link, { id: "0".repeat(20) });
  await expect(page.getByText("There is no such project")).toBeVisible();
  await page.getByRole("link", { name: "Back to your projects" }).click();
  await expect(page.getByLabel("Describe your app")).toBeVisible();
});

test("the theme follows the system until one is picked", { tag: "@slow" }, async ({ page, product }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(product.link);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await button(page, "Account and theme").click();
  const dark = await background();

  await page.getByRole("radio", { name: "Light" }).check();
  const light = await background();
  expect(light).not.toBe(dark);
  await page.reload();
  await expect.poll(background).toBe(light);
});

test("a phone shows one pane at a time, with no sideways scroll", { tag: "@slow" }, async ({ page, product }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  const width = () => page.evaluate(() => document.documentElement.scrollWidth);
  const project = await product.owner.createProject({ name: "A name much too long to fit on a phone's top bar" });
  await project.run("deploy");
  await page.goto(product.link);
  await expect(button(page, /^Todos/)).toBeVisible();
  expect(await width()).toBe(375);

  await page.getByRole("link", { name: /^A name much too long/ }).click();
  await expect(page.getByLabel("Message", { exact: true })).toBeVisible();
  await expect(page.getByLabel("Address")).toBeHidden();
  expect(await width()).toBe(375);

  await page.getByRole("link", { name: "Preview", exact: true }).click();
  await expect(previewOf(page).getByText("Your app will appear here.")).toBeVisible();
  await expect(page.getByLabel("Message", { exact: true })).toBeHidden();
  expect(await width()).toBe(375);
});
