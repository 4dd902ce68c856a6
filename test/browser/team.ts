import type { Page } from "@playwright/test";
import { startGitHub } from "../support/github/index.ts";
import { startProduct } from "../support/product.ts";
import { MODEL_KEY, startScriptedModel } from "../support/scripted-model.ts";
import { button } from "./builder-page.ts";
import { test as base } from "./fixtures.ts";

export { expect } from "./fixtures.ts";

/** `team` is a running builder with sign-in through a stand-in `github`, and a scripted `model` that needs no key. */
export const test = base.extend({
  team: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const [github, model] = [await startGitHub(), await startScriptedModel()];
      const settings = { ALLOWED_GITHUB_USERS: "alice,bob", OPENCODE_ZEN_KEY: MODEL_KEY };
      const product = await startProduct({ ...github.hosts, ...github.app, ...model.settings, ...settings });
      await use({ github, model, product });
      await Promise.all([product.stop(), model.stop(), github.stop()]);
    },
    { scope: "worker" },
  ],
});

export async function signInAs(page: Page, login: string, url: string) {
  await page.goto(url);
  await button(page, "Sign in with GitHub").click();
  await page.getByRole("link", { name: `Authorize as ${login}` }).click();
}
