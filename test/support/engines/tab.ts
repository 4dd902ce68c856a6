import { writeFile } from "node:fs/promises";
import { type Controls, isXPath } from "./controls.ts";
import { until } from "./until.ts";

/** Runs in the page. */
function readTexts(selector: string, isXPath: boolean): string[] {
  const found = isXPath && document.evaluate(selector, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const elements = found
    ? Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index))
    : [...document.querySelectorAll(selector)];
  return elements.filter((element) => element.getClientRects().length > 0).map((element) => element.textContent);
}

/**
 * A page, or a frame at any depth and of any origin. It is looked up afresh at each use, so it outlives reloads.
 * A selector is CSS, or XPath when it starts with `//`.
 */
export class View {
  protected readonly controls: Controls;
  readonly #frames: string[];

  constructor(controls: Controls, frames: string[] = []) {
    this.controls = controls;
    this.#frames = frames;
  }

  frame(selector = "iframe"): View {
    return new View(this.controls, [...this.#frames, selector]);
  }

  /** Calls a function there, once. Its arguments and its result cross as JSON. */
  async evaluate<Args extends unknown[], T>(run: (...args: Args) => T, ...args: Args): Promise<Awaited<T>> {
    const expression = `(async () => JSON.stringify({ value: await (${run})(...${JSON.stringify(args)}) }))()`;
    return JSON.parse(String(await this.controls.evaluate(this.#frames, expression))).value;
  }

  /** The text of each match that is shown now. */
  texts(selector: string): Promise<string[]> {
    return this.evaluate(readTexts, selector, isXPath(selector));
  }

  /** Waits for a match that is shown and has text. */
  text(selector: string): Promise<string> {
    return until(async () => (await this.texts(selector))[0], `text in ${selector}`);
  }

  /** Waits for a match, and clicks it with the mouse. */
  async click(selector: string): Promise<void> {
    await until(() => this.controls.click(this.#frames, selector).then(() => true), `a click on ${selector}`);
  }

  /** Types on the keyboard, into what has the focus. */
  async type(text: string): Promise<void> {
    await this.controls.type(this.#frames, text);
  }

  /** Presses keys together, as in `press("Control", "Home")`. */
  async press(...keys: string[]): Promise<void> {
    await this.controls.press(this.#frames, keys);
  }
}

export class Tab extends View {
  async goto(url: string): Promise<void> {
    await this.controls.goto(url);
  }

  async back(): Promise<void> {
    await this.controls.back();
  }

  async reload(): Promise<void> {
    await this.controls.reload();
  }

  url(): Promise<string> {
    return this.controls.url();
  }

  async screenshot(path: string): Promise<void> {
    await writeFile(path, await this.controls.screenshot());
  }
}
