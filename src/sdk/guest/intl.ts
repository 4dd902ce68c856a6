import { INTL_METHODS } from "../../protocol/guest.ts";
import { askHost } from "./channel.ts";

type Kind = keyof typeof INTL_METHODS;

function encode(value: unknown): unknown {
  if (value instanceof Date) return encode(value.getTime());
  if (typeof value !== "number" && typeof value !== "bigint") return value;
  return { number: Object.is(value, -0) ? "-0" : String(value), big: typeof value === "bigint" };
}

const ask = (kind: Kind, setup: unknown[], method: string, args: unknown[]) =>
  askHost<string>("intl", { kind, setup, method, args: args.map(encode) });

/** A plain function, because `Intl`'s constructors may be called without `new`. */
const constructorOf = (kind: Kind) =>
  function formatter(...setup: unknown[]) {
    const resolved = ask(kind, setup, "resolvedOptions", []);
    // `format` and `compare` are passed to `map` and `sort`, which add arguments of their own.
    const methods = INTL_METHODS[kind].map((method) => [
      method,
      // With no date, the host would format its own time, which need not be this guest's.
      (...args: unknown[]) =>
        ask(kind, setup, method, kind === "DateTimeFormat" && args.length === 0 ? [Date.now()] : args.slice(0, 2)),
    ]);
    return Object.assign(Object.create(formatter.prototype), Object.fromEntries(methods), {
      resolvedOptions: () => resolved,
    });
  };

function define(target: object, name: string, value: (this: never, ...args: unknown[]) => unknown): void {
  Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

/** Gives `Intl`, and replaces the engine's `toLocale*` methods, which ignore their locale. */
export function installIntl(): object {
  const { Date: dateMethods, String: stringMethods, Intl: functions, ...formatters } = INTL_METHODS;
  const intl = {};
  for (const kind of Object.keys(formatters) as Kind[]) define(intl, kind, constructorOf(kind));
  for (const name of functions) define(intl, name, (...args) => ask("Intl", [], name, args));
  for (const name of dateMethods) {
    define(Date.prototype, name, function (this: Date, ...args) {
      return ask("Date", [String(this.getTime())], name, args);
    });
  }
  for (const name of stringMethods) {
    define(String.prototype, name, function (this: string, ...args) {
      return ask("String", [String(this)], name, args);
    });
  }
  for (const prototype of [Number.prototype, BigInt.prototype]) {
    define(prototype, "toLocaleString", function (this: number | bigint, ...setup) {
      return ask("NumberFormat", setup, "format", [this.valueOf()]);
    });
  }
  define(
    Array.prototype,
    "toLocaleString",
    function (this: ({ toLocaleString(...args: unknown[]): string } | null)[], ...args) {
      return this.map((item) => item?.toLocaleString(...args)).join(",");
    },
  );
  define(String.prototype, "localeCompare", function (this: string, other, ...setup) {
    return ask("Collator", setup, "compare", [String(this), String(other)]);
  });
  return intl;
}
