import type { Page } from "@playwright/test";
import { startProduct } from "../support/product.ts";
import { SHOP, SHOP_PAGE_TEST } from "../support/shop.ts";
import { TEST_KEY } from "../support/stripe/index.ts";
import { startStripe } from "../support/stripe/serve.ts";
import { answer, appOf, button, openProject, openTab, previewOf } from "./builder-page.ts";
import { MODES, slowIf } from "./fixtures.ts";
import { ask, expect, test, writes } from "./real-builder.ts";

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true }).last();

for (const [mode, settings] of Object.entries(MODES)) {
  test(
    `a visitor pays in Preview and at Stripe, and the owner refunds (${mode})`,
    slowIf(mode === "frame"),
    async ({ page }) => {
      const stripe = await startStripe();
      const product = await startProduct({ ...settings, ...stripe.settings });
      try {
        const project = await product.owner.createProject({ files: SHOP });
        const { siteUrl } = JSON.parse(await project.run("build >/dev/null && deploy --force --json"));
        await openProject(page, product.link, project);
        await previewOf(page).getByRole("button", { name: "Subscribe" }).click();
        const checkout = page.frameLocator('iframe[title="Preview"]');
        await expect(checkout.getByText("Pretend checkout.")).toBeVisible();
        await checkout.getByRole("button", { name: "Pay" }).click();
        await expect(previewOf(page).getByRole("main")).toContainText(/Thank you.*onPaid 9000onSubscriptionChanged/);
        await openTab(page, "Payments");
        await button(page, "Fail a renewal").click();
        await expect(region(page, "Checkouts")).toContainText("Past due");

        await page.getByRole("radio", { name: "Live app" }).check();
        await page.getByLabel("Stripe secret key").fill(TEST_KEY);
        await button(page, "Connect Stripe").click();
        await expect(page.getByText("Stripe is in test mode")).toBeVisible();

        const visitor = await page.context().newPage();
        const app = mode === "frame" ? appOf(visitor) : visitor;
        await visitor.goto(siteUrl);
        await app.getByRole("button", { name: "Buy" }).click();
        await button(visitor, "Pay").click();
        await expect(app.getByRole("main")).toContainText(/Thank you.*onPaid 9000/);

        await page.bringToFront();
        await expect(region(page, "Checkouts")).toContainText("$90.00 Ten <b>classes</b> × 2Paid");
        await button(page, "Refund").click();
        await answer(page, "Refund", "12.50");
        await expect(region(page, "Checkouts")).toContainText("Refunded $12.50");
        await expect(app.getByRole("main")).toContainText("onRefunded 1250");

        await visitor.bringToFront();
        await app.getByRole("button", { name: "Subscribe" }).click();
        await button(visitor, "Pay").click();
        await expect(app.getByRole("main")).toContainText("onSubscriptionChanged");
        await page.bringToFront();
        for (const [tab, action] of [
          ["Publish", "Take down"],
          ["Settings", "Delete"],
        ]) {
          await openTab(page, tab);
          await button(page, action).click();
          await expect(page.getByRole("dialog")).toContainText("Stripe goes on charging 1 subscription.");
          await page.keyboard.press("Escape");
        }
        expect(stripe.faults).toEqual([]);
      } finally {
        await product.stop();
        stripe.stop();
      }
    },
  );
}

async function clicksThrough({ owner, model }) {
  const project = await owner.createProject({ files: SHOP });
  expect(await project.run("browse --real click Buy click Pay")).toContain("onPaid 9000");
  // The shop shows everyone what its hooks heard.
  const server = SHOP["server/index.ts"].replace("heard: query", "// public: it is a test's\nheard: query");
  model.play(writes({ "server/index.ts": server, "tests/page.test.ts": SHOP_PAGE_TEST }), { text: "Done" });
  const { checks } = await ask(owner, project);
  expect(checks.find(({ name }) => name === "real browser")).toMatchObject({
    ok: true,
    output: expect.stringContaining("ran 1 page test"),
  });
}

test("the real browser's checks click through the pretend checkout", ({ checking }) => clicksThrough(checking));

test("so they do in a frame", { tag: "@slow" }, ({ operators }) => clicksThrough(operators));
