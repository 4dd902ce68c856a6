import { BY_DEFAULT, DEFAULT_LANG, FROM_APP, type HeadTag, JSON_LD, slotOf } from "../../protocol/pages.ts";
import { escapeHtml, inScript } from "./markup.ts";
import type { RenderedPage } from "./page.ts";

/** On the builder's origin, any other name might prove to a search engine that the app's author owns that origin. */
const HARMLESS_META = /^(?:description|robots|keywords|author|(?:og|twitter|article|product):[\w:]+)$/;

const meta = (name: string, content: string): HeadTag => ({
  tag: "meta",
  attributes: { [name.startsWith("og:") ? "property" : "name"]: name, content },
});

export const contentOf = (tags: HeadTag[], slot: string): string | undefined =>
  tags.findLast((tag) => slotOf(tag) === slot)?.attributes.content;

function defaultsOf({ head: { tags }, title, description, url, noindex }: RenderedPage, name: string): HeadTag[] {
  const summary = contentOf(tags, "description") ?? (description || title);
  const canonical = tags.find((tag) => slotOf(tag) === "canonical")?.attributes.href ?? url;
  const all: HeadTag[] = [
    meta("description", summary),
    noindex ? meta("robots", "noindex") : { tag: "link", attributes: { rel: "canonical", href: url } },
    meta("og:title", title),
    meta("og:description", summary),
    meta("og:url", canonical),
    meta("og:site_name", name),
    meta("og:type", "website"),
    meta("twitter:card", contentOf(tags, "og:image") ? "summary_large_image" : "summary"),
  ];
  const taken = new Set(tags.map(slotOf));
  return all.filter((tag) => !taken.has(slotOf(tag)));
}

/** Crawlers want whole URLs. A path is one of the app's, wherever that is served. */
export function withWholeUrls(tag: HeadTag, base: string): HeadTag[] {
  const name = tag.tag === "meta" ? "content" : "href";
  const given = tag.attributes[name];
  const isUrl = /^(?:canonical|og:url|og:image|twitter:image)$/.test(slotOf(tag));
  if (given === undefined || !(isUrl || tag.attributes.rel === "alternate")) return [tag];
  const url = URL.parse(given.replace(/^\/(?!\/)/, "./"), base);
  return url && /^https?:$/.test(url.protocol) ? [{ ...tag, attributes: { ...tag.attributes, [name]: url.href } }] : [];
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function markupOf({ tag, attributes, text = "" }: HeadTag, mark: Record<string, string>): string {
  const written = Object.entries({ ...(tag === "script" ? { type: JSON_LD } : attributes), ...mark })
    .filter(([name]) => /^(?!on)[a-z][a-z-]*$/.test(name))
    .map(([name, value]) => ` ${name}="${escapeHtml(value)}"`)
    .join("");
  if (tag !== "script") return `<${tag}${written}>`;
  return isJson(text) ? `<script${written}>${inScript(text)}</script>` : "";
}

/** What may stand on the builder's origin, written anew from the attributes that it needs. */
function harmless(tag: HeadTag): HeadTag[] {
  const { name, property, content = "", rel, href = "", hreflang } = tag.attributes;
  const named = name ?? property ?? "";
  if (tag.tag === "script") return [tag];
  if (tag.tag === "meta")
    return HARMLESS_META.test(named) ? [{ ...tag, attributes: { [name ? "name" : "property"]: named, content } }] : [];
  if (rel !== "canonical" && !(rel === "alternate" && hreflang)) return [];
  return [{ ...tag, attributes: { rel, href, ...(hreflang && { hreflang }) } }];
}

/** A page's head but for its title. `name` is the app's. */
export function headMarkupOf(page: RenderedPage, name: string, { isOnBuilder }: { isOnBuilder: boolean }): string {
  // A style sheet would hold back the first paint, so the browser adds it.
  const given = page.head.tags.filter(({ tag, attributes }) => tag !== "title" && attributes.rel !== "stylesheet");
  return [
    ...(isOnBuilder ? given.flatMap(harmless) : given).map((tag) => markupOf(tag, { [FROM_APP]: "" })),
    ...defaultsOf(page, name).map((tag) => markupOf(tag, { [BY_DEFAULT]: slotOf(tag) })),
  ].join("\n");
}

export function langOf(page: RenderedPage | undefined): string {
  const lang = page?.head.lang ?? "";
  return /^[a-z]{2,3}(?:-[a-z0-9]{2,8})*$/i.test(lang) ? lang : DEFAULT_LANG;
}
