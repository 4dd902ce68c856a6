// linkedom's tree, as the page's `document`.
import * as linkedom from "linkedom";
import { eventMethods, PageEvent } from "./events.ts";

const EVENT_CLASSES = [
  "",
  "Custom",
  "UI",
  "Mouse",
  "Pointer",
  "Keyboard",
  "Input",
  "Focus",
  "Submit",
  "PopState",
  "Storage",
  "Touch",
  "Drag",
];

/** Preact lower-cases an event's name only when elements have a property for it. */
const MORE_EVENTS =
  "beforeinput beforetoggle wheel animationend transitionend focusin focusout touchstart touchend copy cut paste";

/** Made without markup, which would load the HTML parser. */
function emptyPage() {
  const view = linkedom.parseHTML("");
  const add = (parent: Node, tag: string) => parent.appendChild(view.document.createElement(tag));
  const html = add(view.document, "html");
  add(html, "head");
  add(add(html, "body"), "div").id = "app";
  Reflect.set(view.document, "doctype", "html");
  return view;
}

const view = emptyPage();

/** Adds members, accessors included, to a prototype. */
export function extend<Target extends object>(target: Target, members: object & ThisType<Target>): void {
  for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(members)))
    Object.defineProperty(target, name, member);
}

Object.assign(linkedom.EventTarget.prototype, eventMethods);
Object.assign(
  globalThis,
  Object.fromEntries(Object.entries(linkedom).filter(([name]) => /^[A-Z]/.test(name))),
  Object.fromEntries(EVENT_CLASSES.map((kind) => [`${kind}Event`, PageEvent])),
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
