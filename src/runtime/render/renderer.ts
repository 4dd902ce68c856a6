import * as z from "zod";
import { clock, msSince } from "../../lib/clock.ts";
import type { ModuleGraph } from "../../protocol/capsule.ts";
import { ApiError } from "../../protocol/errors.ts";
import { NOT_FOUND_PATTERN, type PageHead, type PassInput } from "../../protocol/pages.ts";
import type { Governor } from "../../sandbox/governor.ts";
import { Capsule } from "../capsule.ts";
import { type CallClient, ClientGuests } from "./client-guests.ts";
import { loadLazily } from "./client-loader.ts";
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

/** Renders one build's pages, as a caller with no session. */
export class Renderer {
  readonly #capsule: Capsule;
  readonly #guests: ClientGuests;

  /** Its queries have guests and a governor of their own, so a render leaves no mark on what visitors call. */
  constructor(client: ModuleGraph, { code, manifest, store }: Capsule, governor?: Governor) {
    const apart = { ...code, owner: `${code.owner}/pages`, governor, onLog() {} };
    this.#capsule = new Capsule(apart, manifest, store, () => {});
    this.#guests = new ClientGuests(client, apart);
  }

  /** `base` is the app's URL, and `path` starts with a slash. It throws what keeps the page from being rendered. */
  render(base: string, path: string): Promise<Rendered> {
    const url = new URL(new URL(base).origin + path);
    return this.#guests.withApp(base, url.href, (call) => this.#passes(call, url));
  }

  /** Frees the guest that was kept for the next page. */
  end(base: string): Promise<void> {
    return this.#guests.end(base);
  }

  async #passes(call: CallClient, { href, pathname }: URL): Promise<Rendered> {
    const known = new Map<string, string | undefined>();
    const reads = new Set<string>();
    const startedAt = clock.now();
    let [fresh, characters]: [PassInput["results"], number] = [[], 0];
    for (let count = 1; ; count++) {
      const input: PassInput = { href, results: fresh };
      const pass = Pass.safeParse(await call("render", input, { load: loadLazily, computeSeconds: PASS_SECONDS })).data;
      if (!pass) throw new ApiError("bad_request", "A <Head> was given something other than text");
      const { html, head, asked, routes } = pass;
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
      return { html, head, results, isMissing: isMissing(routes, pathname), reads: [...reads] };
    }
  }
}
