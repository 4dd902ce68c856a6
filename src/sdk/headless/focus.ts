// What has the focus, and the `change` that a field owes until it loses it.
import { isHidden, visibleWithin } from "./accessibility.ts";
import { type Field, isControl, isTurnedOff } from "./controls.ts";
import { extend, lineOf } from "./document.ts";
import { atOnce, type Happening, send } from "./events.ts";
import { autofocusing } from "./markup.ts";

let focused: Element | undefined;
let hasAutofocused = false;
/** A field that a person has changed, and its value before that. */
let edit: { field: Field; before: string } | undefined;

/** The dialogs that `showModal` opened, topmost last. */
export const modals: HTMLDialogElement[] = [];

export const topModal = (): HTMLDialogElement | undefined => modals.findLast(({ isConnected }) => isConnected);

export function isInert(element: Element): boolean {
  const [line, modal] = [lineOf(element), topModal()];
  return (modal !== undefined && !line.includes(modal)) || line.some((each) => each.hasAttribute("inert"));
}

export const isShown = (element: Element): boolean => element.isConnected && !lineOf(element).some(isHidden);

export function isFocusable(element: Element): boolean {
  const { localName } = element;
  const takesFocus =
    isControl(element) ||
    element.hasAttribute("tabindex") ||
    ["summary", "dialog"].includes(localName) ||
    (localName === "a" && element.hasAttribute("href")) ||
    (element.getAttribute("contenteditable") ?? "false") !== "false";
  return takesFocus && !isTurnedOff(element) && isShown(element) && !isInert(element);
}

export const focusableWithin = (root: Element): Element[] =>
  visibleWithin(root).filter((element) => element.localName !== "dialog" && isFocusable(element));

/** Call it before a person changes a field's text. */
export function beginEdit(field: Field): void {
  if (edit?.field !== field) edit = { field, before: field.value };
}

export const editedField = (): Field | undefined => (edit && edit.before !== edit.field.value ? edit.field : undefined);

export function* commitEdit(): Happening {
  const field = editedField();
  edit = undefined;
  if (field) yield* send(field, "change");
}

/** With no element, it goes to the page itself. */
export function* moveFocus(next?: Element): Happening {
  const last = focused?.isConnected ? focused : undefined;
  if (next && (next === last || !isFocusable(next))) return;
  focused = undefined;
  if (last) {
    yield* commitEdit();
    for (const type of ["blur", "focusout"]) yield* send(last, type, { relatedTarget: next ?? null });
  }
  edit = undefined;
  // A listener may have sent it elsewhere.
  if (!next || focused || !isFocusable(next)) return;
  focused = next;
  for (const type of ["focus", "focusin"]) yield* send(next, type, { relatedTarget: last ?? null });
}

/** What a browser does for the focus as it paints. False when it stays where it is. */
export function tendFocus(): boolean {
  const before = focused;
  if (focused && isTurnedOff(focused)) atOnce(moveFocus());
  const asking = autofocusing.splice(0).filter(({ isConnected }) => isConnected);
  // The attribute works once in a page's life, and only while nothing has the focus.
  if (asking.length > 0 && !hasAutofocused) {
    const first = asking.find(isFocusable);
    hasAutofocused = first !== undefined || document.activeElement !== document.body;
    if (first && document.activeElement === document.body) atOnce(moveFocus(first));
  }
  return focused !== before;
}

const { remove } = Element.prototype;

extend(Element.prototype, {
  // linkedom removes and moves every element through this. Chromium first takes the focus from it, with its events.
  remove() {
    if (focused && this.parentNode && this.contains(focused)) atOnce(moveFocus());
    remove.call(this);
  },
  focus() {
    atOnce(moveFocus(this));
  },
});

extend(HTMLElement.prototype, {
  blur() {
    if (focused === this) atOnce(moveFocus());
  },
});

extend(document, {
  get activeElement(): Element {
    return focused?.isConnected ? focused : document.body;
  },
});
