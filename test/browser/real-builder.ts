import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findProgram } from "../support/engines/programs.ts";
import { startProduct } from "../support/product.ts";
import { MODEL_KEY, startScriptedModel, writeFile } from "../support/scripted-model.ts";
import { test as base, expect } from "./fixtures.ts";

export { expect };

export const MODEL = { provider: "opencode", id: "muse-spark-1.3" };

/** An empty setting has the builder find a browser by itself. */
export const FINDS_BROWSER = { BROWSER_CDP_URL: "" };

/** A browser such as an operator would name in BROWSER_CDP_URL. Nothing about it keeps it off the network. */
export async function startOperatorsBrowser() {
  const profile = mkdtempSync(join(tmpdir(), "operators-browser-"));
  const flags = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--no-startup-window",
    "--disable-background-networking",
  ];
  const child = spawn(findProgram("Chromium"), [...flags, "--remote-debugging-port=0", `--user-data-dir=${profile}`]);
  const socketUrl = await new Promise<string>((resolve) => {
    child.stderr.on("data", (text) => /ws:\S+/.test(text) && resolve(/ws:\S+/.exec(text)[0]));
  });
  async function stop() {
    if (child.kill()) await once(child, "close");
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
  return { url: `http://${new URL(socketUrl).host}`, socketUrl, stop };
}

/** Sends a message, and gives its run once that has ended. */
export async function ask(owner, project, fields = {}) {
  const body = { text: "Go on", model: MODEL, ...fields };
  const { runId } = await owner.json("POST", `${project.path}/messages`, body, { "x-model-key": MODEL_KEY });
  const read = () => owner.json("GET", `${project.path}/runs/${runId}`);
  await expect
    .poll(async () => (await read()).status, { timeout: 110_000, intervals: [200] })
    .not.toMatch(/queued|running/);
  return read();
}

export const writes = (files: Record<string, string>) => ({
  calls: Object.entries(files).map(([path, text]) => writeFile(path, text)),
});

/** `checking` finds its own browser, and gives apps hosts. `operators` is given a browser, and frames its apps. */
export const test = base.extend({
  checking: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const model = await startScriptedModel();
      const product = await startProduct({ ...model.settings, ...FINDS_BROWSER, TZ: "Asia/Tokyo" });
      await use({ model, product, owner: product.owner });
      await Promise.all([product.stop(), model.stop()]);
    },
    { scope: "worker" },
  ],
  operators: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const [model, browser] = await Promise.all([startScriptedModel(), startOperatorsBrowser()]);
      const product = await startProduct({ ...model.settings, BROWSER_CDP_URL: browser.url, APPS_DOMAIN: "none" });
      await use({ model, product, owner: product.owner });
      await Promise.all([product.stop(), model.stop(), browser.stop()]);
    },
    { scope: "worker" },
  ],
});
