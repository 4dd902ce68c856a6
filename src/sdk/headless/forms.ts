// What a form sends, and where.
import { host } from "../guest/host.ts";
import { nameOf } from "./accessibility.ts";
import { type Control, controlsOf, isButton, isCheckable, isTurnedOff, resetField } from "./controls.ts";
import { extend, reflectFlags, reflectTexts } from "./document.ts";
import { atOnce, type Happening, send } from "./events.ts";
import { moveFocus } from "./focus.ts";
import { noteEvent, noteUnsent } from "./journal.ts";
import { visit } from "./navigation.ts";
import { isOffered, resetSelect } from "./selects.ts";
import { invalidity } from "./validity.ts";

function valuesOf(control: Control, submitter?: Element | null): (string | File)[] {
  if (!control.name || isTurnedOff(control) || (isButton(control) && control !== submitter)) return [];
  if (control instanceof HTMLSelectElement)
    return [...control.selectedOptions].filter(isOffered).map(({ value }) => value);
  if (control.type === "file") return [new File([], "", { type: "application/octet-stream" })];
  return isCheckable(control) && !control.checked ? [] : [control.value];
}

/** The guest's `FormData`, which can also be made from a form. */
export const pageFormDataClass = () =>
  class FormData extends host.formDataClass() {
    constructor(form?: Element, submitter?: Element | null) {
      super();
      if (form === undefined) return;
      if (!(form instanceof HTMLFormElement))
        throw new TypeError("Failed to construct 'FormData': parameter 1 is not of type 'HTMLFormElement'");
      for (const control of controlsOf(form))
        for (const value of valuesOf(control, submitter)) this.append(control.name, value);
    }
  };

/** Several of one name, such as radios, are a list whose value is that of the checked one. */
function namedIn(controls: Control[], name: string): object | undefined {
  const found = controls.filter((control) => control.name === name || control.id === name);
  if (found.length < 2) return found[0];
  const radios = found.filter(isCheckable).filter(({ type }) => type === "radio");
  return Object.defineProperty(found, "value", {
    get: () => radios.find(({ checked }) => checked)?.value ?? "",
    set: (value) => Object.assign(radios.find((radio) => radio.value === value) ?? {}, { checked: true }),
  });
}

const namesOf = (controls: Control[]) => new Set(controls.flatMap(({ name, id }) => [name, id]).filter(Boolean));

/** In a browser a control's name hides any member of its form. linkedom needs the others. */
const HIDEABLE = ["title", "name", "id", "action", "method", "target", "lang", "slot", "reset", "submit"];

/** Makes a form's controls its properties. */
export function nameControls(form: HTMLFormElement): void {
  for (const name of namesOf(controlsOf(form))) {
    if (name in form && !HIDEABLE.includes(name)) continue;
    Object.defineProperty(form, name, {
      configurable: true,
      get: () => namedIn(controlsOf(form), name) ?? Reflect.get(HTMLFormElement.prototype, name, form),
      set: (value) => form.setAttribute(name, value),
    });
  }
}

/** Tells each control that is not valid so. With `reports`, the first of them takes the focus. */
function* validate(form: HTMLFormElement, reports: boolean): Happening<string | undefined> {
  const invalid = controlsOf(form).filter(invalidity);
  const [first] = invalid;
  const fault =
    first && `the field ${JSON.stringify(nameOf(first) || first.name || first.id || first.type)} ${invalidity(first)}`;
  const unhandled: Control[] = [];
  for (const control of invalid) if (yield* send(control, "invalid")) unhandled.push(control);
  if (reports && unhandled[0]) yield* moveFocus(unhandled[0]);
  return fault;
}

function transmit(form: HTMLFormElement, submitter?: Control): void {
  const read = (name: string) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? "";
  const method = read("method").toLowerCase();
  if (method === "dialog") {
    form.closest("dialog")?.close(submitter?.getAttribute("value") ?? undefined);
    return;
  }
  if (!read("action")) noteEvent("A form was sent without preventDefault(), so a browser would load the page again");
  const url = new URL(read("action"), location.href);
  const data = new FormData(form, submitter);
  const query = new URLSearchParams(
    [...data].map(([name, value]) => [name, typeof value === "string" ? value.replace(/\r?\n/g, "\r\n") : value.name]),
  );
  if (method !== "post") url.search = `?${query}`;
  if (read("target") === "_blank") noteEvent(`The page opened ${url.href} in a new tab`);
  else if (method === "post") visit(url, { body: read("enctype") === "multipart/form-data" ? data : query });
  else visit(url);
}

export function* submitForm(form: HTMLFormElement, submitter?: Control): Happening {
  if (!form.isConnected) return noteUnsent("it had left the page");
  const isValidated = !form.hasAttribute("novalidate") && !submitter?.hasAttribute("formnovalidate");
  const fault = isValidated && (yield* validate(form, true));
  if (fault) return noteUnsent(fault);
  nameControls(form);
  if ((yield* send(form, "submit", { submitter: submitter ?? null })) && form.isConnected) transmit(form, submitter);
}

export function* resetForm(form: HTMLFormElement): Happening {
  if (!(yield* send(form, "reset"))) return;
  for (const control of controlsOf(form)) {
    if (control instanceof HTMLSelectElement) resetSelect(control);
    else resetField(control);
  }
}

extend(HTMLFormElement.prototype, {
  get elements(): object {
    const all = controlsOf(this);
    return Object.setPrototypeOf(all, {
      __proto__: Array.prototype,
      ...Object.fromEntries([...namesOf(all)].map((name) => [name, namedIn(all, name)])),
      item: (index: number) => all[index] ?? null,
      namedItem: (name: string) => namedIn([...all], name) ?? null,
    });
  },
  reset() {
    atOnce(resetForm(this));
  },
  checkValidity() {
    return !atOnce(validate(this, false));
  },
  reportValidity() {
    return !atOnce(validate(this, true));
  },
  requestSubmit(submitter?: Control) {
    atOnce(submitForm(this, submitter));
  },
  submit() {
    transmit(this);
  },
});
reflectTexts(HTMLFormElement.prototype, "name action method target enctype");
reflectFlags(HTMLFormElement.prototype, "noValidate");
