// Runs in Chromium. It finds and prints elements with the product's own code, on the browser's real layout.
import { isDisabled, useLayout } from "../../../src/sdk/headless/accessibility.ts";
import { guessedLayout } from "../../../src/sdk/headless/guessed-layout.ts";
import { locate } from "../../../src/sdk/headless/locate.ts";
import { outline } from "../../../src/sdk/headless/outline.ts";

useLayout({
  // Where lines break is the outline's style, and no claim about the page.
  ...guessedLayout,
  isHidden(element) {
    const { display, visibility } = getComputedStyle(element);
    return display === "none" || visibility === "hidden";
  },
});

Object.assign(globalThis, { reader: { isDisabled, locate, outline } });
