// What the server's render of a page, the host and the browser say to each other.

/** One child of a `<Head>`. A `script` is JSON-LD. */
export interface HeadTag {
  tag: "title" | "meta" | "link" | "script";
  attributes: Record<string, string>;
  text?: string;
}

export interface PageHead {
  lang?: string;
  tags: HeadTag[];
}

export const DEFAULT_LANG = "en";
export const JSON_LD = "application/ld+json";

/** Marks a tag that the server wrote for a `<Head>`. */
export const FROM_APP = "data-head";
/** Marks one that it wrote for want of any. Its value is the tag's `slotOf`. */
export const BY_DEFAULT = "data-default";
/** The id of the element that holds a rendered page's `Handover`. */
export const HANDOVER_ID = "app-data";

/** What `<NotFound>` tells the checks, in the place of a route's pattern. */
export const NOT_FOUND_PATTERN = "(not found)";

/** Tags with one slot say the same thing, so an inner `<Head>`'s take the place of an outer's. */
export function slotOf({ tag, attributes, text }: HeadTag): string {
  const { name, property, rel, href, hreflang, media = "" } = attributes;
  if (tag === "title") return tag;
  if (tag === "meta" && (name ?? property)) return `${name ?? property}${media}`.toLowerCase();
  if (tag === "link" && rel === "canonical") return rel;
  return JSON.stringify([tag, rel, hreflang ?? href, text, tag === "meta" && attributes]);
}

/** One head from many, each with its depth in the tree. Of two at one depth, the later wins. */
export function mergeHeads(heads: { depth: number; head: PageHead }[]): PageHead {
  const slots = new Map<string, HeadTag[]>();
  let lang: string | undefined;
  for (const { head } of heads.toSorted((a, b) => a.depth - b.depth)) {
    lang = head.lang ?? lang;
    for (const tag of head.tags) slots.set(slotOf(tag), []);
    for (const tag of head.tags) slots.get(slotOf(tag))?.push(tag);
  }
  return { lang, tags: [...slots.values()].flat() };
}

/** What components tell the server as it renders them. No effect runs there. */
export interface Rendering {
  noteHead(depth: number, head: PageHead): void;
  /** The pattern that a `Routes` has matched, or `null`. */
  noteRoute(pattern: string | null): void;
}

/** What one pass of the server's render is given. */
export interface PassInput {
  /** As the app sees it. */
  href: string;
  /** By each query's key, as JSON. Those of earlier passes still hold. */
  results: [string, string][];
}

/** What a browser needs to take a rendered page over. */
export interface Handover {
  /** By each query's key. */
  results: [string, unknown][];
  /** Preact cannot suspend on elements that it did not make, so these are replaced. */
  maySuspend: boolean;
}
