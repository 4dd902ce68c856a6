import { readFileSync } from "node:fs";
import { button, openProject, previewAs, previewOf } from "./builder-page.ts";
import { expect, test } from "./fixtures.ts";

const COUNTER = `
import { useState } from "preact/hooks";
export function App() {
  const [clicks, setClicks] = useState(0);
  return (
    <main>
      <button onClick={() => setClicks(clicks + 1)}>First, {clicks} clicks</button>
      <button onClick={() => { throw new Error("<i>It broke</i>"); }}>Break</button>
    </main>
  );
}`;

test("the address bar follows the app and steers it", { tag: "@slow" }, async ({ page, product }) => {
  await openProject(page, product.link, await product.owner.createProject({ starter: "tracker" }));
  const app = previewOf(page);
  const address = page.getByLabel("Address");

  await app.getByRole("link", { name: "Add a dark theme" }).click();
  await expect(address).toHaveValue("/issues/6");
  await button(page, "Back").click();
  await expect(address).toHaveValue("/");
  await button(page, "Forward").click();
  await expect(app.getByRole("heading", { name: "Add a dark theme" })).toBeVisible();

  await address.fill("new");
  await address.press("Enter");
  await app.getByLabel("Title").fill("Half typed");
  await button(page, "Reload").click();
  await expect(app.getByLabel("Title")).toHaveValue("");
  await expect(address).toHaveValue("/new");
});

test("test users each have their own rows, until the data is reset", async ({ page, product }) => {
  await openProject(page, product.link, await product.owner.createProject({ starter: "todos" }));
  const app = previewOf(page);
  await app.getByLabel("New todo").fill("The guest's");
  await page.keyboard.press("Enter");
  await expect(app.getByRole("listitem")).toHaveCount(1);

  await button(page, "Preview as: Guest").click();
  await page.getByLabel("Another test user").fill("Carol");
  await page.keyboard.press("Enter");
  await expect(app.getByText("Nothing to do yet")).toBeVisible();
  await expect(button(page, "Preview as: Carol")).toBeVisible();
  await previewAs(page, "Guest");
  await expect(app.getByText("The guest's")).toBeVisible();

  await page.getByRole("link", { name: "Data" }).click();
  await button(page, "Reset data…").click();
  await button(page, "Reset").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.getByRole("link", { name: "Preview", exact: true }).click();
  await expect(app.getByText("Nothing to do yet")).toBeVisible();
});

test("the test user Owner is the sign-up sheet's organiser, and downloads its CSV", { tag: "@slow" }, async ({
  page,
  product,
}) => {
  await openProject(page, product.link, await product.owner.createProject({ starter: "signup-sheet" }));
  const app = previewOf(page);
  await app.getByRole("region", { name: "Serve lunch" }).getByRole("button", { name: "Sign up" }).click();
  await app.getByLabel("Name").fill("Alice");
  await app.getByLabel("Email").fill("alice@example.test");
  await app.getByRole("button", { name: "Confirm" }).click();
  await expect(app.getByText("Alice (you)")).toBeVisible();
  await app.getByRole("link", { name: "Organiser" }).click();
  await expect(app.getByText("This page is for the organiser.")).toBeVisible();

  await previewAs(page, "Owner");
  const [download] = await Promise.all([page.waitForEvent("download"), app.getByText("Download CSV").click()]);
  expect(download.suggestedFilename()).toBe("signups.csv");
  expect(readFileSync(await download.path(), "utf8")).toContain('"Alice","alice@example.test"');
});

test("Ctrl+Enter rebuilds and reruns, from the page and from inside the app", { tag: "@slow" }, async ({
  page,
  product,
}) => {
  const project = await product.owner.createProject();
  await project.write({ "client/index.tsx": COUNTER });
  await project.run("build");
  await openProject(page, product.link, project);
  const app = previewOf(page);
  const idle = () => expect(button(page, "Build")).toBeEnabled();

  await app.getByText("First, 0 clicks").click();
  await expect(app.getByText("First, 1 clicks")).toBeVisible();
  await idle();
  await page.getByLabel("Message", { exact: true }).press("Control+Enter");
  await expect(app.getByText("First, 0 clicks")).toBeVisible();

  await project.write({ "client/index.tsx": COUNTER.replace("First", "Second") });
  await idle();
  await app.getByText("First, 0 clicks").press("Control+Enter");
  await expect(app.getByText("Second, 0 clicks")).toBeVisible();
});

test("a failed build shows its error while the last good one runs", async ({ page, product }) => {
  const project = await product.owner.createProject();
  await project.write({ "client/index.tsx": COUNTER });
  await project.run("build");
  await openProject(page, product.link, project);
  await previewOf(page).getByText("First, 0 clicks").click();

  await project.write({ "client/index.tsx": "export function App( {" });
  await button(page, "Build").click();
  await expect(page.getByRole("alert")).toContainText(/showing the last good one.*client\/index\.tsx:1:\d+/);
  await previewOf(page).getByText("First, 1 clicks").click();

  await project.write({ "client/index.tsx": COUNTER.replace("First", "Mended") });
  await button(page, "Build").click();
  await expect(previewOf(page).getByText("Mended, 0 clicks")).toBeVisible();
  await expect(page.getByRole("alert")).toBeHidden();
});

test("an app's error is one line of text, and only the trusted page is heard", async ({ page, product }) => {
  const project = await product.owner.createProject();
  const direct = 'top?.postMessage({ type: "error", message: "Sent past the trusted page" }, "*");';
  await project.write({ "client/index.tsx": direct + COUNTER });
  await project.run("build");
  await openProject(page, product.link, project);

  await previewOf(page).getByText("Break").dblclick();
  await expect(page.getByRole("alert")).toHaveText(/^App error.*<i>It broke<\/i>Fix$/);
  await button(page, "Dismiss").click();
  await expect(page.getByRole("alert")).toBeHidden();
});
