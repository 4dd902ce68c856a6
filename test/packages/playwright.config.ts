import { defineConfig } from "@playwright/test";
import browser from "../../playwright.config.ts";

const { launchOptions } = browser.use ?? {};
/** With no graphics card, Chromium draws WebGL in software only when it is asked to. */
const args = [...(launchOptions?.args ?? []), "--enable-unsafe-swiftshader"];

export default defineConfig({
  ...browser,
  testDir: ".",
  outputDir: "../../test-results",
  projects: undefined,
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 15_000 },
  use: { launchOptions: { ...launchOptions, args } },
});
