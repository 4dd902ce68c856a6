import { defineConfig } from "@playwright/test";
import { findProgram } from "./test/support/engines/programs.ts";

export default defineConfig({
  testDir: "test/browser",
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: { launchOptions: { executablePath: findProgram("Chromium"), args: ["--disable-quic", "--disable-gpu"] } },
});
