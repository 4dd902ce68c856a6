import * as z from "zod";
import { clock, msSince } from "../../lib/clock.ts";
import { holdMemory } from "../../lib/memory.ts";
import type { ModuleGraph } from "../../protocol/capsule.ts";
import { ApiError } from "../../protocol/errors.ts";
import { NOT_FOUND_PATTERN, type PageHead, type PassInput } from "../../protocol/pages.ts";
import type { GuestCall } from "../../sandbox/call.ts";
import { GuestError } from "../../sandbox/errors.ts";
import type { Governor } from "../../sandbox/governor.ts";
import type { Guest } from "../../sandbox/guest.ts";
import { acquire, release } from "../../sandbox/pool.ts";
import { Capsule } from "../capsule.ts";
import { appLoaderOf, loadLazily, packagesOf, readChunks } from "./client-loader.ts";
import { publicResultOf } from "./page-queries.ts";

/** Each pass renders with the results of the queries that the one before asked for. */
const MAX_PASSES = 5;
const MAX_QUERIES = 50;
/** Past this, the queries that are left count as loading. */
const QUERIES_MS = 5000;
/** Of the markup, the head and the results together. */
const MAX_PAGE_CHARACTERS = 1_000_000;
const MAX_HEAD_TAGS = 200;
const PASS_SECONDS = 1;
/** Modules may have read the date as they loaded. */
const MAX_AGE_MS = 10 * 60_000;
/** A client that cannot load fails for every page, and is tried again only after this. */
const RELOAD_MS = 5 * 60_000;

const Pass = z.object({
  html: z.string(),
  head: z.object({
    lang: z.string().optional(),
    tags: z.array(
      z.object({
        tag: z.enum(["title", "meta", "link", "script"]),
        attributes: z.record(z.string(), z.string()),
        text: z.string().optional(),
      }),
    ),
  }),
  asked: z.array(z.string()),
  routes: z.array(z.string().nullable()),
  ageMs: z.number(),
});

export interface Rendered {
  html: string;
  head: PageHead;
  /** As JSON, by each query's key. */
  results: [string, string][];
  /** The app has no page here. */
  isMissing: boolean;
  /** The names of what its queries read. */
  reads: string[];
}

/** A `Routes` that matches nothing beside one that names this route is a part of the page, such as a sidebar. */
const isMissing = (routes: (string | null)[], pathname: string) =>
  routes.includes(NOT_FOUND_PATTERN) ||
  (pathname !== "/" && routes.includes(null) && routes.every((pattern) => pattern?.endsWith("*") ?? true));

const tooLarge = () =>
  new ApiError(
    "too_large",
    `A rendered page holds at most ${MAX_PAGE_CHARACTERS} characters, with its queries' results`,
  );

/** Renders one build's pages, in a guest that has no secrets, no network and no way to the app's server. */
export class Renderer {
  readonly #client: ModuleGraph;
  readonly #capsule: Capsule;
  /** The chunks that cannot load here. */
  readonly #absent = new Set<string>();
  #loadFailure: { error: unknown; at: number } | undefined;

  /** Its queries have guests and a governor of their own, so a render leaves no mark on what visitors call. */
  constructor(client: ModuleGraph, { code, manifest, store }: Capsule, governor?: Governor) {
    this.#client = client;
    const apart = { ...code, owner: `${code.owner}/pages`, governor, onLog() {} };
    this.#capsule = new Capsule(apart, manifest, store, () => {});
  }

  /** `base` is the app's URL, and `path` starts with a slash. It throws what keeps the page from being rendered. */
  async render(base: string, path: string): Promise<Rendered> {
    const url = new URL(new URL(base).origin + path);
    const key = this.#keyOf(base);
    const { guest, suitsOthers } = await this.#loaded(key, base, url.href);
    let staysWarm = suitsOthers;
    try {
      const { ageMs, ...rendered } = await this.#passes(guest, url);
      staysWarm &&= ageMs < MAX_AGE_MS;
      return rendered;
    } finally {
      release(guest, staysWarm ? key : undefined);
    }
  }

  /** Frees the guest that was kept for the next page. */
  async end(base: string): Promise<void> {
    release(await acquire(this.#keyOf(base)));
  }

  #keyOf(base: string): string {
    return `${this.#capsule.code.owner}/${this.#client.hash}/${base}`;
  }

  async #passes(guest: Guest, { href, pathname }: URL): Promise<Rendered & { ageMs: number }> {
    const known = new Map<string, string | undefined>();
    const reads = new Set<string>();
    const startedAt = clock.now();
    let [fresh, characters]: [PassInput["results"], number] = [[], 0];
    for (let count = 1; ; count++) {
      const input: PassInput = { href, results: fresh, isFirst: count === 1 };
      const pass = Pass.safeParse(
        await this.#call(guest, "render", input, { load: loadLazily, computeSeconds: PASS_SECONDS }),
      ).data;
      if (!pass) throw new ApiError("bad_request", "A <Head> was given something other than text");
      const { html, head, asked, routes, ageMs } = pass;
      if (html.length + JSON.stringify(head).length + characters > MAX_PAGE_CHARACTERS) throw tooLarge();
      fresh = [];
      for (const key of count < MAX_PASSES ? asked : []) {
        if (known.has(key) || known.size >= MAX_QUERIES || msSince(startedAt) > QUERIES_MS) continue;
        const { json, reads: names } = await publicResultOf(this.#capsule, key);
        known.set(key, json);
        for (const name of names) reads.add(name);
        if (json === undefined) continue;
        fresh.push([key, json]);
        characters += key.length + json.length;
        if (characters > MAX_PAGE_CHARACTERS) throw tooLarge();
      }
      if (fresh.length > 0) continue;
      const results = asked.flatMap((key): Rendered["results"] => {
        const json = known.get(key);
        return json === undefined ? [] : [[key, json]];
      });
      head.tags.splice(MAX_HEAD_TAGS);
      return { html, head, results, isMissing: isMissing(routes, pathname), reads: [...reads], ageMs };
    }
  }

  async #loaded(key: string, base: string, href: string): Promise<{ guest: Guest; suitsOthers: boolean }> {
    if (this.#loadFailure && msSince(this.#loadFailure.at) < RELOAD_MS) throw this.#loadFailure.error;
    let hasReadAddress = false;
    function address(): string {
      hasReadAddress = true;
      return href;
    }
    for (;;) {
      const guest = await acquire(key, `${this.#capsule.code.owner}/client`);
      if (guest.hasStarted) return { guest, suitsOthers: true };
      try {
        if (await this.#loadPackages(guest, base)) {
          const { entry } = this.#client;
          const load = appLoaderOf(this.#client, this.#absent);
          await this.#call(guest, "loadApp", { base, entry }, { load, atOnce: { address } });
          return { guest, suitsOthers: !hasReadAddress };
        }
      } catch (error) {
        release(guest);
        // Modules that read the address may have failed on one visitor's, which must not cost the others their pages.
        if (error instanceof GuestError && !hasReadAddress) this.#loadFailure = { error, at: clock.now() };
        throw error;
      }
      release(guest);
    }
  }

  /** False when one has failed. A guest keeps a failed module, so another guest must go on without it. */
  async #loadPackages(guest: Guest, base: string): Promise<boolean> {
    const loaded = new Set<string>();
    const loadSdk = appLoaderOf(this.#client, new Set());
    for (const name of packagesOf(this.#client).filter((chunk) => !this.#absent.has(chunk))) {
      const chunks = await readChunks(this.#client, name, loaded, this.#capsule.code.readContent);
      const lease = holdMemory(2 * [...chunks.values()].reduce((sum, { length }) => sum + length, 0));
      try {
        if ([...chunks.keys()].some((chunk) => this.#absent.has(chunk))) throw new GuestError("threw", name);
        await this.#call(
          guest,
          "loadPackage",
          { base, name },
          { load: (module) => chunks.get(module) ?? loadSdk(module) },
        );
      } catch (error) {
        if (!(error instanceof GuestError) || error.fault === "stopped") throw error;
        this.#absent.add(name);
        return false;
      } finally {
        lease.release();
      }
      for (const chunk of chunks.keys()) loaded.add(chunk);
    }
    return true;
  }

  #call(
    guest: Guest,
    name: string,
    argument: unknown,
    more: Pick<GuestCall, "load" | "atOnce" | "computeSeconds">,
  ): Promise<unknown> {
    const { governor, signal } = this.#capsule.code;
    const supervision = governor?.supervise({ handler: name, userId: "" }, true);
    return guest.call({
      module: "lakebed/internal/render",
      name,
      argument,
      ...more,
      host: {},
      allowedHosts: [],
      onLog() {},
      timeoutMs: 10_000,
      // Each package overruns once at most, and is then left out.
      supervision:
        supervision && name === "loadPackage" ? { ...supervision, suspension: () => undefined } : supervision,
      signal,
    });
  }
}
