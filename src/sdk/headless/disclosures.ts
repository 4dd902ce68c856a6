// What opens and closes by itself: dialogs, details and popovers.
import { extend, lineOf, reflectFlags } from "./document.ts";
import { fire, type Happening, send } from "./events.ts";
import { focusableWithin, modals, topModal } from "./focus.ts";
import { openPopovers } from "./guessed-layout.ts";

const openers = new WeakMap<Element, Element | null>();
const toggling = new WeakSet<Element>();

function announceToggle(element: Element, isOpen: () => boolean): void {
  if (toggling.has(element)) return;
  toggling.add(element);
  const oldState = isOpen() ? "closed" : "open";
  setTimeout(() => {
    toggling.delete(element);
    fire(element, "toggle", { oldState, newState: isOpen() ? "open" : "closed" });
  });
}

function openDialog(dialog: HTMLDialogElement, isModal: boolean): void {
  if (dialog.open && modals.includes(dialog) !== isModal)
    throw new DOMException("The dialog is already open in the other way", "InvalidStateError");
  if (dialog.open) return;
  dialog.open = true;
  if (isModal) modals.push(dialog);
  openers.set(dialog, document.activeElement);
  const inside = focusableWithin(dialog) as HTMLElement[];
  (inside.find(({ autofocus }) => autofocus) ?? inside[0] ?? dialog).focus();
}

reflectFlags(HTMLDialogElement.prototype, "open");
extend(HTMLDialogElement.prototype, {
  returnValue: "",
  show() {
    openDialog(this, false);
  },
  showModal() {
    openDialog(this, true);
  },
  close(value?: string) {
    if (!this.open) return;
    this.open = false;
    this.returnValue = value ?? this.returnValue;
    if (modals.includes(this)) modals.splice(modals.indexOf(this), 1);
    (openers.get(this) as HTMLElement | undefined)?.focus();
    if (this.contains(document.activeElement)) (document.activeElement as HTMLElement).blur();
    setTimeout(() => fire(this, "close"));
  },
});

extend(HTMLDetailsElement.prototype, {
  get open(): boolean {
    return this.hasAttribute("open");
  },
  set open(open: boolean) {
    if (this.open === Boolean(open)) return;
    this.toggleAttribute("open");
    announceToggle(this, () => this.open);
    const name = open && this.getAttribute("name");
    for (const other of name ? document.querySelectorAll("details") : [])
      if (other !== this && other.getAttribute("name") === name) other.open = false;
  },
});

extend(HTMLElement.prototype, {
  togglePopover(force?: boolean) {
    const isOpen = force ?? !openPopovers.has(this);
    if (isOpen === openPopovers.has(this)) return isOpen;
    if (isOpen) dismissPopovers(this);
    openPopovers[isOpen ? "add" : "delete"](this);
    announceToggle(this, () => openPopovers.has(this));
    return isOpen;
  },
  showPopover() {
    this.togglePopover(true);
  },
  hidePopover() {
    this.togglePopover(false);
  },
});

export const popoverOf = (button: Element): HTMLElement | null =>
  button.hasAttribute("popovertarget") ? document.getElementById(button.getAttribute("popovertarget") ?? "") : null;

const closesEasily = (popover: Element) => popover.getAttribute("popover") !== "manual";

/** Closes those that `element` has no part in. */
export function dismissPopovers(element: Element): void {
  const kept = lineOf(element).flatMap((each) => [each, popoverOf(each)]);
  for (const popover of [...openPopovers]) if (closesEasily(popover) && !kept.includes(popover)) popover.hidePopover();
}

/** What the Escape key does. */
export function* closeTopmost(): Happening {
  const [popover, modal] = [[...openPopovers].findLast(closesEasily), topModal()];
  if (popover) popover.hidePopover();
  else if (modal && (yield* send(modal, "cancel"))) modal.close();
}
