// Why a browser would refuse to send a control.
import {
  CONTROL_CLASSES,
  type Control,
  isButton,
  isCheckable,
  isTurnedOff,
  radioGroupOf,
  shownText,
  takesTyping,
  wasTyped,
} from "./controls.ts";
import { extend } from "./document.ts";
import { fire } from "./events.ts";
import { limitsOf, SCALES } from "./input-types.ts";

const EMAIL = /^[\w.!#$%&'*+/=?^`{|}~-]+@[\p{L}\d](?:[\p{L}\d-]*[\p{L}\d])?(?:\.[\p{L}\d](?:[\p{L}\d-]*[\p{L}\d])?)*$/u;

const customErrors = new WeakMap<Element, string>();

function isMissing(control: Control): boolean {
  if (!isCheckable(control)) return control.hasAttribute("required") && control.value === "";
  const group = control.type === "radio" ? radioGroupOf(control) : [control];
  return group.some(({ required }) => required) && !group.some(({ checked }) => checked);
}

function breaksPattern({ value }: Control, pattern: string | null): boolean {
  try {
    return pattern !== null && !new RegExp(`^(?:${pattern})$`, "v").test(value);
  } catch {
    // A browser ignores a pattern that it cannot read.
    return false;
  }
}

type Faults = Partial<Record<keyof ValidityState, string | false>>;

function scaleFaults(input: HTMLInputElement): Faults {
  const scale = SCALES[input.type];
  if (!scale) return {};
  const { min, max, base, step } = limitsOf(input, scale);
  const number = input.valueAsNumber;
  const steps = (number - base) / step;
  // A time's range may pass midnight.
  const isOvernight = input.type === "time" && min > max && (number >= min || number <= max);
  return {
    rangeUnderflow: !isOvernight && number < min && `is out of range: its min is ${input.min}`,
    rangeOverflow: !isOvernight && number > max && `is out of range: its max is ${input.max}`,
    stepMismatch: Math.abs(steps - Math.round(steps)) > 1e-7 && `does not fit its step of ${input.step || scale.step}`,
  };
}

function textFaults(control: Control): Faults {
  const { type, value } = control;
  const length = (name: string) => Number.parseInt((wasTyped(control) && control.getAttribute(name)) || "", 10);
  const addresses = control.hasAttribute("multiple") ? value.split(/\s*,\s*/) : [value];
  const hasPattern = takesTyping(control) && type !== "number" && type !== "textarea";
  return {
    typeMismatch:
      (type === "email" && !addresses.every((address) => EMAIL.test(address)) && "is not an email address") ||
      (type === "url" && !URL.canParse(value) && "is not a URL, which starts with a scheme such as https://"),
    patternMismatch:
      hasPattern && breaksPattern(control, control.getAttribute("pattern")) && "does not match its pattern",
    tooShort: type !== "number" && value.length < length("minlength") && `needs ${length("minlength")} characters`,
    tooLong: type !== "number" && value.length > length("maxlength") && `takes ${length("maxlength")} characters`,
  };
}

function faultsOf(control: Control): Faults {
  const { value } = control;
  const custom = customErrors.get(control);
  return {
    customError: Boolean(custom) && `says: ${custom}`,
    badInput:
      takesTyping(control) && control.type === "number" && !value && shownText(control) !== "" && "is not a number",
    valueMissing: isMissing(control) && "is required",
    ...(value !== "" && textFaults(control)),
    ...(value !== "" && control instanceof HTMLInputElement && scaleFaults(control)),
  };
}

/** The end of a sentence that starts with the field's name. */
export const invalidity = (control: Control): string | undefined =>
  control.willValidate ? Object.values(faultsOf(control)).find((fault) => typeof fault === "string") : undefined;

const FAULTS =
  "valueMissing typeMismatch patternMismatch tooLong tooShort rangeUnderflow rangeOverflow stepMismatch badInput customError";

for (const { prototype } of CONTROL_CLASSES) {
  extend<Control>(prototype, {
    get willValidate(): boolean {
      const isReadOnly = this.hasAttribute("readonly") && !(this instanceof HTMLSelectElement);
      return !isTurnedOff(this) && !isButton(this) && !isReadOnly && this.type !== "hidden";
    },
    get validity(): object {
      const faults = faultsOf(this);
      const flags = FAULTS.split(" ").map((name) => [name, Boolean(Reflect.get(faults, name))]);
      return { ...Object.fromEntries(flags), valid: !Object.values(faults).some(Boolean) };
    },
    get validationMessage(): string {
      const fault = invalidity(this);
      return fault ? customErrors.get(this) || `This field ${fault}.` : "";
    },
    setCustomValidity(message: string) {
      customErrors.set(this, String(message));
    },
    checkValidity() {
      if (!invalidity(this)) return true;
      fire(this, "invalid");
      return false;
    },
    reportValidity() {
      if (!invalidity(this)) return true;
      if (fire(this, "invalid")) this.focus();
      return false;
    },
  });
}
