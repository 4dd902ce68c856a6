// What inputs, text areas and buttons hold, which linkedom leaves out.
import { extend, lineOf, reflectFlags, reflectTexts } from "./document.ts";
import { BUTTONS, INPUT_TYPES, SCALES, sanitized, TYPED } from "./input-types.ts";
import "./markup.ts";

export type Field = HTMLInputElement | HTMLTextAreaElement;
export type Control = Field | HTMLSelectElement | HTMLButtonElement;

const CONTROLS = "input, textarea, select, button";
export const CONTROL_CLASSES = [HTMLInputElement, HTMLTextAreaElement, HTMLSelectElement, HTMLButtonElement];

/** What was typed or set, which is apart from the attributes that give the defaults. */
const texts = new WeakMap<Element, { text: string; isTyped: boolean }>();
const checks = new WeakMap<Element, boolean>();
const selections = new WeakMap<Element, [start: number, end: number]>();

export const isControl = (element: Element): element is Control =>
  CONTROL_CLASSES.some((Class) => element instanceof Class);

/** `aria-disabled` changes nothing that a browser does. */
export const isTurnedOff = (element: Element): boolean =>
  isControl(element) &&
  lineOf(element).some((each) => (each === element || each.localName === "fieldset") && each.hasAttribute("disabled"));

export const isCheckable = (element: Element): element is HTMLInputElement =>
  element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");

export const isButton = (element: Element): boolean => isControl(element) && BUTTONS.includes(element.type);

export const takesTyping = (element: Element): element is Field =>
  element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && TYPED.includes(element.type));

export function controlsOf(form: Element): Control[] {
  const scope = form.hasAttribute("id") && form.isConnected ? document : form;
  return [...scope.querySelectorAll<Control>(CONTROLS)].filter((control) => control.form === form);
}

export const radioGroupOf = (radio: HTMLInputElement): HTMLInputElement[] =>
  radio.name && radio.isConnected
    ? [...document.querySelectorAll("input")].filter(
        (other) => other.name === radio.name && other.type === "radio" && other.form === radio.form,
      )
    : [radio];

/** What a field shows, which in a number field may be no number yet. */
export const shownText = (field: Field): string => texts.get(field)?.text ?? field.value;
export const wasTyped = (field: Element): boolean => texts.get(field)?.isTyped ?? false;

export function selectionOf(field: Field): [number, number] {
  const { length } = shownText(field);
  const [start, end] = selections.get(field) ?? [length, length];
  return [Math.min(start, length), Math.min(end, length)];
}

export function setTyped(field: Field, text: string, caret: number): void {
  texts.set(field, { text, isTyped: true });
  selections.set(field, [caret, caret]);
}

function setText(field: Field, text: string): void {
  if (text !== shownText(field)) selections.delete(field);
  texts.set(field, { text, isTyped: false });
}

export function resetField(field: Element): void {
  for (const held of [texts, checks, selections]) held.delete(field);
}

const textFrom = (value: unknown) => (value === null ? "" : String(value));
const holdsText = ({ type }: HTMLInputElement) => !["checkbox", "radio", "hidden", ...BUTTONS].includes(type);

extend(HTMLInputElement.prototype, {
  get type(): string {
    const type = this.getAttribute("type")?.toLowerCase() ?? "";
    return INPUT_TYPES.includes(type) ? type : "text";
  },
  set type(type: string) {
    this.setAttribute("type", type);
  },
  get value(): string {
    if (this.type === "file") return "";
    if (!holdsText(this)) return this.getAttribute("value") ?? (isCheckable(this) ? "on" : "");
    return sanitized(this, texts.get(this)?.text ?? this.defaultValue);
  },
  set value(value: string) {
    if (holdsText(this)) setText(this, sanitized(this, textFrom(value)));
    else this.defaultValue = textFrom(value);
  },
  get defaultValue(): string {
    return this.getAttribute("value") ?? "";
  },
  set defaultValue(value: string) {
    this.setAttribute("value", value);
  },
  get checked(): boolean {
    const held = checks.get(this);
    if (held !== undefined || !this.defaultChecked || this.type !== "radio") return held ?? this.defaultChecked;
    return radioGroupOf(this).findLast((radio) => checks.get(radio) ?? radio.defaultChecked) === this;
  },
  set checked(checked: boolean) {
    if (checked && this.type === "radio") for (const other of radioGroupOf(this)) checks.set(other, false);
    checks.set(this, Boolean(checked));
  },
  get defaultChecked(): boolean {
    return this.hasAttribute("checked");
  },
  set defaultChecked(checked: boolean) {
    this.toggleAttribute("checked", Boolean(checked));
  },
  get valueAsNumber(): number {
    return SCALES[this.type]?.read(this.value) ?? Number.NaN;
  },
  set valueAsNumber(number: number) {
    this.value = String(number);
  },
  get valueAsDate(): Date | null {
    if (this.value === "" || !["date", "time", "week", "month"].includes(this.type)) return null;
    return new Date(this.type === "month" ? this.value : this.valueAsNumber);
  },
  set valueAsDate(date: Date | null) {
    const [start, end] = this.type === "time" ? [11, 16] : [0, this.type === "month" ? 7 : 10];
    this.value = date?.toISOString().slice(start, end) ?? "";
  },
  get files(): object | null {
    return this.type === "file" ? Object.assign([], { item: () => null }) : null;
  },
  indeterminate: false,
});
reflectTexts(HTMLInputElement.prototype, "min max step pattern accept");

const withPlainLineEnds = (text: string) => text.replace(/\r\n?/g, "\n");

extend(HTMLTextAreaElement.prototype, {
  type: "textarea",
  get value(): string {
    return withPlainLineEnds(texts.get(this)?.text ?? this.textContent);
  },
  set value(value: string) {
    setText(this, withPlainLineEnds(textFrom(value)));
  },
  get defaultValue(): string {
    return this.textContent;
  },
  set defaultValue(value: string) {
    this.textContent = String(value);
  },
});

for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement]) {
  reflectTexts(prototype, "placeholder");
  reflectFlags(prototype, "readOnly");
  extend<Field>(prototype, {
    get selectionStart(): number {
      return selectionOf(this)[0];
    },
    set selectionStart(start: number) {
      selections.set(this, [start, Math.max(start, selectionOf(this)[1])]);
    },
    get selectionEnd(): number {
      return selectionOf(this)[1];
    },
    set selectionEnd(end: number) {
      this.setSelectionRange(selectionOf(this)[0], end);
    },
    setSelectionRange(start: number, end: number) {
      selections.set(this, [Math.min(start, end), end]);
    },
    select() {
      selections.set(this, [0, shownText(this).length]);
      this.focus();
    },
  });
}

extend(HTMLButtonElement.prototype, {
  get type(): string {
    const type = this.getAttribute("type")?.toLowerCase();
    return type === "button" || type === "reset" ? type : "submit";
  },
  set type(type: string) {
    this.setAttribute("type", type);
  },
});
reflectTexts(HTMLButtonElement.prototype, "value");
reflectFlags(HTMLFieldSetElement.prototype, "disabled");

for (const { prototype } of CONTROL_CLASSES) {
  reflectTexts(prototype, "name");
  reflectFlags(prototype, "required multiple");
  extend<Control>(prototype, {
    get form(): Element | null {
      const id = this.getAttribute("form");
      return id ? document.getElementById(id) : (lineOf(this).find(({ localName }) => localName === "form") ?? null);
    },
    get labels(): Element[] {
      return [...document.querySelectorAll("label")].filter((label) => label.control === this);
    },
  });
}

extend(HTMLLabelElement.prototype, {
  get htmlFor(): string {
    return this.getAttribute("for") ?? "";
  },
  set htmlFor(id: string) {
    this.setAttribute("for", id);
  },
  get control(): Element | null {
    if (!this.hasAttribute("for"))
      return [...this.querySelectorAll<Control>(CONTROLS)].find(({ type }) => type !== "hidden") ?? null;
    const named = document.getElementById(this.htmlFor);
    return named && isControl(named) ? named : null;
  },
});
