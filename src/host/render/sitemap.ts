import { clock, msSince } from "../../lib/clock.ts";
import { servedTestOf } from "../client-bundle.ts";
import type { HostedApp } from "../hosted-app.ts";
import type { Build } from "../releases.ts";

const MAX_RENDERED = 200;
const MAX_LISTED = 5000;
const MAX_CHARACTERS = 1_000_000;
/** A result is kept this long for each page that was rendered, so that asking over and over cannot keep an app rendering. */
const KEPT_MS_PER_PAGE = 250;

/** Follows links from the first page, as a crawler would. Pages past those that it renders are listed on trust. */
async function crawl(app: HostedApp, build: Build, base: string): Promise<{ urls: string[]; rendered: number }> {
  const isServed = servedTestOf(build);
  const isPage = (path: string) => !isServed(path) && !/^\/(?:storage|__lakebed|api)\//.test(path);
  const paths = new Set(["/"]);
  const urls = new Set<string>();
  let [rendered, characters] = [0, 0];
  for (const path of paths) {
    const page = rendered++ < MAX_RENDERED ? await app.pages.page(path) : undefined;
    if (page && (page.status !== 200 || page.noindex)) continue;
    const canonical = page?.head.tags.find(({ attributes }) => attributes.rel === "canonical")?.attributes.href;
    const url = canonical ?? page?.url ?? base + path.slice(1);
    if (url.startsWith(base)) urls.add(url);
    for (const link of page?.links.filter(isPage) ?? []) {
      if (paths.has(link) || paths.size === MAX_LISTED || characters > MAX_CHARACTERS) continue;
      paths.add(link);
      characters += base.length + link.length;
    }
  }
  return { urls: [...urls], rendered: Math.min(rendered, MAX_RENDERED) };
}

interface Crawl {
  key: string;
  urls: Promise<string[]>;
  ended?: { at: number; keptMs: number };
}

/** The addresses of a live app's pages that a stranger can reach by links. */
export class Sitemap {
  readonly #app: HostedApp;
  #last: Crawl | undefined;

  constructor(app: HostedApp) {
    this.#app = app;
  }

  urls(build: Build, base: string): Promise<string[]> {
    const key = build.capsule.hash + base;
    const { ended } = this.#last ?? {};
    if (this.#last?.key === key && (!ended || msSince(ended.at) < ended.keptMs)) return this.#last.urls;
    const crawled = crawl(this.#app, build, base);
    const next: Crawl = { key, urls: crawled.then(({ urls }) => urls) };
    const end = (count: number) => {
      next.ended = { at: clock.now(), keptMs: count * KEPT_MS_PER_PAGE };
    };
    crawled.then(
      ({ rendered }) => end(rendered),
      () => end(0),
    );
    this.#last = next;
    return next.urls;
  }
}
