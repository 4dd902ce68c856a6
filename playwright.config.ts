import { defineConfig } from "@playwright/test";
import { findProgram, lightChromium } from "./test/support/engines/programs.ts";

const DISABLED_FEATURES = [
  // Each new context would load the address bar's two popups, which is a quarter of a short test's work.
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  // Chromium reads only the last such list, so these repeat what Playwright turns off on Linux.
  "AimEnabled",
  "AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "PreconnectToSearch",
  "SuppressFullscreenFromUnfocusedView",
  "ThirdPartyStoragePartitioning",
];
const args = ["--disable-quic", "--disable-gpu", `--disable-features=${DISABLED_FEATURES}`];

/** These try the builder's page, and need no window around it. The rest try what a browser lets an app do. */
const PAGE_SPECS =
  /\/(?:builder|check-warnings|code|first-message|github|history|nothing-lost|preview-swap|publish|select|shared|workbench)[\w-]*\.spec\.ts$/;

export default defineConfig({
  testDir: "test/browser",
  workers: 2,
  grepInvert: process.env.SLOW ? undefined : /@slow/,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: { launchOptions: { executablePath: findProgram("Chromium"), args } },
  projects: [
    { name: "page", testMatch: PAGE_SPECS, use: { launchOptions: { executablePath: lightChromium(), args } } },
    { name: "apps", testIgnore: PAGE_SPECS },
  ],
});
