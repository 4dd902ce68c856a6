import type { Identity } from "../../protocol/app.ts";
import type { ModuleGraph } from "../../protocol/capsule.ts";
import { HEADLESS_ORIGIN } from "../../protocol/headless.ts";
import { NOT_FOUND_PATTERN } from "../../protocol/pages.ts";
import type { Survey } from "../../protocol/real-page.ts";
import type { RealApp } from "./real-app.ts";
import type { RealPage } from "./real-page.ts";

const MAX_TRIES = 40;
const NO_SUCH_PAGE = "no-such-page";

export type Link = Survey["links"][number];

/** One route, as one user has it open. */
export interface Opened {
  page: RealPage;
  who: Identity;
  /** Where it is now, which a redirect may have changed. */
  here: string;
  survey: Survey;
}

const withoutHash = (path: string) => path.replace(/#.*/, "");
export const nameOfLink = ({ name, path }: Link): string => `The link ${JSON.stringify(name)} to ${path}`;

/** The checks' host renders no page, so a dead link is known by what the app then shows. */
export class DeadLinks {
  readonly #app: RealApp;
  readonly #readsPath: boolean;
  readonly #readsHash: boolean;
  /** By user and link, what is wrong with one that had to be tried. */
  readonly #tried = new Map<string, string | undefined>();
  /** By user and route. */
  readonly #texts = new Map<string, string>();

  constructor(app: RealApp, { modules }: ModuleGraph) {
    const mentions = (words: RegExp) => modules.some(({ code }) => words.test(code));
    this.#app = app;
    this.#readsPath = mentions(/\b(?:pathname|Routes)\b/);
    this.#readsHash = mentions(/\bhash(?:change)?\b/);
  }

  /** The page that a link opens, unless the server answers it. */
  routeOf(path: string): string | undefined {
    if (this.#app.site.isServed(path)) return undefined;
    return this.#readsHash && /#./.test(path) ? path : withoutHash(path);
  }

  /** The dead ones among a page's links that open no other route. It may leave the page changed. */
  async on(opened: Opened): Promise<string[]> {
    const { who, here, survey } = opened;
    const dead: string[] = [];
    for (const link of survey.links) {
      const isServed = this.#app.site.isServed(link.path);
      const isHere = withoutHash(link.path) === withoutHash(here);
      const lacksTarget = isHere && /#(?!$|top$)/.test(link.path) && !link.hasTarget && !this.#readsHash;
      const key = `${who.userId} ${link.path}`;
      if ((isServed || lacksTarget) && !this.#tried.has(key) && this.#tried.size < MAX_TRIES)
        this.#tried.set(key, await (isServed ? this.#request(link, who) : this.#click(link, opened)));
      const fault = (isServed || lacksTarget) && this.#tried.get(key);
      if (fault) dead.push(`${nameOfLink(link)} ${fault}`);
    }
    return dead;
  }

  /** Whether the app has no page of its own at this route, for this user. It may leave the page elsewhere. */
  async isMissing(route: string, opened: Opened): Promise<boolean> {
    const { patterns, text } = opened.survey;
    const pathname = route.replace(/[?#].*/, "");
    if (patterns.includes(NOT_FOUND_PATTERN)) return opened.here.startsWith(pathname);
    const isNamed = patterns.some((pattern) => pattern !== null && !pattern.endsWith("*"));
    if (pathname === "/" || isNamed || !opened.here.startsWith(pathname)) return false;
    if (patterns.includes(null) || !this.#readsPath) return true;
    // A route such as /docs/* reads the rest of the path itself.
    if (patterns.length > 0 && !patterns.some((pattern) => /^\/?\*$/.test(pattern ?? ""))) return false;

    const [, folder = "/", last = ""] = /^(.*\/)([^/]+)\/?$/.exec(pathname) ?? [];
    const missing = await this.#textAt(folder + NO_SUCH_PAGE, opened);
    if (text !== missing && text !== missing.replaceAll(NO_SUCH_PAGE, last)) return false;
    // With no Routes on the page, a sign-in screen or a first tab is what any route shows.
    return patterns.length > 0 || missing !== (await this.#textAt("/", opened));
  }

  async #textAt(path: string, { page, who }: Opened): Promise<string> {
    const key = `${who.userId} ${path}`;
    const text = this.#texts.get(key) ?? (await page.open(path).then(() => page.survey())).text;
    this.#texts.set(key, text);
    return text;
  }

  /** A link to a fragment may have a handler in place of a target. */
  async #click({ path }: Link, { page }: Opened): Promise<string | undefined> {
    const selector = `a[href$=${JSON.stringify(path.slice(path.indexOf("#")))}]`;
    const before = await page.step({ do: "outline" });
    const { refusal, events } = await page.step({
      do: "click",
      target: [
        { by: "css", selector },
        { by: "nth", index: 0 },
      ],
    });
    const isAnswered = refusal || events.length > 0 || (await page.step({ do: "outline" })).outline !== before.outline;
    return isAnswered ? undefined : `names nothing on ${withoutHash(path)}`;
  }

  /** An endpoint may mean its own 404, as for rows that scratch data lacks. */
  async #request({ path }: Link, who: Identity): Promise<string | undefined> {
    const { site } = this.#app;
    if (!site.isEndpoint(path))
      return (await site.fetch(withoutHash(path), { method: "HEAD" })).status === 404
        ? "is answered with 404"
        : undefined;
    const request = { url: HEADLESS_ORIGIN + withoutHash(path), method: "GET", headers: [], body: "" };
    const { status } = await this.#app.request(request, who);
    return status === 500 ? `is answered with 500. \`browse ${withoutHash(path)}\` shows why` : undefined;
  }
}
