import * as z from "zod";
import { AXE_SOURCE } from "../../generated/axe.ts";
import { MAX_PICTURE_HEIGHT } from "../../protocol/browser.ts";
import { ApiError, parseInput } from "../../protocol/errors.ts";
import {
  type ElementAction,
  HEADLESS_ORIGIN,
  type LocatorStep,
  PATIENCE_MS,
  type PageState,
  STEP_MS,
} from "../../protocol/headless.ts";
import type {
  AccessibilityFinding,
  ChosenFile,
  Point,
  Prepared,
  PreparedAction,
  Survey,
} from "../../protocol/real-page.ts";
import { ElementState } from "../element-state.ts";
import { click, moveMouse, press, setButton } from "./input.ts";
import type { Site } from "./site.ts";
import { heightAt, type Tab } from "./tab.ts";

const DRAG_MOVES = 6;
/** Long enough for a drag that starts only after a hold. */
const HOLD_MS = 300;

const Target = z.custom<LocatorStep[]>(Array.isArray);
const ACTIONS = ["click", "dblclick", "fill", "type", "press", "check", "uncheck", "select", "submit"] as const;

const Step = z.discriminatedUnion("do", [
  z.object({ do: z.enum(ACTIONS), target: Target.optional(), value: z.coerce.string().default("") }),
  z.object({ do: z.literal("read"), target: Target }),
  z.object({ do: z.literal("goto"), path: z.string() }),
  z.object({ do: z.literal("wait"), ms: z.number().min(0) }),
  z.object({ do: z.literal("outline") }),
]);

const ElementStates = z.array(ElementState);

const PreparedReply = z.object({
  refusal: z.string().optional(),
  mayChange: z.boolean().optional(),
  point: z.object({ x: z.number(), y: z.number() }).optional(),
  needsKeys: z.boolean().optional(),
});

const SurveyReply = z.object({
  text: z.string(),
  isBlank: z.boolean(),
  height: z.number(),
  overflow: z.object({ pixels: z.number(), elements: z.array(z.string()) }).optional(),
  links: z.array(z.object({ path: z.string().startsWith("/"), name: z.string(), hasTarget: z.boolean() })),
  brokenPictures: z.array(z.string()),
  patterns: z.array(z.string().nullable()),
});

const Findings = z.array(z.object({ rule: z.string(), help: z.string(), example: z.string() }));

/** The step cannot be done on this page. */
class Refusal extends Error {}

/** One user's page in the real browser. It takes the simulated page's steps, and a few more. */
export class RealPage {
  readonly tab: Tab;
  readonly #site: Site;

  constructor(tab: Tab, site: Site) {
    this.tab = tab;
    this.#site = site;
  }

  /** It then lets `ms` more of the page's time pass. */
  async open(path: string, ms = 0): Promise<PageState> {
    await this.tab.load(this.#urlOf(path));
    await this.tab.settle(STEP_MS);
    if (ms > 0) await this.tab.settle(ms, true);
    return this.#state();
  }

  async reload(): Promise<PageState> {
    return this.#tried(() => this.tab.reload());
  }

  /** `given` is a `PageStep`. */
  async step(given: unknown): Promise<PageState> {
    const step = parseInput(Step, given);
    const { tab } = this;
    // First, whatever other users have done since.
    await tab.settle(step.do === "wait" ? step.ms : 0, step.do === "wait");
    if (step.do === "read") return this.#state({ elements: await tab.call("read", ElementStates, step.target) });
    if (step.do === "outline") return this.#state({ outline: await tab.call("outline", z.string()) });
    if (step.do === "wait") return this.#state();
    if (step.do === "goto") return this.#tried(() => this.#goTo(this.#urlOf(step.path)));
    return this.#tried(() => this.#act(step.do, step.target, step.value));
  }

  drag(from: LocatorStep[], to: LocatorStep[]): Promise<PageState> {
    const { tab } = this;
    return this.#tried(async () => {
      await tab.settle(0);
      const of = (which: string) => (error: unknown) =>
        Promise.reject(error instanceof Refusal ? new Refusal(`${error.message} (the ${which} name)`) : error);
      await this.#prepare("centre", to).catch(of("second"));
      const start = await this.#pointOf(from).catch(of("first"));
      await moveMouse(tab.session, start);
      await setButton(tab.session, start, true);
      await tab.settle(HOLD_MS);
      let at = { x: start.x + 8, y: start.y + 8 };
      try {
        await moveMouse(tab.session, at, true);
        await tab.settle(STEP_MS);
        const end = (await this.#prepare("centre", to)).point ?? at;
        for (let left = DRAG_MOVES; left >= 0; left--) {
          at = {
            x: end.x + ((start.x - end.x) * left) / (DRAG_MOVES + 1),
            y: end.y + ((start.y - end.y) * left) / (DRAG_MOVES + 1),
          };
          await moveMouse(tab.session, at, true);
          await tab.settle(STEP_MS);
        }
        // A browser asks a drop zone whether it takes the drop only at the second move within it.
        await moveMouse(tab.session, at, true);
      } finally {
        await setButton(tab.session, at, false);
      }
    });
  }

  /** `target` is a file input, what opens one, or a drop zone. */
  upload(target: LocatorStep[], file: ChosenFile): Promise<PageState> {
    const { tab } = this;
    return this.#tried(async () => {
      await tab.settle(0);
      const point = await this.#pointOf(target);
      await tab.call("offerFile", z.unknown(), file);
      await click(tab.session, point);
      await tab.settle(STEP_MS);
      if (!(await tab.call("dropFile", z.boolean()))) throw new Refusal("it opens no file dialog, and takes no drop");
    });
  }

  async resize(width: number): Promise<void> {
    await this.tab.resize(width);
    await this.tab.settle(STEP_MS);
  }

  survey(): Promise<Survey> {
    return this.tab.call("survey", SurveyReply);
  }

  /** axe's serious findings. */
  audit(): Promise<AccessibilityFinding[]> {
    return this.tab.call("audit", Findings, AXE_SOURCE);
  }

  /** A JPEG of the screen, or of the page from its top down to `pageHeight`. */
  async picture(pageHeight = 0): Promise<Uint8Array> {
    const { tab } = this;
    const { width, isFramed } = tab;
    const height = Math.min(pageHeight, MAX_PICTURE_HEIGHT);
    const isLong = height > heightAt(width);
    // A frame shows no more than its box does.
    if (isLong && isFramed) await tab.resize(width, height).then(() => tab.settle(0));
    const whole = isLong && !isFramed && { captureBeyondViewport: true, clip: { x: 0, y: 0, width, height, scale: 1 } };
    const { data } = await tab.session.send("Page.captureScreenshot", { format: "jpeg", quality: 70, ...whole });
    if (isLong && isFramed) await this.resize(width);
    return Buffer.from(data, "base64");
  }

  /** A test may give a whole address, which is always under the root of the simulated page's host. */
  #urlOf(path: string): string {
    const { href, origin } = URL.parse(path, HEADLESS_ORIGIN) ?? {};
    if (!href || !/^https?:/.test(href)) throw new ApiError("bad_request", `${path.slice(0, 200)} is not a route`);
    return origin === HEADLESS_ORIGIN ? this.#site.urlOf(href.slice(origin.length)) : href;
  }

  /** Between the app's routes it keeps the page, as a `Link` does. */
  #goTo(url: string): Promise<unknown> {
    const path = this.#site.pathOf(url);
    return this.tab.call("visit", z.unknown(), url, path !== undefined && !this.#site.isServed(path));
  }

  async #state(fields: Partial<PageState> = {}): Promise<PageState> {
    const { href, title } = await this.tab.call("place", z.object({ href: z.string(), title: z.string() }));
    return this.#site.atRoot({ ...fields, path: this.#site.pathOf(href) ?? href, title, ...this.tab.journal.take() });
  }

  async #tried(work: () => Promise<unknown>): Promise<PageState> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return this.#state({ refusal: error.message, outline: await this.tab.call("outline", z.string()) });
    }
    await this.tab.settle(STEP_MS);
    return this.#state();
  }

  async #prepare(action: PreparedAction, target: LocatorStep[] | undefined, value = ""): Promise<Prepared> {
    for (let waited = 0; ; waited += 500) {
      const prepared = await this.tab.call("prepare", PreparedReply, action, target ?? null, value);
      if (!prepared.refusal) return prepared;
      if (!prepared.mayChange || waited >= PATIENCE_MS) throw new Refusal(prepared.refusal);
      await this.tab.settle(500, true);
    }
  }

  async #pointOf(target: LocatorStep[]): Promise<Point> {
    return (await this.#prepare("click", target)).point ?? { x: 0, y: 0 };
  }

  async #act(action: ElementAction, target: LocatorStep[] | undefined, value: string): Promise<void> {
    const { session } = this.tab;
    const { point, needsKeys } = await this.#prepare(action, target, value);
    if (point) await click(session, point);
    if (point && action === "dblclick") await click(session, point, 2);
    if (!needsKeys) return;
    if (action === "press") await press(session, value);
    else if (action === "type") for (const key of value) await press(session, key);
    else await (value ? session.send("Input.insertText", { text: value }) : press(session, "Delete"));
  }
}
