import { errorsAsText, stackAmong } from "../../lib/logged-errors.ts";
import type { LogLevel } from "../../protocol/app.ts";
import { SHOWN_AS } from "../../protocol/guest.ts";
import { askHost } from "./channel.ts";

const MAX_DEPTH = 6;
const MAX_ITEMS = 100;

/** A value as a person would write it. */
export function inspect(value: unknown, parents: unknown[] = []): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[Function ${value.name || "anonymous"}]`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (value instanceof Error || value instanceof RegExp) return String(value);
  if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
  if (value instanceof Promise) return "[Promise]";
  if (SHOWN_AS in value && typeof value[SHOWN_AS] === "function") return value[SHOWN_AS]();
  if (parents.includes(value)) return "[Circular]";
  if (parents.length >= MAX_DEPTH) return "…";

  const inner = (item: unknown) => inspect(item, [...parents, value]);
  function list<T>(items: T[], show: (item: T) => string): string {
    const rest = items.length > MAX_ITEMS ? [`… ${items.length - MAX_ITEMS} more`] : [];
    return [...items.slice(0, MAX_ITEMS).map(show), ...rest].join(", ");
  }
  if (Array.isArray(value)) return `[${list(value, inner)}]`;
  if (value instanceof Set) return `Set {${list([...value], inner)}}`;
  if (value instanceof Map) return `Map {${list([...value], ([key, item]) => `${inner(key)} => ${inner(item)}`)}}`;
  const members = list(Object.entries(value), ([key, item]) => `${key}: ${inner(item)}`);
  return members ? `{ ${members} }` : "{}";
}

const show = (value: unknown) => (typeof value === "string" ? value : inspect(value));

export function log(level: LogLevel, message: unknown, data?: unknown, stack = stackAmong([message, data])): void {
  try {
    const json = stack && JSON.stringify(data, errorsAsText);
    askHost("log", { level, message: show(message), data: json ? JSON.parse(json) : data, stack });
  } catch {
    // JSON cannot hold it: it is circular or huge, or has a bigint.
    askHost("log", { level, message: show(message).slice(0, 10_000), data: show(data).slice(0, 10_000), stack });
  }
}

const writer =
  (level: LogLevel) =>
  (...values: unknown[]) =>
    log(level, values.map(show).join(" "), undefined, stackAmong(values));

const all = (names: string, method: (...values: unknown[]) => void) => names.split(" ").map((name) => [name, method]);

export const console = Object.fromEntries([
  ...all("log info debug dir table trace group groupCollapsed", writer("info")),
  ...all("warn", writer("warn")),
  ...all("error", writer("error")),
  ...all("assert", (holds, ...values) => holds || writer("error")("Assertion failed", ...values)),
  ...all("groupEnd time timeEnd timeLog count countReset clear", () => {}),
]);
