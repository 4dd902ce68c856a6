// Opens the routes that an app links to, as its visitors would, and tells what is broken there.
import { APP_OWNER, type Identity } from "../../protocol/app.ts";
import { DESKTOP_WIDTH, PHONE_WIDTH } from "../../protocol/browser.ts";
import type { ModuleGraph } from "../../protocol/capsule.ts";
import type { AccessibilityFinding, Survey } from "../../protocol/real-page.ts";
import { withPlace } from "../../runtime/modules.ts";
import { scratchGuest } from "../simulated-visit.ts";
import { isPageFault } from "./errors.ts";
import { DeadLinks, type Link, nameOfLink } from "./links.ts";
import type { RealApp } from "./real-app.ts";
import type { RealPage } from "./real-page.ts";

const MAX_ROUTES = 12;
/** Of routes such as /posts/:id, which are one page with other rows. */
const MAX_ALIKE = 2;
/** The page's own time, for what appears after a moment. */
const ENTRANCE_MS = 1000;

export interface View {
  path: string;
  user: string;
  width: number;
}

interface Fault {
  /** The same wherever the same fault shows. */
  what: string;
  view: View;
}

export interface Swept {
  routes: string[];
  /** How many more are linked. */
  unopened: number;
  ranOutOfTime: boolean;
  faults: Fault[];
  /** What may have failed only because the page was denied something from another site. */
  doubts: Fault[];
  unchecked: Set<string>;
  /** By axe's rule. */
  findings: Map<string, AccessibilityFinding & { path: string }>;
  pictures: (View & { jpeg: Uint8Array; text: string })[];
}

interface Visited {
  faults: Fault[];
  /** The app has no page there for this user. */
  isMissing: boolean;
}

/** What routes share that differ only in an id, their last part or their query. */
export const shapeOf = (path: string): string =>
  path
    .replace(/\?.*/, "?")
    .replace(/[0-9a-f-]{16,}/g, "id")
    .replace(/(.\/)[^/]+$/, "$1");

class Sweep {
  readonly #swept: Swept = {
    routes: [],
    unopened: 0,
    ranOutOfTime: false,
    faults: [],
    doubts: [],
    unchecked: new Set(),
    findings: new Map(),
    pictures: [],
  };
  /** By route, the first link that was seen to lead there. */
  readonly #waiting = new Map<string, (Link & { from: string }) | undefined>([["/", undefined]]);
  /** The shapes whose pages take a parameter. */
  readonly #alike = new Set<string>();
  readonly #app: RealApp;
  readonly #client: ModuleGraph;
  readonly #links: DeadLinks;
  readonly #users = [scratchGuest(), APP_OWNER];
  readonly #pages = new Map<Identity, RealPage>();
  /** The texts of the pages that axe has seen. */
  readonly #audited = new Set<string>();

  constructor(app: RealApp, client: ModuleGraph) {
    this.#app = app;
    this.#client = client;
    this.#links = new DeadLinks(app, client);
  }

  async run(hasTime: () => boolean): Promise<Swept> {
    const swept = this.#swept;
    for (let path = this.#next(); path !== undefined && swept.routes.length < MAX_ROUTES; path = this.#next()) {
      swept.ranOutOfTime = path !== "/" && !hasTime();
      if (swept.ranOutOfTime) break;
      await this.#open(path);
    }
    return { ...swept, unopened: this.#waiting.size };
  }

  /** One of a shape that has not been opened, if there is one. */
  #next(): string | undefined {
    const opened = (path: string) => this.#swept.routes.filter((route) => shapeOf(route) === shapeOf(path)).length;
    const paths = [...this.#waiting.keys()].filter(
      (path) => !this.#alike.has(shapeOf(path)) || opened(path) < MAX_ALIKE,
    );
    return paths.find((path) => opened(path) === 0) ?? paths[0];
  }

  async #open(path: string): Promise<void> {
    const link = this.#waiting.get(path);
    this.#waiting.delete(path);
    this.#swept.routes.push(path);
    const visiting = this.#users.map((who) => this.#visit(who, path));
    await Promise.allSettled(visiting);
    const visits = await Promise.all(visiting);
    // A route may be there only for those who have signed in.
    if (link && visits.every(({ isMissing }) => isMissing)) {
      const what = `${nameOfLink(link)} leads to no page of the app`;
      this.#swept.faults.push({ what, view: { path: link.from, user: "", width: 0 } });
    } else {
      this.#swept.faults.push(...visits.flatMap(({ faults }) => faults));
    }
  }

  async #visit(who: Identity, path: string): Promise<Visited> {
    const visited: Visited = { faults: [], isMissing: false };
    const page = this.#pages.get(who) ?? (await this.#app.newPage(who));
    this.#pages.set(who, page);
    for (const width of [PHONE_WIDTH, DESKTOP_WIDTH]) {
      const view = { path, user: who.kind === "guest" ? "guest" : who.displayName, width };
      const add = (faults: string[]) => visited.faults.push(...faults.map((what) => ({ what, view })));
      try {
        const { faults, ...seen } = await this.#look(page, view);
        add(faults);
        add(await this.#links.on({ page, who, ...seen }));
        if (width === DESKTOP_WIDTH) visited.isMissing = await this.#links.isMissing(path, { page, who, ...seen });
      } catch (error) {
        if (!isPageFault(error)) throw error;
        add([error.message]);
        this.#pages.delete(who);
        await page.tab.close();
        break;
      }
    }
    return visited;
  }

  async #look(page: RealPage, view: View): Promise<{ faults: string[]; here: string; survey: Survey }> {
    const swept = this.#swept;
    const { journal } = page.tab;
    journal.startAnew();
    const unfakedBefore = this.#app.outside.unfaked.total;
    await page.tab.resize(view.width);
    const { path: here, messages, unchecked, lacksScript } = await page.open(view.path, ENTRANCE_MS);
    const survey = await page.survey();
    const { isBlank, overflow, links, patterns } = survey;
    for (const feature of unchecked) swept.unchecked.add(feature);
    for (const link of links) this.#note(link, view.path);
    if (patterns.some((pattern) => pattern?.includes(":"))) this.#alike.add(shapeOf(view.path));
    await this.#record(page, view, survey);

    const thrown = messages.flatMap(({ message, stack }) =>
      stack === undefined ? [] : `An uncaught error: ${withPlace(message, stack, this.#client)}`,
    );
    const blank = isBlank ? ["The page is blank"] : [];
    const lacksFake = this.#app.outside.unfaked.total > unfakedBefore;
    const doubts = [...(lacksScript || lacksFake ? thrown : []), ...(unchecked.length > 0 || lacksFake ? blank : [])];
    swept.doubts.push(...doubts.map((what) => ({ what, view })));
    const faults = [
      ...[...thrown, ...blank].filter((what) => !doubts.includes(what)),
      ...(overflow?.elements ?? []).map((element) => `The page scrolls sideways, since ${element} sticks out`),
      ...[...journal.missingFiles].map((file) => `The page asks for ${file}, which the app does not have`),
    ];
    return { faults, here, survey };
  }

  #note(link: Link, from: string): void {
    const route = this.#links.routeOf(link.path);
    if (route && !this.#swept.routes.includes(route) && !this.#waiting.has(route))
      this.#waiting.set(route, { ...link, from });
  }

  async #record(page: RealPage, view: View, { text }: Survey): Promise<void> {
    const { pictures, findings } = this.#swept;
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
  const swept = await new Sweep(app, client).run(hasTime);
  await app.endVisits();
  return swept;
}
