// This file, `locate.ts` and `outline.ts` also run in a real browser, so they use only the standard DOM.
import { computeAccessibleName, getRole } from "dom-accessibility-api";

/** What follows from style sheets, which a browser knows and the simulated page guesses. */
export interface Layout {
  /** By its own style, whatever it is within. */
  isHidden(element: Element): boolean;
  isInline(element: Element): boolean;
  /** Side by side in a flex or grid box, inline elements are apart on the screen. */
  spacesChildren(element: Element): boolean;
  /** The page shows something that an outline cannot tell. */
  noteUnchecked(feature: string): void;
}

export let layout: Layout;

/** Call it before a page is read. */
export function useLayout(given: Layout): void {
  layout = given;
}

const UNSEEN = new Set(["script", "noscript", "style", "template", "datalist", "head"]);

/** A closed `details` shows only its summary. */
export const isFolded = (parent: Element | null): boolean =>
  parent?.localName === "details" && !parent.hasAttribute("open");

/** By its own markup, whatever it is within. */
export function isHidden(element: Element): boolean {
  const { localName, parentElement: parent } = element;
  return UNSEEN.has(localName) || (isFolded(parent) && localName !== "summary") || layout.isHidden(element);
}

export const isInline = (element: Element): boolean => layout.isInline(element);

export const isDisabled = (element: Element): boolean =>
  element.closest(":is(input, textarea, select, button, fieldset)[disabled], [aria-disabled=true]") !== null;

export const visibleWithin = (root: Element): Element[] =>
  [...root.children].flatMap((child) => (isHidden(child) ? [] : [child, ...visibleWithin(child)]));

export const tidy = (text: string): string => text.replace(/\s+/g, " ").trim();

function rawText(node: Node): string {
  if (!(node instanceof Element))
    return node.nodeType === Node.TEXT_NODE && !isFolded(node.parentElement) ? (node.textContent ?? "") : "";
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
