import { test as base } from "@playwright/test";
import { startProduct } from "../support/product.ts";

export { expect } from "@playwright/test";

/** The two ways in which a builder shows its apps, and the settings that choose each. */
export const MODES = { origin: { APPS_DOMAIN: "localhost" }, frame: { APPS_DOMAIN: "none" } };

/** For a test that runs in several places, of which the others show most of what could break. */
export const slowIf = (isSlow: boolean) => ({ tag: isSlow ? ["@slow"] : [] });

const shared = (settings: Record<string, string>) => [
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async ({}, use) => {
    const product = await startProduct(settings);
    await use(product);
    await product.stop();
  },
  { scope: "worker" },
];

/**
 * `product` is one running builder that tests share, as `npm start` gives it, and `framing` one that frames its apps.
 * `builders` has both, by mode. A test that restarts or reconfigures a builder starts its own.
 */
export const test = base.extend({
  product: shared({}),
  framing: shared(MODES.frame),
  builders: [({ product, framing }, use) => use({ origin: product, frame: framing }), { scope: "worker" }],
});
