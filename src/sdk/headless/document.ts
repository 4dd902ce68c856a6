// linkedom's tree, as the page's `document`.
import * as linkedom from "linkedom";
import { EVENT_CLASSES, eventMethods } from "./events.ts";

/** Preact lower-cases an event's name only when elements have a property for it. */
const MORE_EVENTS =
  "beforeinput beforetoggle wheel animationend transitionend focusin focusout touchstart touchend copy cut paste selectstart scrollend";

/** Made without markup, which would load the HTML parser. */
function emptyPage() {
  const view = linkedom.parseHTML("");
  const add = (parent: Node, tag: string) => parent.appendChild(view.document.createElement(tag));
  const html = add(view.document, "html");
  add(html, "head");
  add(add(html, "body"), "div").id = "app";
  return view;
}

const view = emptyPage();

/** Adds members, accessors included, to a prototype. */
export function extend<Target extends object>(target: Target, members: object & ThisType<Target>): void {
  for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(members)))
    Object.defineProperty(target, name, member);
}

function reflect(target: object, names: string, member: (attribute: string) => object & ThisType<Element>): void {
  for (const name of names.split(" "))
    Object.defineProperty(target, name, { configurable: true, ...member(name.toLowerCase()) });
}

/** Properties that are an attribute's text. */
export const reflectTexts = (target: object, names: string): void =>
  reflect(target, names, (attribute) => ({
    get() {
      return this.getAttribute(attribute) ?? "";
    },
    set(value: unknown) {
      this.setAttribute(attribute, String(value));
    },
  }));

/** Properties that say whether an attribute is there. */
export const reflectFlags = (target: object, names: string): void =>
  reflect(target, names, (attribute) => ({
    get() {
      return this.hasAttribute(attribute);
    },
    set(value: unknown) {
      this.toggleAttribute(attribute, Boolean(value));
    },
  }));

/** The element, and then each one that it is within. */
export function lineOf(element: Element | null | undefined): Element[] {
  const line: Element[] = [];
  for (let next = element; next; next = next.parentElement) line.push(next);
  return line;
}

Object.assign(linkedom.EventTarget.prototype, eventMethods);
Object.assign(
  globalThis,
  Object.fromEntries(Object.entries(linkedom).filter(([name]) => /^[A-Z]/.test(name))),
  EVENT_CLASSES,
  Object.fromEntries(Object.entries(eventMethods).map(([name, method]) => [name, method.bind(globalThis)])),
  { window: globalThis, self: globalThis, top: globalThis, parent: globalThis },
  { document: view.document, MutationObserver: view.MutationObserver, Image: view.Image },
);
for (const type of MORE_EVENTS.split(" ")) {
  if (!(`on${type}` in HTMLElement.prototype)) extend(HTMLElement.prototype, { [`on${type}`]: null });
}
extend(document, {
  visibilityState: "visible",
  hidden: false,
  readyState: "complete",
  hasFocus: () => true,
});
