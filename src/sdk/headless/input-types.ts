// What each type of input accepts, and how it counts.

const DAY = 86_400_000;
const FLOAT = /^-?(?:\d+|\d*\.\d+)(?:e[-+]?\d+)?$/i;
const TIME = /^(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,3})?)?$/;

const float = (text: string) => (FLOAT.test(text) ? Number(text) : Number.NaN);
const time = (text: string) => (TIME.test(text) ? Date.parse(`1970-01-01T${text}Z`) : Number.NaN);

function date(text: string): number {
  const at = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(`${text}T00:00Z`) : Number.NaN;
  return !Number.isNaN(at) && new Date(at).toISOString().startsWith(text) ? at : Number.NaN;
}

function month(text: string): number {
  const first = new Date(date(`${text}-01`));
  return (first.getUTCFullYear() - 1970) * 12 + first.getUTCMonth();
}

function week(text: string): number {
  const [, year, number] = /^(\d{4})-W(0[1-9]|[1-4]\d|5[0-3])$/.exec(text) ?? [];
  const fourth = date(`${year}-01-04`);
  return fourth + ((Number(number) - 1) * 7 - ((new Date(fourth).getUTCDay() + 6) % 7)) * DAY;
}

interface Scale {
  /** NaN for text that the type does not take. */
  read(text: string): number;
  /** What a `step` of 1 counts, and the `step` when none is given. */
  unit: number;
  step: number;
  format: string;
}

export const SCALES: Record<string, Scale | undefined> = {
  number: { read: float, unit: 1, step: 1, format: "a value such as 12.5" },
  range: { read: float, unit: 1, step: 1, format: "a step between its min and max" },
  date: { read: date, unit: DAY, step: 1, format: "a value such as 2030-12-31" },
  time: { read: time, unit: 1000, step: 60, format: "a value such as 18:30" },
  week: { read: week, unit: DAY, step: 1, format: "a value such as 2030-W52" },
  month: {
    read: month,
    unit: 1,
    step: 1,
    format: "a value such as 2030-12",
  },
  "datetime-local": {
    read: (text) => (/^.{10}[T ]/.test(text) ? date(text.slice(0, 10)) + time(text.slice(11)) : Number.NaN),
    unit: 1000,
    step: 60,
    format: "a value such as 2030-12-31T18:30",
  },
};

export const TYPED = ["text", "search", "url", "tel", "email", "password", "number"];
/** A person chooses these values, and each choice is a `change`. */
export const PICKED = ["date", "time", "week", "month", "datetime-local", "range", "color"];
export const BUTTONS = ["submit", "image", "reset", "button"];
export const INPUT_TYPES = [...TYPED, ...PICKED, ...BUTTONS, "checkbox", "radio", "file", "hidden"];

/** Each is NaN where there is no such limit. Steps count from `base`. */
export function limitsOf(input: HTMLInputElement, { read, unit, step }: Scale) {
  const attribute = (name: string) => read(input.getAttribute(name) ?? "");
  const or = (...numbers: number[]) => numbers.find((number) => !Number.isNaN(number)) ?? Number.NaN;
  const isRange = input.type === "range";
  const given = float(input.step);
  return {
    min: or(attribute("min"), isRange ? 0 : Number.NaN),
    max: or(attribute("max"), isRange ? 100 : Number.NaN),
    base: or(attribute("min"), attribute("value"), 0),
    step: input.step.toLowerCase() === "any" ? Number.NaN : (given > 0 ? given : step) * unit,
  };
}

function nearestInRange(input: HTMLInputElement, scale: Scale, text: string): string {
  const { min, max, base, step } = limitsOf(input, scale);
  const wanted = FLOAT.test(text) ? Number(text) : (min + max) / 2;
  const within = Math.max(min, Math.min(max, wanted));
  if (Number.isNaN(step)) return String(within);
  const nearest = Number((base + Math.round((within - base) / step) * step).toPrecision(15));
  return String(Number((nearest > max ? nearest - step : nearest < min ? nearest + step : nearest).toPrecision(15)));
}

function colorOf(text: string): string {
  if (/^#[\da-f]{3}$/.test(text)) return text.replace(/\w/g, "$&$&");
  return /^#[\da-f]{6}$/.test(text) ? text : "#000000";
}

/** The value that an input has once it is given `text`. */
export function sanitized(input: HTMLInputElement, text: string): string {
  const { type } = input;
  const scale = SCALES[type];
  if (type === "color") return colorOf(text.toLowerCase());
  if (!scale) return (type === "email" || type === "url" ? text.trim() : text).replace(/[\r\n]/g, "");
  if (type === "range") return nearestInRange(input, scale, text);
  if (Number.isNaN(scale.read(text))) return "";
  return type === "datetime-local" ? text.replace(" ", "T").replace(/(T\d\d:\d\d):00(?:\.0+)?$/, "$1") : text;
}
