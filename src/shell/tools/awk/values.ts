import { ToolError } from "../errors.ts";
import { formatted } from "../format.ts";
import { CONTROLS, compare, fromBytes } from "../strings.ts";

/** Text from the input that looks like a number. It prints as it was written, and compares as a number. */
interface Numeral {
  text: string;
  number: number;
}

/** `undefined` is a variable that was never set, which is both "" and 0. */
export type Value = string | number | Numeral | undefined;
export type Table = Map<string, Value>;

const NUMBER = /^\s*[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?/i;

export function fromInput(text: string): Value {
  const found = NUMBER.exec(text)?.[0];
  return found && found.length === text.trimEnd().length ? { text, number: Number(found) } : text;
}

export function numberOf(value: Value): number {
  if (typeof value === "string") return Number(NUMBER.exec(value)?.[0] ?? 0);
  return typeof value === "object" ? value.number : (value ?? 0);
}

export function textOf(value: Value, format = "%.6g"): string {
  if (typeof value !== "number") return typeof value === "object" ? value.text : (value ?? "");
  return Number.isInteger(value) ? BigInt(value).toString() : sprintf(format, [value]);
}

export const isTrue = (value: Value): boolean => (typeof value === "string" ? value !== "" : numberOf(value) !== 0);

export const compareValues = (a: Value, b: Value): number =>
  typeof a === "string" || typeof b === "string" ? compare(textOf(a), textOf(b)) : compare(numberOf(a), numberOf(b));

export function sprintf(format: string, values: Value[]): string {
  let used = 0;
  function next(): Value {
    if (used >= values.length) throw new ToolError("not enough arguments to satisfy format string");
    return values[used++];
  }
  return formatted(format, {
    keepsUnknown: true,
    moveTo(position) {
      used = position - 1;
    },
    number: () => numberOf(next()),
    integer: () => BigInt(Math.trunc(numberOf(next()) % 1e300) || 0),
    text(conversion) {
      const value = next();
      if (conversion !== "c") return textOf(value);
      return String.fromCodePoint(
        typeof value === "string" ? (value.codePointAt(0) ?? 0) : Math.abs(Math.trunc(numberOf(value))) % 0x110000,
      );
    },
  });
}

export const unescaped = (text: string): string =>
  text.replace(/(?:\\[0-7]{1,3}|\\x\p{AHex}{1,2})+|\\(.)/gsu, (all, letter?: string) => {
    if (letter) return letter === "\n" ? "" : letter === "b" ? "\b" : (CONTROLS[letter] ?? letter);
    return fromBytes(
      all.replace(/\\(x?)(\w+)/g, (_, hex, digits) => String.fromCharCode(Number.parseInt(digits, hex ? 16 : 8))),
    );
  });
