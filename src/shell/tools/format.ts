import { Unsupported } from "./errors.ts";
import { checkLength, TextBuilder } from "./strings.ts";

/** How printf's arguments are read, which the shell and awk do differently. Each call takes the next one. */
export interface Arguments {
  text(conversion: string): string;
  number(): number;
  integer(): bigint;
  /** Makes `%2$s` possible. The first argument is 1. */
  moveTo?(position: number): void;
  /** A `%` that starts no conversion is text, and not an error. */
  keepsUnknown?: boolean;
  /** Set once an argument has ended all output. */
  hasStopped?: boolean;
}

const DIRECTIVE = /%(?:([1-9]\d*)\$)?([-+ #0']*)(\*|\d*)(?:\.(\*|\d*))?[hlL]*(.?)|[^%]+/gs;

/** C rounds a value that is exactly halfway to the even digit, and JavaScript rounds it up. */
function fixed(value: number, precision: number): string {
  if (value >= 1e21) return `${BigInt(value)}${precision > 0 ? `.${"0".repeat(precision)}` : ""}`;
  const exact = value.toFixed(100);
  const cut = exact.indexOf(".") + 1 + precision;
  const down = exact.slice(0, cut).replace(/\.$/, "");
  return /^50*$/.test(exact.slice(cut)) && /[02468]$/.test(down) ? down : value.toFixed(precision);
}

const exponential = (value: number, precision: number) =>
  value.toExponential(precision).replace(/e([+-])(\d)$/, "e$10$2");

function general(value: number, precision: number): string {
  const scientific = exponential(value, precision - 1);
  const exponent = Number(scientific.split("e")[1]);
  const text = exponent < -4 || exponent >= precision ? scientific : fixed(value, precision - 1 - exponent);
  return text.replace(/(\.\d*?)0*(e|$)/, (_, digits, end) => (digits === "." ? "" : digits) + end);
}

function floating(conversion: string, value: number, precision = 6): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : "inf";
  if (precision > 90) throw new Unsupported("a precision above 90");
  return conversion === "f"
    ? fixed(value, precision)
    : conversion === "e"
      ? exponential(value, precision)
      : general(value, precision || 1);
}

/** A number's sign, and its digits. */
function numeric(
  conversion: string,
  flags: string,
  precision: number | undefined,
  values: Arguments,
): [string, string] {
  const plus = flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
  if (/[feg]/i.test(conversion)) {
    const value = values.number();
    const digits = floating(conversion.toLowerCase(), Math.abs(value), precision);
    return [value < 0 ? "-" : plus, flags.includes("#") ? digits.replace(/^\d+(?=e|$)/, "$&.") : digits];
  }
  const value = values.integer();
  if ("di".includes(conversion))
    return [value < 0 ? "-" : plus, `${value < 0 ? -value : value}`.padStart(precision ?? 0, "0")];
  const base = conversion === "u" ? 10 : conversion === "o" ? 8 : 16;
  const prefix = flags.includes("#") && value !== 0n && base !== 10 ? (base === 8 ? "0" : "0x") : "";
  return [
    prefix,
    BigInt.asUintN(64, value)
      .toString(base)
      .padStart(precision ?? 0, "0"),
  ];
}

/** One pass over a format of C's printf. `%s`, `%c` and `%b` are text. */
export function formatted(format: string, values: Arguments): string {
  const result = new TextBuilder();
  for (const [all, position, flags, givenWidth, givenPrecision, conversion = ""] of format.matchAll(DIRECTIVE)) {
    if (flags === undefined || conversion === "%") {
      result.add(flags === undefined ? all : "%");
      continue;
    }
    if (values.keepsUnknown && !/[scdiuoxXfFeEgGaA]/.test(conversion)) {
      result.add(all);
      continue;
    }
    if (!/[scbdiuoxXfFeEgG]/.test(conversion) || (position && !values.moveTo))
      throw new Unsupported(`the format ${all}`, "For a percent sign, write %%.");
    if (position) values.moveTo?.(Number(position));
    const sized = (given?: string) =>
      given === "*" ? Number(values.integer()) : given === undefined ? undefined : Number(given);
    const [signedWidth = 0, precision] = [sized(givenWidth), sized(givenPrecision)];
    const width = Math.abs(signedWidth);
    checkLength(width + (precision ?? 0));
    const isText = "scb".includes(conversion);
    const [sign, body] = isText
      ? ["", values.text(conversion).slice(0, precision)]
      : numeric(conversion, flags, precision, values);
    const hasZeros = !isText && flags.includes("0") && (precision === undefined || /[feg]/i.test(conversion));
    const isLeft = flags.includes("-") || signedWidth < 0;
    const padded = isLeft
      ? (sign + body).padEnd(width)
      : hasZeros
        ? sign + body.padStart(width - sign.length, "0")
        : (sign + body).padStart(width);
    result.add(conversion < "a" ? padded.toUpperCase() : padded);
    if (values.hasStopped) break;
  }
  return result.toString();
}
