// The booking starter, live, with a real mail server and the stand-in for Stripe.
import type { Page } from "@playwright/test";
import { startMailpit } from "../support/mailpit.ts";
import { startProduct } from "../support/product.ts";
import { TEST_KEY } from "../support/stripe/index.ts";
import { startStripe } from "../support/stripe/serve.ts";
import { button } from "./builder-page.ts";
import { expect, test } from "./fixtures.ts";

const [MEMBER, OWNER, PASSWORD] = ["member@example.com", "owner@example.com", "warm mats at dawn"];

async function enter(page: Page, email: string, action: string) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await button(page, action).click();
}

test("a member goes from signing up to a reminder, and the owner sees the money", async ({ page, browser }) => {
  const [mailpit, stripe] = await Promise.all([startMailpit(), startStripe()]);
  const product = await startProduct({ ...mailpit.settings, ...stripe.settings });
  const subjects = async () => (await mailpit.messages(MEMBER)).map(({ Subject }) => Subject);
  try {
    const { owner } = product;
    const project = await owner.createProject({ starter: "booking" });
    await owner.json("PUT", `${project.path}/connections/payments`, { key: TEST_KEY });
    const { siteUrl } = JSON.parse(await project.run("deploy --force --json"));
    await owner.json("PUT", `${project.path}/live/owner`, { email: OWNER, password: PASSWORD });

    await page.goto(siteUrl);
    await page.getByRole("link", { name: "Sign in" }).click();
    await button(page, "Create an account").click();
    await enter(page, MEMBER, "Sign up");
    await expect.poll(subjects).toHaveLength(1);
    await page.getByLabel("Code").fill((await mailpit.messages(MEMBER))[0].Text.match(/\d{8}/)[0]);
    await button(page, "Continue").click();
    await page.getByRole("link", { name: "Buy a pack" }).click();
    await button(page, "Buy: Five classes").click();
    await button(page, "Pay").click();
    await expect(page.getByText("5 classes left")).toBeVisible();
    await page.getByRole("link", { name: "Book a class" }).click();
    await button(page, /^Book: /)
      .last()
      .click();
    await expect.poll(subjects).toContain("You are booked: Slow and strong");

    const { jobs } = await owner.json("GET", `${project.path}/apps/live/jobs`);
    const reminder = jobs.find(({ name }) => name === "remind");
    await owner.json("POST", `${project.path}/apps/live/jobs/${reminder.id}/run`);
    await expect.poll(subjects).toContain("Reminder: Slow and strong");

    const phone = await (await browser.newContext({ viewport: { width: 375, height: 800 } })).newPage();
    await phone.goto(`${siteUrl}account`);
    await enter(phone, OWNER, "Sign in");
    await phone.getByRole("link", { name: "Staff" }).click();
    await expect(phone.getByText("€65 in 8 weeks, after refunds")).toBeVisible();
    await expect(phone.getByText(MEMBER)).toBeVisible();
    await phone.context().close();
    expect(stripe.faults).toEqual([]);
  } finally {
    await product.stop();
    await mailpit.stop();
    stripe.stop();
  }
});
