import { computeAccessibleName, getRole } from "dom-accessibility-api";

const INLINE = new Set(
  "a abbr b bdi cite code del em i ins kbd label mark q s small span strong sub sup time u".split(" "),
);
const UNSEEN = new Set(["script", "style", "template", "datalist", "head"]);

/** The page is taken to be wide, so `hidden md:block` shows and `md:hidden` does not. */
function isHiddenByClass(classes: string): boolean {
  if (!/hidden|invisible/.test(classes)) return false;
  if (/(?:^|\s)(?:(?:sm|md|lg|xl):hidden|invisible)(?:\s|$)/.test(classes)) return true;
  return /(?:^|\s)hidden(?:\s|$)/.test(classes) && !/:(?:block|flex|grid|inline|table|contents)/.test(classes);
}

/** By its own markup, whatever it is within. */
export function isHidden(element: Element): boolean {
  const { localName, parentElement: parent } = element;
  return (
    UNSEEN.has(localName) ||
    element.matches("[hidden], dialog:not([open]), input[type=hidden]") ||
    /display:\s*none|visibility:\s*hidden/.test(element.getAttribute("style") ?? "") ||
    isHiddenByClass(element.getAttribute("class") ?? "") ||
    (parent?.localName === "details" && !parent.hasAttribute("open") && localName !== "summary")
  );
}

export const isInline = (element: Element): boolean => INLINE.has(element.localName);

export const visibleWithin = (root: Element): Element[] =>
  [...root.children].flatMap((child) => (isHidden(child) ? [] : [child, ...visibleWithin(child)]));

export const tidy = (text: string): string => text.replace(/\s+/g, " ").trim();

function rawText(node: Node): string {
  if (!(node instanceof Element)) return node.nodeType === Node.TEXT_NODE ? (node.textContent ?? "") : "";
  const text = isHidden(node) ? "" : [...node.childNodes].map(rawText).join("");
  return isInline(node) ? text : ` ${text} `;
}

export const textOf = (element: Element): string => tidy(rawText(element));

function styleOf(element: Element): CSSStyleDeclaration {
  const display = isHidden(element) ? "none" : isInline(element) ? "inline" : "block";
  return { display, getPropertyValue: (name: string) => (name === "display" ? display : "") } as CSSStyleDeclaration;
}

export const nameOf = (element: Element): string =>
  tidy(computeAccessibleName(element, { getComputedStyle: styleOf, computedStyleSupportsPseudoElements: false })) ||
  (element.getAttribute("placeholder") ?? "");

export function roleOf(element: Element): string | null {
  if (element.localName === "summary") return "button";
  // A date or password field has no role of its own.
  return (
    getRole(element) ?? (element.localName === "input" ? "textbox" : element.localName === "p" ? "paragraph" : null)
  );
}

export const CONTROL_ROLES = new Set(
  "button link checkbox radio switch tab menuitem option textbox searchbox combobox listbox slider spinbutton".split(
    " ",
  ),
);

export const isChecked = (element: Element): boolean =>
  element instanceof HTMLInputElement ? element.checked : element.getAttribute("aria-checked") === "true";
