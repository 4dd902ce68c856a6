import type { RealPage } from "../checks/browser/real-page.ts";
import { clip } from "../lib/words.ts";
import { DESKTOP_WIDTH, MAX_PICTURE_HEIGHT, type Screenshot } from "../protocol/browser.ts";
import type { LocatorStep, PageState, PageStep } from "../protocol/headless.ts";
import type { ChosenFile, Survey } from "../protocol/real-page.ts";
import type { Candidate } from "./candidate.ts";
import { keepScreenshot } from "./real-browser.ts";

export type RealStep =
  | { do: "drag"; from: LocatorStep[]; to: LocatorStep[] }
  | { do: "upload"; target: LocatorStep[]; file: ChosenFile }
  /** The page keeps that width. */
  | { do: "shot"; width?: number }
  | { do: "reload" };

/** Takes the steps of one `browse --real`, and keeps what only that browser can see. */
export class RealSteps {
  readonly screenshots: Screenshot[] = [];
  /** For a reader who cannot see the pictures. */
  readonly notes = new Set<string>();
  readonly #candidate: Candidate;
  readonly #rules = new Set<string>();

  constructor(candidate: Candidate) {
    this.#candidate = candidate;
  }

  async take(page: RealPage, step: PageStep | RealStep, user: string): Promise<PageState> {
    if (step.do === "drag") return page.drag(step.from, step.to);
    if (step.do === "upload") return page.upload(step.target, step.file);
    if (step.do === "reload") return page.reload();
    return step.do === "shot" ? this.#shoot(page, user, step.width) : page.step(step);
  }

  async look(page: RealPage): Promise<Survey> {
    const survey = await page.survey();
    const { width, journal } = page.tab;
    const { overflow, brokenPictures } = survey;
    for (const element of overflow?.elements ?? [])
      this.notes.add(`At ${width} px the page scrolls sideways by ${overflow?.pixels} px, since ${element} sticks out`);
    for (const file of journal.missingFiles) this.notes.add(`The page asks for ${file}, which the app does not have`);
    for (const source of brokenPictures) this.notes.add(`This picture does not show: ${clip(source, 120)}`);
    return survey;
  }

  async #shoot(page: RealPage, user: string, width = DESKTOP_WIDTH): Promise<PageState> {
    const { project } = this.#candidate;
    await page.resize(width);
    const { text, height } = await this.look(page);
    const state = await page.step({ do: "outline" });
    const picture = {
      path: state.path,
      user,
      width,
      jpeg: await page.picture(height),
      text,
    };
    const screenshot = await keepScreenshot(this.#candidate, picture);
    if ("refusal" in screenshot) return { ...state, ...screenshot };
    this.screenshots.push(screenshot);
    project.onScreenshot?.(screenshot);
    const address = `${await project.origin()}/v1/projects/${project.id}/screenshots/${screenshot.id}`;
    const where = project.actor === "person" ? `: ${address}` : "";
    const cut = height > MAX_PICTURE_HEIGHT ? `, of which it shows the top ${MAX_PICTURE_HEIGHT}` : "";
    this.notes.add(
      `Screenshot ${this.screenshots.length} is of ${state.path} at ${width} px, where it is ${height} px high${cut}${where}`,
    );
    for (const { rule, help, example } of await page.audit()) {
      if (!this.#rules.has(rule)) this.notes.add(`Accessibility: ${help}: ${example}`);
      this.#rules.add(rule);
    }
    return state;
  }
}
