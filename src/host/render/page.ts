import type { ModuleGraph } from "../../protocol/capsule.ts";
import { JSON_LD, type PageHead } from "../../protocol/pages.ts";
import type { Rendered } from "../../runtime/render/renderer.ts";
import type { Build } from "../releases.ts";
import { contentOf, withWholeUrls } from "./head.ts";
import { inScript } from "./markup.ts";

/** One of a live app's pages, as anyone may be given it. */
export interface RenderedPage {
  /** Its whole address, from the app's stored one. */
  url: string;
  status: 200 | 404;
  noindex: boolean;
  title: string;
  /** The paths of the app's own that it links to, each with its query. They may be endpoints or files. */
  links: string[];
  /** From its text. */
  description: string;
  head: PageHead;
  html: string;
  /** Its text and links, safe on the builder's origin. */
  outline: string;
  /** A `Handover`, as the text of a `script` element. */
  handover: string;
}

const TRACKING = /^(?:utm_\w*|[a-z]*clid|[gw]braid|mc_[ce]id|igshid|_ga|_gl|_hs\w+|mkt_tok|srsltid)$/i;

export const mentions = ({ modules }: ModuleGraph, words: RegExp): boolean =>
  modules.some(({ code }) => words.test(code));

/** What a client's code shows of it without being run. */
export interface Habits {
  readsPath: boolean;
  readsQuery: boolean;
  maySuspend: boolean;
}

export function habitsOf(client: ModuleGraph): Habits {
  const hasPackages = Boolean(client.chunks?.length);
  const readsUrl = mentions(client, /\b(?:location|useLocation|document\.URL)\b/);
  return {
    readsPath: hasPackages || readsUrl || mentions(client, /\bRoutes\b/),
    readsQuery: readsUrl || mentions(client, /SearchParams/),
    maySuspend: mentions(client, /\bSuspense\b/),
  };
}

/** The one path that stands for all those with the same page. */
export function pagePathOf(path: string, { readsPath, readsQuery }: Habits): string {
  const { pathname, search } = new URL(`https://app.invalid${path}`);
  if (!readsPath) return pathname === "/" || pathname === "/index.html" ? "/" : "/-";
  const kept = readsQuery ? search.slice(1).split("&") : [];
  const query = kept.filter((pair) => pair && !TRACKING.test(pair.replace(/=.*/, ""))).join("&");
  return pathname + (query && `?${query}`);
}

/** A script in what an app sets as inner HTML does not run in a browser, so it must not here. */
const withoutRunningScripts = (html: string) =>
  html.replace(
    new RegExp(`<script(?=[\\s/>])(?! type="${JSON_LD.replace("+", "\\+")}")`, "gi"),
    '$& type="text/plain"',
  );

export async function pageOf(
  { html, head, results, ...rendered }: Rendered,
  { build, habits, base, path }: { build: Build; habits: Habits; base: string; path: string },
): Promise<RenderedPage> {
  const { outlineOf } = await import("./outline.ts");
  const outline = await outlineOf(html, base, path);
  const isMissing = rendered.isMissing || (!habits.readsPath && path !== "/");
  const tags = head.tags.flatMap((tag) => withWholeUrls(tag, base));
  const pairs = results.map(([key, json]) => `[${JSON.stringify(key)},${json}]`);
  return {
    url: base + (habits.readsPath ? path.slice(1) : ""),
    status: isMissing && build.capsule.client.dialect === "capsule" ? 404 : 200,
    noindex: isMissing || /\b(?:noindex|none)\b/i.test(contentOf(tags, "robots") ?? ""),
    title: tags.findLast(({ tag }) => tag === "title")?.text ?? build.manifest.name,
    links: outline.links,
    description: outline.description,
    head: { ...head, tags },
    html: withoutRunningScripts(html),
    outline: outline.html,
    handover: inScript(`{"maySuspend":${habits.maySuspend},"results":[${pairs.join()}]}`),
  };
}
