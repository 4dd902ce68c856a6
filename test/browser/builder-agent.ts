import type { Page } from "@playwright/test";
import { startProduct } from "../support/product.ts";
import { MODEL_KEY, startScriptedModel } from "../support/scripted-model.ts";
import { button } from "./builder-page.ts";
import { test as base } from "./fixtures.ts";

export { expect } from "./fixtures.ts";

/** `agent` is a running builder whose OpenCode is a scripted `model`. */
export const test = base.extend({
  agent: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const model = await startScriptedModel();
      const product = await startProduct(model.settings);
      await use({ model, product });
      await product.stop();
      await model.stop();
    },
    { scope: "worker" },
  ],
});

export const composer = (page: Page) => page.getByLabel("Message", { exact: true });

/** Answers the open key dialog. */
export async function giveKey(page: Page, key = MODEL_KEY) {
  await page.getByLabel("API key").fill(key);
  await button(page, "Save key").click();
}

export async function addKey(page: Page, key = MODEL_KEY) {
  await button(page, /^Add key for/).click();
  await giveKey(page, key);
}

export async function say(page: Page, text: string) {
  await composer(page).fill(text);
  await button(page, "Send").click();
}
