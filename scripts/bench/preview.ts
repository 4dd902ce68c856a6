import { execFileSync, spawn } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Page } from "@playwright/test";
import config from "../../playwright.config.ts";
import { OWNER_KEY } from "../../test/support/owner-key.ts";
import { capsuleOf, EDITED, type Files, SIZES, titleOf } from "./capsules.ts";
import { compare } from "./measure.ts";
import { folderOf, type Rig, writeFiles, zipOf } from "./rig.ts";

/** Between edits, as between a person's. */
const REST_MS = 400;

const VITE_FILES: Files = {
  "package.json": readFileSync(join(import.meta.dirname, "baseline/package.json"), "utf8"),
  "index.html": '<!doctype html><div id="app"></div><script type="module" src="/main.jsx"></script>',
  "main.jsx": `import { render } from "preact"; import "./style.css"; import { App } from "./client/index";
render(<App />, document.getElementById("app"));`,
  "style.css": '@import "tailwindcss" source(none);\n@source "./client";\n',
  "client-stub.js": "export const createClient = () => ({ useQuery: () => [] });",
  "vite.config.js": `import preact from "@preact/preset-vite"; import tailwind from "@tailwindcss/vite";
export default { plugins: [preact(), tailwind()], resolve: { alias: { "lakebed/client": "/client-stub.js" } } };`,
};

/** Runs in every frame. It logs the time at which the title first has both a round's words and that round's size. */
const WATCH_TITLE = `{
  let last;
  const look = () => {
    const title = document.querySelector("h1");
    const round = /^Edit (\\d+)/.exec(title?.textContent ?? "")?.[1];
    if (round === undefined || round === last || getComputedStyle(title).fontSize !== 20 + Number(round) + "px") return;
    last = round;
    console.debug("shown " + round + " " + Date.now());
  };
  new MutationObserver(look).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
}`;

async function untilShown(page: Page, round: number, act: () => unknown): Promise<number> {
  const shown = page.waitForEvent("console", {
    predicate: (message) => message.text().startsWith(`shown ${round} `),
    timeout: 120_000,
  });
  const start = Date.now();
  await act();
  const ms = Number((await shown).text().split(" ")[2]) - start;
  await sleep(REST_MS);
  return ms;
}

const install = (cwd: string) =>
  execFileSync("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund"], { cwd, stdio: "pipe" });

async function startVite(cwd: string, page: Page): Promise<() => void> {
  const vite = spawn(process.execPath, ["node_modules/vite/bin/vite.js", "--host", "127.0.0.1"], {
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

async function withPages(rig: Rig, work: (builder: Page, laptop: Page) => Promise<void>): Promise<void> {
  const browser = await chromium.launch(config.use?.launchOptions);
  try {
    const [builder, laptop] = [await browser.newPage(), await browser.newPage()];
    for (const page of [builder, laptop]) await page.addInitScript(WATCH_TITLE);
    await builder.goto(`${rig.origin}/#key=${OWNER_KEY}`);
    await builder.getByLabel("Describe your app").waitFor();
    await work(builder, laptop);
  } finally {
    await browser.close();
  }
}

export const saveToPreview = (rig: Rig): Promise<void> =>
  withPages(rig, async (builder, laptop) => {
    for (const size of SIZES) {
      const [project, folder] = [await rig.projectOf(capsuleOf(size)), folderOf({ ...capsuleOf(size), ...VITE_FILES })];
      install(folder);
      let stopVite = () => {};
      await untilShown(builder, 0, () => builder.goto(`${rig.origin}/projects/${project.id}`));
      await untilShown(laptop, 0, async () => {
        stopVite = await startVite(folder, laptop);
      });
      const edit = (round: number) => ({ [EDITED]: titleOf(size + round) });
      await compare({
        work: `Save to styled text in Preview, ${size} files`,
        target: 1.5,
        rounds: 20,
        warmUps: 5,
        // The same two requests as the editor makes.
        ours: (round) =>
          untilShown(builder, size + round, async () => {
            await project.write(edit(round));
            await rig.owner.json("POST", `${project.path}/commands/build`);
          }),
        baseline: (round) => untilShown(laptop, size + round, () => writeFiles(folder, edit(round))),
      }).finally(stopVite);
    }
  });

export const newProject = (rig: Rig): Promise<void> =>
  withPages(rig, async (builder, laptop) => {
    for (const size of SIZES) {
      await compare({
        work: `New project to Preview, ${size} files`,
        target: 0.1,
        rounds: 7,
        warmUps: 1,
        async ours(round) {
          const zip = await zipOf(capsuleOf(size, `new ${size} ${round}`));
          await builder.getByRole("link", { name: /All projects|Capsule Builder/ }).click();
          const picker = builder.locator("input[accept='.zip']");
          await picker.waitFor({ state: "attached" });
          return untilShown(builder, 0, () =>
            picker.setInputFiles({ name: "app.zip", mimeType: "application/zip", buffer: Buffer.from(zip) }),
          );
        },
        async baseline() {
          const folder = folderOf({ ...capsuleOf(size), ...VITE_FILES });
          let stopVite = () => {};
          const ms = await untilShown(laptop, 0, async () => {
            install(folder);
            stopVite = await startVite(folder, laptop);
          });
          await laptop.goto("about:blank");
          stopVite();
          rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
          return ms;
        },
      });
    }
  });
