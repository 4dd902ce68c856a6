// The baseline's side: npm and Vite, in a folder outside the project.
import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Page } from "@playwright/test";
import type { Files } from "./capsules.ts";

export const VITE_FILES: Files = {
  "package.json": readFileSync(join(import.meta.dirname, "baseline/package.json"), "utf8"),
  "index.html": '<!doctype html><div id="app"></div><script type="module" src="/main.jsx"></script>',
  "main.jsx": `import { render } from "preact"; import "./style.css"; import { App } from "./client/index";
render(<App />, document.getElementById("app"));`,
  "style.css": '@import "tailwindcss" source(none);\n@source "./client";\n',
  "client-stub.js": "export const createClient = () => ({ useQuery: () => [] });",
  "vite.config.js": `import preact from "@preact/preset-vite"; import tailwind from "@tailwindcss/vite";
export default { plugins: [preact(), tailwind()],
  resolve: { alias: { "lakebed/client": "/client-stub.js", "capsule/client": "/client-stub.js" } } };`,
};

export const VITE = "node_modules/vite/bin/vite.js";

export const install = (cwd: string, ...args: string[]): unknown =>
  execFileSync("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", ...args], { cwd, stdio: "pipe" });

/** Starts the dev server and opens it. It gives the way to stop it. */
export async function startVite(cwd: string, page: Page): Promise<() => void> {
  const vite = spawn(process.execPath, [VITE, "--host", "127.0.0.1"], {
    cwd,
    env: { ...process.env, NO_COLOR: "1" },
    stdio: ["pipe", "pipe", "inherit"],
  });
  for await (const line of createInterface(vite.stdout)) {
    const url = /http:\S+/.exec(line)?.[0];
    if (!url) continue;
    await page.goto(url, { waitUntil: "commit" });
    break;
  }
  vite.stdout.resume();
  return () => vite.kill();
}
