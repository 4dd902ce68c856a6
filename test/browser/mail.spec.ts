import { text } from "node:stream/consumers";
import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { connect } from "../../scripts/bench/socket.ts";
import { serveLoopback } from "../support/loopback.ts";
import { mailFiles } from "../support/mail-app.ts";
import { startMailpit } from "../support/mailpit.ts";
import { startProduct } from "../support/product.ts";
import { answer, button, openProject, openTab } from "./builder-page.ts";
import { expect, test } from "./real-builder.ts";

async function send(appUrl: string, ...messages: object[]) {
  const socket = await connect(appUrl);
  await socket.must({ op: "mutation.run", name: "send", args: messages }).finally(socket.close);
}

const row = (page: Page, subject: string) => page.getByRole("listitem").filter({ hasText: subject });

test("Mail follows Preview's inbox, and shows HTML that can run and load nothing", async ({ page, product }) => {
  const outside = await serveLoopback(() => new Response("Opened"), []);
  let connections = 0;
  outside.server.on("connection", () => connections++);
  const project = await product.owner.createProject({ files: mailFiles() });
  await project.run("build");
  await openProject(page, product.link, project);
  await openTab(page, "Mail");
  await expect(page.getByText("No mail yet")).toBeVisible();

  const html = `<link rel="preconnect" href="${outside.origin}"><link rel="stylesheet" href="${outside.origin}/a.css">
    <meta http-equiv="refresh" content="0;url=${outside.origin}"><style>@import "${outside.origin}/b.css";</style>
    <h1 style="color: rgb(0, 128, 0); background: url(${outside.origin}/c.png)">Booked</h1>
    <img alt="" src="${outside.origin}/d.png"><script>document.body.textContent = "Ran"</script>
    <a href="${outside.origin}/booking">Open</a><iframe src="${outside.origin}"></iframe>`;
  const attachments = [{ filename: "recibo é.txt", content: "Paid" }];
  const message = {
    to: "Ann <ann@example.com>",
    subject: "<b>Your class</b>",
    text: "See https://example.com/a.",
    html,
  };
  await send(product.origin + (await project.detail()).previewUrl, { ...message, attachments });
  await row(page, "<b>Your class</b>").getByRole("link").click();
  await page.reload();
  const frame = page.frameLocator('iframe[title="The message as HTML"]');
  await expect(frame.getByRole("heading", { name: "Booked" })).toHaveCSS("color", "rgb(0, 128, 0)");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: /recibo/ }).click(),
  ]);
  expect([download.suggestedFilename(), await text(await download.createReadStream())]).toEqual([
    "recibo é.txt",
    "Paid",
  ]);
  expect(connections).toBe(0);
  const [opened] = await Promise.all([page.context().waitForEvent("page"), frame.getByRole("link").click()]);
  await expect(opened.getByText("Opened")).toBeVisible();
  await opened.close();
  outside.stop();

  await page.getByRole("radio", { name: "Text" }).check();
  await expect(page.getByRole("link", { name: "https://example.com/a", exact: true })).toBeVisible();
  await page.getByRole("link", { name: "All mail" }).click();
  await button(page, "Discard all").click();
  await answer(page, "Discard");
  await expect(page.getByText("No mail yet")).toBeVisible();
});

test("browse --real shows the mail that its steps caused", { tag: "@slow" }, async ({ checking }) => {
  const project = await checking.owner.createProject({ files: mailFiles() });
  expect(await project.run("browse --real click Greet")).toContain('to ann@example.com, "Welcome": "Hello, Ann"');
});

test("a person tests the server, and follows, retries and discards live mail", { tag: "@slow" }, async ({ page }) => {
  const mailpit = await startMailpit();
  const product = await startProduct({ ...mailpit.settings, SMTP_URL: "" });
  try {
    const project = await product.owner.createProject({ files: mailFiles() });
    const { url } = JSON.parse(await project.run("deploy --json"));
    const note = (to: string, subject: string) => ({ to, subject, text: "Hello" });
    await send(url, note("Ann Lee <ann@example.com>", "Your booking"), note("bob@example.org", "A refused one"));
    await openProject(page, product.link, project);
    await openTab(page, "Publish");
    await page.getByRole("link", { name: "Go to Mail" }).click();
    await expect(page.getByText("No mail server is set")).toBeVisible();

    await product.crashAndRestart(mailpit.settings);
    await expect(row(page, "Your booking")).toContainText("Sent", { timeout: 30_000 });
    await expect(row(page, "A refused one")).toContainText("refused the recipient");
    await mailpit.down();
    await send(url, note("cy@example.com", "A late one"));
    await expect(page.getByText("No connection could be made")).toBeVisible();
    expect((await new AxeBuilder({ page }).include(".pane:not([hidden])").analyze()).violations).toEqual([]);
    await mailpit.up();
    await expect(row(page, "A late one")).toContainText("Sent", { timeout: 30_000 });
    await page.getByRole("radio", { name: "Failed 1" }).check();
    await button(page, "Retry all").click();
    await button(page, /^Discard A refused one/).click();
    await answer(page, "Discard");
    await expect(page.getByText("No failed mail")).toBeVisible();

    await openTab(page, "Publish");
    await page.getByLabel("Send a test message to").fill("me@example.org");
    await button(page, "Test mail").click();
    await expect(page.getByRole("alert")).toContainText("refused the recipient (550");
    await page.getByLabel("Send a test message to").fill("me@example.com");
    await button(page, "Test mail").click();
    await expect(page.getByText("took a message for me@example.com")).toBeVisible();
    expect(await mailpit.messages("me@example.com")).toHaveLength(1);
  } finally {
    await Promise.all([product.stop(), mailpit.stop()]);
  }
});
