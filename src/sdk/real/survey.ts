import type { AxeResults } from "axe-core";
import { clip } from "../../lib/words.ts";
import type { AccessibilityFinding, Survey } from "../../protocol/real-page.ts";
import { nameOf, textOf, tidy, visibleWithin } from "../headless/accessibility.ts";
import { realTimers } from "./time.ts";

const MAX_STICKING_OUT = 4;
const MAX_LINKS = 300;
const MAX_TEXT_CHARACTERS = 200_000;

/** By `Routes`, what it matched last. */
export const patterns = new Map<object, string | null>();

/** An element, so that a model can find it in the source. */
export function briefly(element: Element): string {
  const classes = clip(element.getAttribute("class") ?? "", 80);
  const text = clip(textOf(element), 40);
  return `<${element.localName}${classes && ` class="${classes}"`}>${text && ` ${JSON.stringify(text)}`}`;
}

const clipsSideways = (element: Element) => getComputedStyle(element).overflowX !== "visible";

function rightOf(node: Node): number {
  if (node instanceof Element) return node.getBoundingClientRect().right;
  const range = new Range();
  range.selectNode(node);
  return range.getBoundingClientRect().right;
}

/** What reaches past `edge`, and past what holds it, where nothing clips or scrolls it. */
function stickingOutOf(parent: Element, edge: number): Element[] {
  if (parent !== document.body && clipsSideways(parent)) return [];
  return [...parent.childNodes].flatMap((child) => {
    const right = rightOf(child);
    if (!(child instanceof Element)) return right > edge + 1 ? [parent] : [];
    if (getComputedStyle(child).position === "fixed") return [];
    return [...(right > edge + 1 ? [child] : []), ...stickingOutOf(child, Math.max(edge, right))];
  });
}

function overflow(): Survey["overflow"] {
  const { documentElement: root, body } = document;
  const pixels = root.scrollWidth - root.clientWidth;
  const isHidden = [root, body].some((element) => /hidden|clip/.test(getComputedStyle(element).overflowX));
  if (pixels <= 1 || isHidden) return undefined;
  // Of a row of tiles, one says as much as all.
  const kinds = Map.groupBy(stickingOutOf(body, root.clientWidth - scrollX), (each) => each.localName + each.className);
  const elements = [...kinds.values()].flatMap((alike) => alike.slice(0, 1)).slice(0, MAX_STICKING_OUT);
  return { pixels, elements: (elements.length > 0 ? elements : [body]).map(briefly) };
}

function hasTarget(hash: string): boolean {
  const [given = ""] = new URLSearchParams(`id=${hash.slice(1)}`).values();
  return [hash.slice(1), given].some((id) => document.getElementById(id) ?? document.getElementsByName(id)[0]);
}

function linksUnder(base: string): Survey["links"] {
  const links = [...document.querySelectorAll("a[href]")].filter((link) => link instanceof HTMLAnchorElement);
  return links
    .filter(({ href }) => href.startsWith(base))
    .slice(0, MAX_LINKS)
    .map((link) => ({
      path: link.href.slice(base.length - 1),
      name: clip(nameOf(link) || tidy(link.textContent), 60),
      hasTarget: hasTarget(link.hash),
    }));
}

const isSeen = (element: Element) =>
  element.checkVisibility({ opacityProperty: true }) && element.getBoundingClientRect().height > 0;

const showsSomething = (element: Element) =>
  element.matches("img, svg, canvas, video, audio, iframe, input, textarea, select, button") ||
  [...element.childNodes].some((node) => node instanceof Text && node.data.trim() !== "");

const fieldValues = () =>
  [...document.querySelectorAll<HTMLInputElement>("input, textarea")].flatMap(
    ({ value, placeholder }) => value || placeholder || [],
  );

export const survey = (base: string): Survey => ({
  text: [textOf(document.body), ...fieldValues()].join(" ").slice(0, MAX_TEXT_CHARACTERS),
  isBlank: ![document.body, ...visibleWithin(document.body)].some((each) => showsSomething(each) && isSeen(each)),
  height: document.documentElement.scrollHeight,
  overflow: overflow(),
  links: linksUnder(base),
  brokenPictures: [...document.images]
    .filter(
      (image) => image.complete && image.naturalWidth === 0 && (image.src.startsWith(base) || !/^http/.test(image.src)),
    )
    .slice(0, 5)
    .map((image) => image.getAttribute("src") ?? "one with no src"),
  patterns: [...patterns.values()],
});

export async function audit(source: string): Promise<AccessibilityFinding[]> {
  // axe waits on timers, and the page's own stand still.
  new Function(...Object.keys(realTimers), source).call(window, ...Object.values(realTimers));
  const options = { resultTypes: ["violations"], iframes: false, preload: false, runOnly: ["wcag2a", "wcag2aa"] };
  const { violations }: AxeResults = await Reflect.get(window, "axe").run(document.body, options);
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, help, nodes }) => ({ rule: id, help, example: clip(tidy(nodes[0]?.html ?? ""), 160) }));
}
