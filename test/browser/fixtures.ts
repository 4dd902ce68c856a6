import { test as base } from "@playwright/test";
import { startProduct } from "../support/product.ts";

export { expect } from "@playwright/test";

/** `product` is one running builder that tests share. A test that restarts or reconfigures it starts its own. */
export const test = base.extend({
  product: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const product = await startProduct();
      await use(product);
      await product.stop();
    },
    { scope: "worker" },
  ],
});
