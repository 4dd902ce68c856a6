// Opens the routes that an app links to, as its visitors would, and tells what is broken there.
import { APP_OWNER, type Identity } from "../../protocol/app.ts";
import { DESKTOP_WIDTH, PHONE_WIDTH } from "../../protocol/browser.ts";
import type { ModuleGraph } from "../../protocol/capsule.ts";
import type { AccessibilityFinding, Survey } from "../../protocol/real-page.ts";
import { withPlace } from "../../runtime/modules.ts";
import { scratchGuest } from "../headless-page.ts";
import { isPageFault } from "./devtools.ts";
import { DeadLinks, type Link } from "./links.ts";
import type { RealApp } from "./real-app.ts";
import type { RealPage } from "./real-page.ts";

const MAX_ROUTES = 12;
/** The page's own time, for what appears after a moment. */
const ENTRANCE_MS = 1000;

export interface View {
  path: string;
  user: string;
  width: number;
}

export interface Swept {
  routes: string[];
  /** How many more are linked. */
  unopened: number;
  /** `what` is the same wherever the same fault shows. */
  faults: { what: string; view: View }[];
  /** What failed on a page that was denied a script from another site. */
  doubts: string[];
  unchecked: Set<string>;
  /** By axe's rule. */
  findings: Map<string, AccessibilityFinding & { path: string }>;
  pictures: (View & { jpeg: Uint8Array; text: string })[];
}

/** Routes that differ only in their last part or their query are most often one page with other rows. */
const shapeOf = (path: string) => path.replace(/\?.*/, "?").replace(/(.\/)[^/]+$/, "$1");

class Sweep {
  readonly swept: Swept = {
    routes: [],
    unopened: 0,
    faults: [],
    doubts: [],
    unchecked: new Set(),
    findings: new Map(),
    pictures: [],
  };
  /** By route, the first link that was seen to lead there. */
  readonly waiting = new Map<string, Link | undefined>([["/", undefined]]);
  readonly #app: RealApp;
  readonly #client: ModuleGraph;
  readonly #links: DeadLinks;
  readonly #pages = new Map<Identity, RealPage>();
  /** The text of the pages that axe has seen, and of those in a picture. */
  readonly #audited = new Set<string>();

  constructor(app: RealApp, client: ModuleGraph) {
    this.#app = app;
    this.#client = client;
    this.#links = new DeadLinks(app.site, client);
  }

  /** One of a shape that has not been opened, if there is one. */
  nextRoute(): string | undefined {
    const shapes = new Set(this.swept.routes.map(shapeOf));
    const paths = [...this.waiting.keys()];
    return paths.find((path) => !shapes.has(shapeOf(path))) ?? paths[0];
  }

  async visit(who: Identity, path: string, link: Link | undefined): Promise<void> {
    for (const width of [PHONE_WIDTH, DESKTOP_WIDTH]) {
      const view = { path, user: who.kind === "guest" ? "guest" : who.displayName, width };
      const page = this.#pages.get(who) ?? (await this.#app.newPage(who));
      this.#pages.set(who, page);
      try {
        await this.#look(page, view, link);
      } catch (error) {
        if (!isPageFault(error)) throw error;
        this.swept.faults.push({ what: error.message, view });
        this.#pages.delete(who);
        await page.tab.close();
        return;
      }
    }
  }

  async #look(page: RealPage, view: View, link: Link | undefined): Promise<void> {
    const { swept } = this;
    const { journal } = page.tab;
    journal.startAnew();
    await page.tab.resize(view.width);
    const state = await page.open(view.path, ENTRANCE_MS);
    const survey = await page.survey();
    for (const feature of state.unchecked) swept.unchecked.add(feature);

    const thrown = state.messages.flatMap(({ message, stack }) =>
      stack === undefined ? [] : `An uncaught error: ${withPlace(message, stack, this.#client)}`,
    );
    const broken = [...thrown, ...(survey.isBlank ? ["The page is blank"] : [])];
    const { overflow } = survey;
    const faults = [
      ...(journal.lacksScript ? [] : broken),
      ...(overflow ? [`The page scrolls sideways, since ${overflow.element} sticks out`] : []),
      ...[...journal.missingFiles].map((file) => `The page asks for ${file}, which the app does not have`),
      ...(await this.#links.on(view.path, state.path, survey)),
    ];
    if (journal.lacksScript) swept.doubts.push(...broken);
    for (const found of survey.links) this.#note({ ...found, from: view.path });
    await this.#record(page, view, survey);

    const deadEnd = link && view.width === DESKTOP_WIDTH && (await this.#links.to(link, state.path, survey, page));
    swept.faults.push(...(deadEnd ? [deadEnd, ...thrown] : faults).map((what) => ({ what, view })));
  }

  #note(link: Link): void {
    const route = this.#links.routeOf(link.path);
    if (route && !this.swept.routes.includes(route) && !this.waiting.has(route)) this.waiting.set(route, link);
  }

  async #record(page: RealPage, view: View, { text }: Survey): Promise<void> {
    const { pictures, findings } = this.swept;
    if (view.path === "/") pictures.push({ ...view, text, jpeg: await page.picture() });
    if (view.width !== DESKTOP_WIDTH || this.#audited.has(text)) return;
    this.#audited.add(text);
    for (const finding of await page.audit())
      if (!findings.has(finding.rule)) findings.set(finding.rule, { ...finding, path: view.path });
  }
}

/** It stops taking new routes once `hasTime` is false. */
export async function sweep(app: RealApp, client: ModuleGraph, hasTime: () => boolean): Promise<Swept> {
  await app.seed();
  const run = new Sweep(app, client);
  const { swept, waiting } = run;
  const users = [scratchGuest(), APP_OWNER];
  for (let path = run.nextRoute(); path !== undefined && swept.routes.length < MAX_ROUTES; path = run.nextRoute()) {
    if (path !== "/" && !hasTime()) break;
    const [route, link] = [path, waiting.get(path)];
    waiting.delete(route);
    swept.routes.push(route);
    const visits = users.map((who) => run.visit(who, route, link));
    await Promise.allSettled(visits);
    await Promise.all(visits);
  }
  await app.endVisits();
  return { ...swept, unopened: waiting.size };
}
