// What form controls hold, which linkedom leaves out.
import { host } from "../guest/host.ts";
import { isDisabled } from "./accessibility.ts";
import { extend } from "./document.ts";
import { fire } from "./events.ts";
import { noteEvent } from "./journal.ts";

export type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement | HTMLButtonElement;

const CONTROLS = "input, textarea, select, button";

/** What was typed or set, which is apart from the attributes that give the defaults. */
const values = new WeakMap<Element, string>();
const checks = new WeakMap<Element, boolean>();
let focused: Element | undefined;

export const isCheckable = (element: Element): element is HTMLInputElement =>
  element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");

export const controlsOf = (form: Element): Control[] => [...form.querySelectorAll<Control>(CONTROLS)];

/** The guest's `FormData`, which can also be made from a form. */
export const pageFormDataClass = () =>
  class FormData extends host.formDataClass() {
    constructor(form?: Element) {
      super();
      for (const control of form ? controlsOf(form) : []) {
        const unsent = !control.name || isDisabled(control) || ["submit", "button", "reset"].includes(control.type);
        if (!unsent && (!isCheckable(control) || control.checked)) this.append(control.name, control.value);
      }
    }
  };

/** Why a browser would refuse to submit this control. */
function invalidity(control: Control): string | undefined {
  if (isDisabled(control) || control instanceof HTMLButtonElement) return undefined;
  const { value, type } = control;
  const group = isCheckable(control) ? (type === "radio" ? radioGroupOf(control) : [control]) : undefined;
  const empty = group ? !group.some(({ checked }) => checked) : value === "";
  if (empty) return control.hasAttribute("required") ? "is required" : undefined;
  if (type === "email" && !/^[^\s@]+@[^\s@]+$/.test(value)) return "is not an email address";
  const bound = (name: string) => Number(control.getAttribute(name) ?? Number.NaN);
  return type === "number" && (Number(value) < bound("min") || Number(value) > bound("max"))
    ? "is out of range"
    : undefined;
}

const radioGroupOf = (radio: HTMLInputElement) =>
  [...(radio.form ?? document).querySelectorAll("input")].filter(
    (other) => other === radio || (other.type === "radio" && other.name && other.name === radio.name),
  );

const reflected = (name: string, read: (element: Element) => unknown) => ({
  get(this: Element) {
    return read(this);
  },
  set(this: Element, value: unknown) {
    this.setAttribute(name, String(value));
  },
});

const heldValue = (fallback: (element: Element) => string) => ({
  get(this: Element) {
    return values.get(this) ?? fallback(this);
  },
  set(this: Element, value: unknown) {
    values.set(this, String(value ?? ""));
  },
});

const attribute = (name: string, fallback: string) => (element: Element) => element.getAttribute(name) ?? fallback;

Object.defineProperties(HTMLInputElement.prototype, {
  type: reflected("type", attribute("type", "text")),
  value: heldValue((input) => input.getAttribute("value") ?? (isCheckable(input) ? "on" : "")),
  defaultValue: reflected("value", attribute("value", "")),
});
Object.defineProperties(HTMLTextAreaElement.prototype, {
  value: heldValue((area) => area.getAttribute("value") ?? area.textContent),
  defaultValue: reflected("value", attribute("value", "")),
});
Object.defineProperties(HTMLButtonElement.prototype, {
  type: reflected("type", attribute("type", "submit")),
  value: reflected("value", attribute("value", "")),
});
Object.defineProperty(
  HTMLOptionElement.prototype,
  "value",
  reflected("value", (option) => option.getAttribute("value") ?? option.textContent.trim()),
);

extend(HTMLInputElement.prototype, {
  get checked(): boolean {
    return checks.get(this) ?? (this.hasAttribute("checked") || this.hasAttribute("defaultChecked"));
  },
  set checked(checked: boolean) {
    if (checked && this.type === "radio") for (const other of radioGroupOf(this)) checks.set(other, false);
    checks.set(this, Boolean(checked));
  },
  get valueAsNumber(): number {
    return Number.parseFloat(this.value);
  },
});

extend(HTMLSelectElement.prototype, {
  get value(): string {
    const options = [...this.options];
    const wanted = values.get(this) ?? this.getAttribute("defaultValue");
    return (
      (options.find(({ value }) => value === wanted) ?? options.find(({ selected }) => selected) ?? options[0])
        ?.value ?? ""
    );
  },
  set value(value: string) {
    values.set(this, String(value));
  },
  get selectedIndex(): number {
    return [...this.options].findIndex(({ value }) => value === this.value);
  },
  get selectedOptions(): HTMLOptionElement[] {
    return [...this.options].filter(({ value }) => value === this.value);
  },
});

for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement, HTMLSelectElement, HTMLButtonElement]) {
  extend<Control>(prototype, {
    get form(): Element | null {
      const id = this.getAttribute("form");
      return id ? document.getElementById(id) : this.closest("form");
    },
    get labels(): Element[] {
      return [...document.querySelectorAll("label")].filter((label) => controlOf(label) === this);
    },
  });
}

export function controlOf(label: Element): Element | null {
  const id = label.getAttribute("for") ?? label.getAttribute("htmlFor");
  return id ? document.getElementById(id) : label.querySelector(CONTROLS);
}

// linkedom makes forms, dialogs and details plain elements.
extend(HTMLElement.prototype as HTMLFormElement, {
  get elements(): object {
    const all = controlsOf(this);
    const named = Object.fromEntries(
      all.flatMap((control) => [control.id, control.name].map((name) => [name, control])),
    );
    return Object.setPrototypeOf(all, {
      __proto__: Array.prototype,
      ...named,
      namedItem: (name: string) => named[name] ?? null,
    });
  },
  reset() {
    if (!fire(this, "reset")) return;
    for (const control of controlsOf(this)) for (const held of [values, checks]) held.delete(control);
  },
  checkValidity() {
    return [this, ...controlsOf(this)].every(
      (control) => !control.matches(CONTROLS) || !invalidity(control as Control),
    );
  },
  reportValidity() {
    return this.checkValidity();
  },
  requestSubmit(submitter?: Element) {
    const validated =
      !this.hasAttribute("novalidate") &&
      !this.hasAttribute("noValidate") &&
      !submitter?.hasAttribute("formnovalidate");
    const invalid = validated ? controlsOf(this).find(invalidity) : undefined;
    if (invalid)
      return noteEvent(
        `The form was not sent: the field ${invalid.name || invalid.id || invalid.type} ${invalidity(invalid)}`,
      );
    // A form's controls are its properties too.
    for (const control of controlsOf(this))
      if (control.name && !(control.name in HTMLElement.prototype)) this[control.name] = control;
    if (!fire(this, "submit", { submitter })) return;
    if (this.getAttribute("method") === "dialog") this.closest("dialog")?.close();
    else noteEvent("A form was sent without preventDefault(), so a browser would load the page again");
  },
  get open(): boolean {
    return this.hasAttribute("open");
  },
  set open(open: boolean) {
    this.toggleAttribute("open", Boolean(open));
  },
  show() {
    this.open = true;
  },
  showModal() {
    this.open = true;
  },
  close() {
    if (!this.open) return;
    this.open = false;
    fire(this, "close", { bubbles: false });
  },
  focus() {
    if (focused === this) return;
    (focused as HTMLElement | undefined)?.blur();
    focused = this;
    fire(this, "focus", { bubbles: false });
    fire(this, "focusin");
  },
  blur() {
    if (focused !== this) return;
    focused = undefined;
    fire(this, "blur", { bubbles: false });
    fire(this, "focusout");
  },
});

extend(document, {
  get activeElement(): Element {
    return focused?.isConnected ? focused : document.body;
  },
});
