export type NumberFormat = "decimalPoint" | "decimalComma";

const MAX_CHARACTERS = 60;

const CODES = Intl.supportedValuesOf("currency").join("|");
const CURRENCY = new RegExp(
  `[A-Z]{0,3}\\p{Sc}|(?<!\\p{L})(?:${CODES}|[Ee]uros?|[Kk]r\\.?|zł|Kč|Ft|lei|S?Fr\\.?|Rs\\.?|Rp|R|円|元)(?!\\p{L})`,
  "u",
);

/** Groups are of three digits. In India all but the last are of two. */
const digitsWith = (groupMark: string, decimalMark: string) =>
  new RegExp(
    `^(?=.*\\d)(\\d*|[1-9]\\d{0,2}([${groupMark} '’])(?:\\d{3}\\2)*\\d{3}|[1-9]\\d?(?:[${groupMark}]\\d\\d)+[${groupMark}]\\d{3})` +
      `(?:[${decimalMark}](\\d*))?([eE][+-]?\\d+)?$`,
  );

const DIGITS = { decimalPoint: digitsWith(",", "."), decimalComma: digitsWith(".", ",") };
const FORMATS = ["decimalPoint", "decimalComma"] as const;

export const currencyIn = (text: string): string | undefined => CURRENCY.exec(text)?.[0];

/** A mark between digits stays, since 12€50 is not 1250. */
function withoutCurrency(text: string): string {
  const [before = "", ...after] = text.split(CURRENCY);
  const isAtAnEnd = after.length === 1 && !(/\d/.test(before) && /\d/.test(after.join("")));
  return isAtAnEnd ? before + after.join("") : text;
}

/** Accountants put a loss in brackets, and banks put the minus last. */
function signAndDigits(text: string): [sign: number, digits: string] {
  const bare = withoutCurrency(text.replace(/[，-９]/g, (wide) => wide.normalize("NFKC")))
    .replace(/\s+/g, " ")
    .replace(/[−–]/, "-")
    .replace(/^'|(?<=\d[.,])-$/, "")
    .trim();
  const [, ...negative] = /^\((.*)\)$|^-(.*)$|^(.*)-$/.exec(bare) ?? [];
  const digits = negative.find((part) => part !== undefined);
  return digits === undefined ? [1, bare.replace(/^\+|\+$/, "").trim()] : [-1, digits.trim()];
}

function read([sign, digits]: [number, string], format: NumberFormat): number | undefined {
  const [, whole, , fraction = "", exponent = ""] = DIGITS[format].exec(digits) ?? [];
  if (whole === undefined) return undefined;
  const value = sign * Number(`${whole.replace(/\D/g, "")}.${fraction}${exponent}`);
  return Number.isFinite(value) ? value : undefined;
}

export function readNumber(text: string, format: NumberFormat): number | undefined {
  const value = text.length > MAX_CHARACTERS ? undefined : read(signAndDigits(text), format);
  // JSON has no negative zero.
  return value === 0 ? 0 : value;
}

/** The ways in which it is a number. 12 is the same in both, and 1,234 is not. */
export function formatsOfNumber(text: string): NumberFormat[] {
  if (text.length > MAX_CHARACTERS) return [];
  const parts = signAndDigits(text);
  return FORMATS.filter((format) => read(parts, format) !== undefined);
}

/** As a card's or a parcel's number, whose last digits a number field would change. */
export function losesDigits(text: string, value: number): boolean {
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER || /\d[eE][+-]?\d/.test(text)) return false;
  return !text.replace(/\D/g, "").includes(String(Math.abs(value)));
}

/** Excel shows a number of twelve digits or more so, and saves what it shows. */
export const isShortened = (text: string): boolean => /^-?\d[.,]\d{2,5}E\+1[1-9]$/.test(text);
