// What a person does, as the events that a browser would send.
import type { ElementAction } from "../../protocol/headless.ts";
import { isChecked, isDisabled, tidy } from "./accessibility.ts";
import { controlOf, controlsOf, isCheckable } from "./controls.ts";
import { extend } from "./document.ts";
import { fire } from "./events.ts";
import { noteEvent } from "./journal.ts";
import { visit } from "./navigation.ts";
import { objectUrls } from "./window.ts";

/** The step cannot be done on this page. */
export class Refusal extends Error {}

const MOUSE = { button: 0, clientX: 0, clientY: 0, ctrlKey: false, metaKey: false, shiftKey: false, altKey: false };

function changed(control: Element): void {
  fire(control, "input");
  fire(control, "change");
}

function followLink(link: Element): void {
  const href = link.getAttribute("href") ?? "";
  const noteDownload = (text: string) => noteEvent(`Downloaded ${link.getAttribute("download")}: ${text}`);
  if (link.hasAttribute("download")) void Promise.resolve(objectUrls.get(href)?.text() ?? href).then(noteDownload);
  else if (link.getAttribute("target") === "_blank") noteEvent(`The page opened ${href} in a new tab`);
  else visit(href);
}

function activate(element: Element): void {
  if (isDisabled(element)) return;
  const box = isCheckable(element) ? element : undefined;
  const was = box?.checked ?? false;
  if (box) box.checked = box.type === "radio" || !was;
  const proceeds = fire(element, "click", MOUSE);
  if (box && !proceeds) box.checked = was;
  const actor = proceeds ? element.closest("a[href], button, input, select, textarea, label, summary") : null;
  if (box && proceeds && (box.type === "checkbox" || !was)) changed(box);
  else if (actor instanceof HTMLButtonElement || actor instanceof HTMLInputElement) {
    if (actor.type === "submit") actor.form?.requestSubmit(actor);
    if (actor.type === "reset") actor.form?.reset();
  } else if (actor?.localName === "a") followLink(actor);
  else if (actor?.localName === "label") for (const control of [controlOf(actor) ?? []].flat()) activate(control);
  else if (actor?.localName === "summary" && actor.parentElement) {
    actor.parentElement.toggleAttribute("open");
    fire(actor.parentElement, "toggle", { bubbles: false });
  }
}

extend(HTMLElement.prototype, {
  click() {
    activate(this);
  },
});

function click(element: HTMLElement): void {
  for (const type of ["pointerdown", "mousedown"]) fire(element, type, MOUSE);
  element.closest<HTMLElement>("a[href], button, input, select, textarea, [tabindex]")?.focus();
  for (const type of ["pointerup", "mouseup"]) fire(element, type, MOUSE);
  activate(element);
}

function fieldOf(element: Element): HTMLInputElement | HTMLTextAreaElement {
  const field = element.localName === "label" ? controlOf(element) : element;
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) || isCheckable(field))
    throw new Refusal("it is not a text field");
  if (field.hasAttribute("readonly") || field.hasAttribute("readOnly")) throw new Refusal("it is read-only");
  return field;
}

function fill(element: Element, value: string): void {
  const field = fieldOf(element);
  field.focus();
  field.value = value.slice(
    0,
    Number(field.getAttribute("maxlength") ?? field.getAttribute("maxLength") ?? value.length),
  );
  changed(field);
}

function submit(element: Element): void {
  const forms = document.querySelectorAll("form");
  const form = element.closest("form") ?? (element === document.body && forms.length === 1 ? forms[0] : undefined);
  if (!form) throw new Refusal("it is not in a form");
  const buttons = controlsOf(form).filter(({ type }) => type === "submit");
  const button = buttons.find((candidate) => candidate === element) ?? buttons[0];
  if (button && isDisabled(button)) throw new Refusal("its form's submit button is disabled");
  if (button) activate(button);
  else form.requestSubmit();
}

/** `combination` is a key's name, after any modifiers: `Enter`, `Shift+Enter`, `a`. */
function press(element: HTMLElement, combination: string): void {
  const parts = combination.split(/\+(?=.)/);
  const held = (...names: string[]) => names.some((name) => parts.slice(0, -1).includes(name));
  const code = parts.at(-1) ?? "";
  const key = code === "Space" ? " " : code;
  const fields = {
    key,
    code,
    ctrlKey: held("Control", "Ctrl"),
    metaKey: held("Meta"),
    shiftKey: held("Shift"),
    altKey: held("Alt"),
  };
  element.focus();
  if (fire(element, "keydown", fields) && fire(element, "keypress", fields)) {
    if (key === "Enter" && element instanceof HTMLInputElement && element.form) submit(element);
    else if ((key === "Enter" || key === " ") && element.matches("button, a[href], summary, [type=checkbox]"))
      activate(element);
    else if (key === "Escape") document.querySelector<HTMLDialogElement>("dialog[open]")?.close();
  }
  fire(element, "keyup", fields);
}

function select(element: Element, wanted: string): void {
  if (!(element instanceof HTMLSelectElement)) throw new Refusal("it is not a <select>");
  const option = [...element.options].find(
    ({ value, textContent }) => value === wanted || tidy(textContent) === wanted,
  );
  if (!option) throw new Refusal(`it has no option "${wanted}"`);
  element.value = option.value;
  changed(element);
}

export const ACTIONS: Record<ElementAction, (element: HTMLElement, value: string) => void> = {
  click,
  dblclick(element) {
    click(element);
    click(element);
    fire(element, "dblclick", MOUSE);
  },
  fill,
  type: (element, text) => fill(element, fieldOf(element).value + text),
  press,
  check: (element) => isChecked(element) || click(element),
  uncheck: (element) => isChecked(element) && click(element),
  select,
  submit,
};
