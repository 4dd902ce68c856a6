// The steps of `browse`, done by Playwright with real input.
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import type { ElementHandle, Page } from "@playwright/test";
import { buildSync } from "esbuild";
import { parseSteps } from "../../../src/shell/browse-steps.ts";

/** What the two pages must agree on. */
export interface Sight {
  path: string;
  title: string;
  outline: string;
  log: string[];
  /** Downloads and dialogs. */
  events: string[];
  /** The step that could not be done. */
  refused: string | undefined;
  uncaught: number;
}

/** For how long Playwright tries an element that is there and cannot be used. */
const timeout = 2000;

const READER = buildSync({
  entryPoints: [fileURLToPath(new URL("reader.ts", import.meta.url))],
  bundle: true,
  write: false,
}).outputFiles[0].text;

const wordsOf = (steps: string) => [...steps.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word);

/** Until the app, if this is its page, has rendered and run its effects. A page that goes away is followed. */
async function rest(page: Page): Promise<void> {
  await page.waitForFunction(() => document.readyState === "complete" && document.querySelector("#app:empty") === null);
  const frames = () =>
    new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))));
  await page.evaluate(frames).catch(() => rest(page));
}

async function find(page: Page, target): Promise<ElementHandle<HTMLElement>> {
  const found = await page.waitForFunction(
    (steps) => {
      const all = steps ? globalThis.reader.locate(steps) : [document.activeElement];
      return all.length === 1 && all[0];
    },
    target,
    { timeout },
  );
  return found.asElement();
}

async function take(page: Page, step): Promise<unknown> {
  if (step.do === "wait") return page.waitForTimeout(step.ms);
  if (step.do === "press") return page.keyboard.press(step.value);
  if (step.do === "goto") return page.goto(new URL(step.path, page.url()).href);
  const element = await find(page, step.target);
  if (step.do === "fill") return element.fill(step.value, { timeout });
  if (step.do === "select") {
    await element.focus();
    return element.selectOption(step.value, { timeout });
  }
  // Playwright's own `check` also fails when the app keeps the box as it was.
  const isSet = step.do !== "click" && (await element.isChecked()) === (step.do === "check");
  return isSet || element.click({ timeout });
}

/** Does the steps, and gives a way to look at the page. */
export async function useInChromium(page: Page, url: string, steps: string): Promise<() => Promise<Sight>> {
  const [log, events]: string[][] = [[], []];
  let [refused, uncaught] = [undefined, 0];
  page.on("console", (message) => message.text().startsWith("> ") && log.push(message.text()));
  page.on("pageerror", () => uncaught++);
  page.on("dialog", (dialog) => {
    events.push(`${dialog.type()}(${JSON.stringify(dialog.message())}) was accepted`);
    return dialog.accept(dialog.defaultValue());
  });
  page.on("download", async (download) =>
    events.push(`Downloaded ${download.suggestedFilename()}: ${await readFile(await download.path(), "utf8")}`),
  );
  await page.addInitScript(READER);
  await page.goto(url);
  for (const step of await parseSteps(wordsOf(steps), false, readFile)) {
    await rest(page);
    refused = await take(page, step).then(
      () => undefined,
      () => step.words,
    );
    if (refused) break;
  }
  return async () => {
    await rest(page);
    const { path, title, outline } = await page.evaluate(() => ({
      path: location.href.slice(location.origin.length),
      title: document.title,
      outline: globalThis.reader.outline(),
    }));
    return { path, title, outline, log, events, refused, uncaught };
  };
}
