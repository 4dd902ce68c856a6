import { Parser } from "htmlparser2";
import { Pace } from "../../lib/pace.ts";
import { escapeHtml } from "./markup.ts";

const words = (text: string) => new Set(text.split(/\s+/));

const BLOCKS =
  words(`article aside blockquote caption dd dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 header li main
nav ol p pre section table tbody td tfoot th thead tr ul div`);
const INLINE = words("b code em i strong");
/** Nothing inside these is the page's text. */
const UNREAD = words("script style template noscript svg math iframe object canvas select textarea title");

const MAX_DESCRIPTION = 160;
const MAX_DEPTH = 200;
const MAX_LINKS = 5000;
/** A short `href` may stand for a long address, which a visitor chooses. Links past this are only text. */
const MAX_LINK_CHARACTERS = 1_000_000;
const SLICE_CHARACTERS = 50_000;
const MS_PER_CHARACTER = 1e-4;

export interface Outline {
  /** The text and links, in elements with no other attribute. It is safe on the builder's origin. */
  html: string;
  /** From the first paragraph, or else the first heading. */
  description: string;
  /** The paths of the app's own that it links to, each with its query. */
  links: string[];
}

function shortened(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  if (line.length <= MAX_DESCRIPTION) return line;
  return `${line.slice(0, MAX_DESCRIPTION).replace(/\s+\S*$/, "")}…`.toWellFormed();
}

/** Reads an app's markup as a stranger's, and writes what it says anew. `base` is the app's URL. */
export async function outlineOf(markup: string, base: string, path: string): Promise<Outline> {
  const { origin, pathname: root } = new URL(base);
  const links = new Set<string>();
  const texts = new Map<string, string>();
  /** `kind` is what the element's text could describe the page as. */
  const open: { name: string; end: string; isUnread: boolean; text: string; kind?: string }[] = [];
  let [html, linkCharacters] = ["", 0];

  function linkTo(href: string | undefined): string | undefined {
    const url = href === undefined || linkCharacters > MAX_LINK_CHARACTERS ? null : URL.parse(href, origin + path);
    if (!url || !/^https?:$/.test(url.protocol)) return undefined;
    if (url.origin !== origin) return `<a href="${escapeHtml(url.href)}" rel="nofollow noopener">`;
    const own = url.pathname.startsWith(root) ? url.pathname.slice(root.length) : url.pathname.slice(1);
    if (links.size < MAX_LINKS) links.add(`/${own}${url.search}`);
    return `<a href="${escapeHtml(base + own + url.search)}">`;
  }

  const parser = new Parser({
    onopentag(name, attributes) {
      const outer = open.at(-1);
      const isUnread = outer?.isUnread || open.length > MAX_DEPTH || UNREAD.has(name) || "hidden" in attributes;
      const isKept = BLOCKS.has(name) || INLINE.has(name);
      const start = isUnread ? undefined : name === "a" ? linkTo(attributes.href) : isKept ? `<${name}>` : undefined;
      if (name === "a") linkCharacters += start?.length ?? 0;
      html += start ?? (isUnread || name === "span" ? "" : " ");
      const isInMain = !isUnread && open.some((element) => element.name === "main");
      const kind = name === "p" ? (isInMain ? "main" : "p") : name === "h1" ? name : undefined;
      open.push({ name, end: start ? `</${name}>` : "", isUnread, text: name === "br" ? " " : "", kind });
    },
    ontext(text) {
      const inner = open.at(-1);
      if (inner?.isUnread) return;
      html += escapeHtml(text);
      if (inner) inner.text += text;
    },
    onclosetag() {
      const { end = "", text = "", kind } = open.pop() ?? {};
      const outer = open.at(-1);
      html += end;
      if (outer && outer.text.length < SLICE_CHARACTERS) outer.text += text;
      // "Loading…" describes nothing.
      if (kind && !texts.has(kind) && /[^\s.…]\.?$|[!?]$/.test(text.trim().slice(-3))) texts.set(kind, text);
    },
  });
  const pace = new Pace();
  for (let at = 0; at < markup.length; at += SLICE_CHARACTERS) {
    parser.write(markup.slice(at, at + SLICE_CHARACTERS));
    await pace.spend(Math.min(SLICE_CHARACTERS, markup.length) * MS_PER_CHARACTER);
  }
  parser.end();
  return {
    html,
    description: shortened(texts.get("main") ?? texts.get("p") ?? texts.get("h1") ?? ""),
    links: [...links],
  };
}
