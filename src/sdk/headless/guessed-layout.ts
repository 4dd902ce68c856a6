// With no style sheet, how an element shows is read from its tag and its Tailwind classes, on a wide screen.
import type { Layout } from "./accessibility.ts";
import { noteUnchecked } from "./journal.ts";

const INLINE = new Set(
  "a abbr b bdi cite code del em i ins kbd label mark q s small span strong sub sup time u".split(" "),
);
const DISPLAY = /^(?:(.*):)?(hidden|block|flex|grid|contents|inline(?:-\w+)?|table(?:-[\w-]+)?)$/;
/** The variants that hold, weakest first. */
const BREAKPOINTS = ["", "sm", "md", "lg", "xl"];
const NEVER = /(?:^|:)(?:print|2xl|max-(?:sm|md|lg|xl))(?::|$)/;

export const openPopovers = new Set<HTMLElement>();

/** A class that shows an element in some state, such as `group-hover:block`, counts as `perhaps`. */
function displayByClass(classes: string): "none" | "shown" | "perhaps" | undefined {
  const rules = classes.split(/\s+/).flatMap((name) => {
    const [, variant = "", display] = DISPLAY.exec(name) ?? [];
    return display && !NEVER.test(variant) ? { rank: BREAKPOINTS.indexOf(variant), hides: display === "hidden" } : [];
  });
  const top = Math.max(0, ...rules.map(({ rank }) => rank));
  const strongest = rules.filter(({ rank }) => rank === top);
  if (!strongest.some(({ hides }) => hides)) return strongest.length > 0 ? "shown" : undefined;
  return rules.some(({ rank, hides }) => rank < 0 && !hides) ? "perhaps" : "none";
}

/** Whether a browser's own style sheet hides it, which any class of the app's overrules. */
const isClosed = (element: Element) =>
  element.localName === "dialog"
    ? !element.hasAttribute("open")
    : element.hasAttribute("popover") && !openPopovers.has(element as HTMLElement);

function isHidden(element: Element): boolean {
  const classes = element.getAttribute("class") ?? "";
  if (element.hasAttribute("hidden") || (element instanceof HTMLInputElement && element.type === "hidden")) return true;
  if (/display:\s*none|visibility:\s*hidden/.test(element.getAttribute("style") ?? "")) return true;
  if (isClosed(element) && displayByClass(classes) !== "shown") return true;
  if (!/hidden|invisible/.test(classes)) return false;
  const display = displayByClass(classes);
  if (display === "perhaps") noteUnchecked("what shows only on hover or in some other state");
  return display === "none" || /(?:^|\s)invisible(?:\s|$)/.test(classes);
}

export const guessedLayout: Layout = {
  isHidden,
  isInline: (element) => INLINE.has(element.localName),
  spacesChildren: (element) => /\b(?:flex|grid)\b/.test(element.getAttribute("class") ?? ""),
  noteUnchecked,
};

function holds(condition: string): boolean {
  const [, bound, side, size, unit] = /(min|max)-(width|height):\s*([\d.]+)(r?em)?/.exec(condition) ?? [];
  if (!bound)
    return /^\s*(?:screen|all)\s*$|:\s*(?:light|no-preference|hover|fine|landscape|browser)\s*\)/.test(condition);
  const room = (side === "width" ? innerWidth : innerHeight) - Number(size) * (unit ? 16 : 1);
  return bound === "min" ? room >= 0 : room <= 0;
}

export function matchMedia(media: string): object {
  const matches = media.split(",").some((query) => query.split(/\band\b/).every(holds));
  return { media, matches, addEventListener() {}, removeEventListener() {}, addListener() {}, removeListener() {} };
}
