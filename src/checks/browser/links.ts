import type { ModuleGraph } from "../../protocol/capsule.ts";
import type { Survey } from "../../protocol/real-page.ts";
import type { RealPage } from "./real-page.ts";
import type { Site } from "./site.ts";

const MAX_REQUESTS = 24;
const NO_SUCH_ROUTE = "/no-such-page";

export type Link = Survey["links"][number] & { from: string };

const withoutHash = (path: string) => path.replace(/#.*/, "");
const nameOf = ({ name, path }: Omit<Link, "from">) => `The link ${JSON.stringify(name)} to ${path}`;

/** Every route answers 200, so a dead link is known by what the app then shows. */
export class DeadLinks {
  readonly #site: Site;
  readonly #readsPath: boolean;
  readonly #readsHash: boolean;
  /** By path, for what the server answers. */
  readonly #statuses = new Map<string, Promise<number>>();
  /** By page, the text of the first route and of one that cannot exist. */
  readonly #texts = new WeakMap<RealPage, { first: string; missing: string }>();

  constructor(site: Site, { modules }: ModuleGraph) {
    const mentions = (words: RegExp) => modules.some(({ code }) => words.test(code));
    this.#site = site;
    this.#readsPath = mentions(/\b(?:pathname|Routes)\b/);
    this.#readsHash = mentions(/\bhash(?:change)?\b/);
  }

  /** The page that a link opens, unless the server answers it. */
  routeOf(path: string): string | undefined {
    if (this.#site.isServed(path)) return undefined;
    return this.#readsHash && /#./.test(path) ? path : withoutHash(path);
  }

  /** Those of a page's links that are dead without opening them. The page was opened at `path`, and is at `here`. */
  async on(path: string, here: string, { links }: Survey): Promise<string[]> {
    const dead: string[] = [];
    for (const link of links) {
      const isHere = withoutHash(link.path) === withoutHash(here);
      if (isHere && /#(?!$|top$)/.test(link.path) && !link.hasTarget && !this.#readsHash)
        dead.push(`${nameOf(link)} names nothing on ${path}`);
      const status = this.#site.isServed(link.path) ? await this.#statusOf(withoutHash(link.path)) : undefined;
      if (status === 404 && !this.#site.isEndpoint(link.path)) dead.push(`${nameOf(link)} is answered with 404`);
    }
    return dead;
  }

  /** Why the link that led to this page is dead, if it is. It may leave the page elsewhere. */
  async to(link: Link, here: string, { patterns, text }: Survey, page: RealPage): Promise<string | undefined> {
    const pathname = link.path.replace(/[?#].*/, "");
    const isMatched = patterns.some((pattern) => pattern !== null && !/^\/?\*$/.test(pattern));
    if (pathname === "/" || isMatched || !here.startsWith(pathname)) return undefined;
    const dead = `${nameOf(link)}, on ${link.from}, leads to no page of the app`;
    if (patterns.length > 0 && patterns.every((pattern) => pattern === null)) return dead;
    if (!this.#readsPath) return dead;
    const { first, missing } = await this.#textsOf(page);
    const isLikeMissing = text.replaceAll(pathname.slice(1), "") === missing.replaceAll(NO_SUCH_ROUTE.slice(1), "");
    // A sign-in screen, or a first tab, is what any route shows.
    return isLikeMissing && missing !== first ? dead : undefined;
  }

  async #textsOf(page: RealPage): Promise<{ first: string; missing: string }> {
    const textAt = async (path: string) => page.open(path).then(async () => (await page.survey()).text);
    const texts = this.#texts.get(page) ?? { first: await textAt("/"), missing: await textAt(NO_SUCH_ROUTE) };
    this.#texts.set(page, texts);
    return texts;
  }

  /** An endpoint's answer is its own affair, and asking may change rows. */
  #statusOf(path: string): Promise<number> | undefined {
    if (this.#site.isEndpoint(path)) return undefined;
    if (!this.#statuses.has(path) && this.#statuses.size < MAX_REQUESTS)
      this.#statuses.set(
        path,
        this.#site.fetch(path, { method: "HEAD" }).then(({ status }) => status),
      );
    return this.#statuses.get(path);
  }
}
