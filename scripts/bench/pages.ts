import { execFileSync } from "node:child_process";
import { globSync, readdirSync, readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Browser } from "@playwright/test";
import { lookup } from "mrmime";
import { findProgram } from "../../test/support/engines/programs.ts";
import { fetchHost } from "../../test/support/hosts.ts";
import { BOOKS, CATALOGUE, STATIC_CLIENT } from "./catalogue.ts";
import { install, VITE, VITE_FILES } from "./laptop.ts";
import { compare, median, timed } from "./measure.ts";
import { folderOf, type Project, type Rig } from "./rig.ts";
import { withBrowser } from "./screen.ts";

const NETWORK = { offline: false, latency: 150, downloadThroughput: 1.6e6 / 8, uploadThroughput: 0.75e6 / 8 };

/** An impatient visitor, who presses the button from the moment that it is there. Times are from the navigation's start. */
const VISITOR = `globalThis.times = Promise.all([
  new Promise((painted) => new PerformanceObserver((list) => painted(list.getEntries()[0].startTime)).observe({ type: "element" })),
  new Promise((opened) => {
    const timer = setInterval(() => {
      if (!document.querySelector("aside")) return document.querySelector("button")?.click();
      clearInterval(timer);
      opened(performance.now());
    }, 10);
  }),
]).then(([data, click]) => ({ data, click }));`;

const siteUrlOf = async (project: Project): Promise<string> => JSON.parse(await project.run("deploy --json")).siteUrl;

async function deployCatalogue(rig: Rig): Promise<string> {
  const url = await siteUrlOf(await rig.projectOf(CATALOGUE));
  for (const book of BOOKS) await fetchHost(`${url}api/books`, { method: "POST", body: JSON.stringify(book) });
  return url;
}

/** Vite's production build of the same client, from memory and compressed ahead, as a CDN has it. */
async function serveStatic(): Promise<Server> {
  const cwd = folderOf({
    ...CATALOGUE,
    ...VITE_FILES,
    "client-stub.js": STATIC_CLIENT,
    "public/books.json": JSON.stringify(BOOKS),
  });
  install(cwd);
  execFileSync(process.execPath, [VITE, "build"], { cwd, stdio: "pipe" });
  const paths = globSync("**/*.*", { cwd: join(cwd, "dist") });
  const files = new Map(paths.map((path) => [`/${path}`, gzipSync(readFileSync(join(cwd, "dist", path)))]));
  const server = createServer(({ url = "" }, response) => {
    const path = url === "/" ? "/index.html" : url;
    if (!files.has(path)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": lookup(path), "content-encoding": "gzip" }).end(files.get(path));
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  return server;
}

async function firstVisitTo(browser: Browser, url: string): Promise<{ data: number; click: number }> {
  const page = await browser.newPage();
  try {
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Network.enable");
    await devtools.send("Network.emulateNetworkConditions", NETWORK);
    await page.addInitScript(VISITOR);
    await page.goto(url, { waitUntil: "commit" });
    return await page.evaluate("times");
  } finally {
    await page.close();
  }
}

export async function firstVisit(rig: Rig): Promise<void> {
  const [ours, server] = [await deployCatalogue(rig), await serveStatic()];
  const baseline = `http://localhost:${(server.address() as AddressInfo).port}/`;
  const rows = [
    { work: "First visit: data on screen", target: 0.8, time: "data" },
    { work: "First visit: the first click that works", target: 1.2, time: "click" },
  ] as const;
  await withBrowser(async (browser) => {
    for (const { time, ...row } of rows) {
      const visiting = (url: string) => async () => (await firstVisitTo(browser, url))[time];
      await compare({ ...row, rounds: 9, warmUps: 2, ours: visiting(ours), baseline: visiting(baseline) });
    }
  }).finally(() => server.close());
}

export async function cachedPage(rig: Rig): Promise<void> {
  const [url, bareUrl] = [await deployCatalogue(rig), `${rig.origin}/bare/page`];
  const page = await (await fetchHost(url)).text();
  if (!page.includes(BOOKS[0]?.title ?? "")) throw new Error("The page was not rendered with its rows");
  await fetchHost(bareUrl, { method: "PUT", body: page });
  const getting = (address: string) => () =>
    timed(() => fetchHost(address, { headers: { accept: "text/html", "accept-encoding": "gzip" } }));
  await compare({
    work: "A cached page",
    target: 1.5,
    rounds: 1000,
    warmUps: 1000,
    ours: getting(url),
    baseline: getting(bareUrl),
  });
}

const CATEGORIES = ["performance", "accessibility", "best-practices", "seo"];

interface Report {
  categories: Record<string, { score: number | null }>;
}

/** Lighthouse's own defaults, which are a phone on a slow network. */
export async function lighthouse(rig: Rig): Promise<void> {
  const cwd = folderOf({ "package.json": "{}" });
  install(cwd, "lighthouse@13.8.0");
  const flags = `--headless --disable-gpu --disable-quic${process.getuid?.() === 0 ? " --no-sandbox" : ""}`;
  function reportOn(url: string): Report {
    const args = [url, "--output=json", "--quiet", `--only-categories=${CATEGORIES}`, `--chrome-flags=${flags}`];
    const env = { ...process.env, CHROME_PATH: findProgram("Chromium") };
    return JSON.parse(execFileSync("node_modules/.bin/lighthouse", args, { cwd, env, maxBuffer: 1e8 }).toString());
  }
  console.log(`\n| Starter | ${CATEGORIES.join(" | ")} | Target |\n${"| --- ".repeat(CATEGORIES.length + 2)}|`);
  for (const starter of readdirSync("examples")) {
    const url = await siteUrlOf(await rig.owner.createProject({ starter }));
    const reports = [1, 2, 3].map(() => reportOn(url));
    const scores = CATEGORIES.map((name) =>
      Math.round(100 * median(reports.map(({ categories }) => categories[name]?.score ?? 0))),
    );
    console.log(`| ${starter} | ${scores.join(" | ")} | 95, ${Math.min(...scores) >= 95 ? "met" : "missed"} |`);
  }
}
