import pLimit from "p-limit";
import type { Change } from "../../database/changes.ts";
import { Commit, touches } from "../../database/read-index.ts";
import { clock, msSince } from "../../lib/clock.ts";
import { pause } from "../../lib/pace.ts";
import { isApiError } from "../../protocol/errors.ts";
import { expectedOf } from "../../runtime/faults.ts";
import { withPlace } from "../../runtime/modules.ts";
import type { Renderer } from "../../runtime/render/renderer.ts";
import { GuestError } from "../../sandbox/errors.ts";
import { Governor } from "../../sandbox/governor.ts";
import { servedTestOf } from "../client-bundle.ts";
import type { HostedApp } from "../hosted-app.ts";
import type { Build } from "../releases.ts";
import { type Habits, habitsOf, pageOf, pagePathOf, type RenderedPage } from "./page.ts";
import { type CachedPage, PageCache, type PageDocument } from "./page-cache.ts";

/** An app renders one page at a time. A visitor who would wait behind more than this gets the empty page at once. */
const MAX_WAITING = 32;
const MAX_WAIT_MS = 4000;
const MAX_PATH_CHARACTERS = 2000;
/** A render during which more is written is not kept, whatever it read. */
const MAX_MISSED_BYTES = 1_000_000;
/** A crawler may meet one failure at endless addresses. */
const LOG_EVERY_MS = 10 * 60_000;

/** What is known of the build that is served. */
interface Serving {
  build: Build;
  habits: Habits;
  /** Whether an endpoint or a file is at a path. */
  isServed(path: string): boolean;
  renderer?: Renderer;
  loggedAt?: number;
}

const servingOf = (build: Build): Serving => ({
  build,
  habits: habitsOf(build.capsule.client),
  isServed: servedTestOf(build),
});

/** A live app's rendered pages. */
export class AppPages {
  readonly #app: HostedApp;
  readonly #cache = new PageCache();
  readonly #turn = pLimit(1);
  readonly #pending = new Map<string, Promise<CachedPage | undefined>>();
  /** What has been written during the render that is running. */
  #running: { path: string; commits: Commit[]; bytes: number } | undefined;
  #known: Serving | undefined;

  constructor(app: HostedApp) {
    this.#app = app;
  }

  /** Forgets the pages that these changes can affect, or all of them. */
  invalidate(changes?: readonly Change[]): void {
    if (!this.#known) return;
    const commit = changes && new Commit(changes);
    this.#cache.invalidate(commit);
    if (!this.#running) return;
    this.#running.bytes += commit?.bytes ?? Number.POSITIVE_INFINITY;
    if (commit && this.#running.bytes <= MAX_MISSED_BYTES) this.#running.commits.push(commit);
  }

  /** `path` starts with a slash, and may have a query. There is no page where the browser is left to render it. */
  async page(path: string): Promise<RenderedPage | undefined> {
    const own = this.#pathOf(path);
    return own === undefined ? undefined : (await this.#cached(own))?.page;
  }

  /** The response for a path under `base`, which `write` makes once for each page. */
  async document(
    base: string,
    path: string,
    write: (page: RenderedPage | undefined) => Promise<PageDocument>,
  ): Promise<PageDocument> {
    const own = this.#pathOf(path);
    const cached = own === undefined ? undefined : await this.#cached(own);
    const known = cached?.documents.get(base);
    if (known) return known;
    const document = await write(cached?.page);
    if (own !== undefined && cached) this.#cache.addDocument(own, cached, base, document);
    return document;
  }

  /** The response, if it has been sent before and still holds. */
  sentDocument(base: string, path: string): PageDocument | undefined {
    // Many paths may share a page, and a new release may have put an endpoint or a file at this one.
    if (this.#serving?.isServed(path)) return undefined;
    const own = this.#pathOf(path);
    return own === undefined ? undefined : this.#cache.get(own)?.documents.get(base);
  }

  get #serving(): Serving | undefined {
    const { build, isLive } = this.#app;
    if (this.#known?.build === build) return this.#known;
    this.invalidate();
    this.#known = isLive && build?.capsule.isRendered ? servingOf(build) : undefined;
    return this.#known;
  }

  #pathOf(path: string): string | undefined {
    const serving = this.#serving;
    const own = serving && pagePathOf(path, serving.habits);
    return own && own.length <= MAX_PATH_CHARACTERS ? own : undefined;
  }

  async #cached(path: string): Promise<CachedPage | undefined> {
    // A render that began before a write may not show it, and this visitor may have made it.
    if (this.#running?.path === path && this.#running.bytes > 0) await this.#pending.get(path);
    const known = this.#cache.get(path) ?? this.#pending.get(path);
    if (known || this.#pending.size >= MAX_WAITING) return known;
    const askedAt = clock.now();
    const pending = this.#turn(async () => {
      try {
        // Sockets and neighbours go first.
        await pause();
        return msSince(askedAt) > MAX_WAIT_MS ? undefined : await this.#render(path);
      } finally {
        this.#running = undefined;
        this.#pending.delete(path);
      }
    });
    this.#pending.set(path, pending);
    return pending;
  }

  async #render(path: string): Promise<CachedPage | undefined> {
    const { Renderer } = await import("../../runtime/render/renderer.ts");
    await this.#app.addresses.current();
    const [serving, base] = [this.#serving, this.#app.addresses.storedSiteUrl];
    if (!serving || !base) return undefined;
    const { build, habits } = serving;
    const running = { path, commits: [], bytes: 0 };
    const at = clock.now();
    this.#running = running;
    const unheard = { changed() {}, suspended() {}, resumed() {} };
    serving.renderer ??= new Renderer(build.capsule.client, this.#app.capsule, new Governor(unheard));
    try {
      const rendered = await serving.renderer.render(base, path);
      const page = await pageOf(rendered, { build, habits, base, path });
      if (serving !== this.#serving) return undefined;
      const isStale = running.bytes > MAX_MISSED_BYTES || touches(running.commits, rendered.reads);
      return isStale ? { page, at, documents: new Map() } : this.#cache.set(path, page, rendered.reads, at);
    } catch (thrown) {
      const error = expectedOf(thrown);
      if (serving !== this.#serving || (isApiError(error) && error.code === "busy")) return undefined;
      await this.#log(serving, path, error).catch(expectedOf);
      return serving === this.#serving ? this.#cache.set(path, undefined, []) : undefined;
    }
  }

  /** Only an app that is written for it hears of the server's render. */
  async #log(serving: Serving, path: string, error: Error): Promise<void> {
    const { client } = serving.build.capsule;
    if (client.dialect !== "capsule" || msSince(serving.loggedAt ?? 0) < LOG_EVERY_MS) return;
    serving.loggedAt = clock.now();
    const text = `The server could not render ${path.replace(/\?.*/, "")}, so browsers do: ${error.message}`;
    const message = withPlace(text, error instanceof GuestError ? error.guestStack : undefined, client);
    await this.#app.log("server", { at: clock.iso(), level: "warn", message });
  }
}
