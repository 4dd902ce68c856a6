import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type Page } from "@playwright/test";
import config from "../../playwright.config.ts";
import { OWNER_KEY } from "../../test/support/owner-key.ts";
import type { Rig } from "./rig.ts";

/** Between edits, as between a person's. */
const REST_MS = 400;

/**
 * Runs in every frame. It logs the time at which the title first has both a round's words and that round's size, and at
 * which a chart first has a bar.
 */
const WATCH = `{
  const seen = new Set();
  const say = (what) => seen.has(what) || console.debug("shown " + what + " " + Date.now(), seen.add(what).size);
  const look = () => {
    if (document.querySelector(".recharts-bar-rectangle path") && document.querySelector("svg.lucide")) say("chart");
    const title = document.querySelector("h1");
    const round = /^Edit (\\d+)/.exec(title?.textContent ?? "")?.[1];
    if (round !== undefined && getComputedStyle(title).fontSize === 20 + Number(round) + "px") say(round);
  };
  new MutationObserver(look).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
}`;

/** The milliseconds from the start of `act` until the page shows a round's title, or a chart. */
export async function untilShown(page: Page, what: number | "chart", act: () => unknown): Promise<number> {
  const shown = page.waitForEvent("console", {
    predicate: (message) => message.text().startsWith(`shown ${what} `),
    timeout: 120_000,
  });
  const start = Date.now();
  await act();
  const ms = Number((await shown).text().split(" ")[2]) - start;
  await sleep(REST_MS);
  return ms;
}

export async function withBrowser(work: (browser: Browser) => Promise<void>, args: string[] = []): Promise<void> {
  const options = config.use?.launchOptions;
  const browser = await chromium.launch({ ...options, args: [...(options?.args ?? []), ...args] });
  try {
    await work(browser);
  } finally {
    await browser.close();
  }
}

export async function watchedPage(browser: Browser): Promise<Page> {
  const page = await browser.newPage();
  await page.addInitScript(WATCH);
  return page;
}

/** The builder's page, signed in. */
export async function builderPage(browser: Browser, rig: Rig): Promise<Page> {
  const page = await watchedPage(browser);
  await page.goto(`${rig.origin}/#key=${OWNER_KEY}`);
  await page.getByLabel("Describe your app").waitFor();
  return page;
}
