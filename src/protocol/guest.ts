/** An error on its way between a guest and its host. */
export interface ErrorData {
  name: string;
  message: string;
  stack?: string;
}

export type Outcome = { value?: unknown } | { error: ErrorData };

/** What a host sends a guest: a call of a module's export, or the answer to one of the guest's own requests. */
export type ToGuest = { module: string; name: string; argument: unknown } | { id: number; outcome: Outcome };

/** Marks an error that the host gave a guest, as apart from one that the app threw. */
export const FROM_HOST = Symbol.for("from host");

/** Anything that was thrown, as data. */
export function errorData(error: unknown): ErrorData {
  if (error instanceof Error) return { name: String(error.name), message: String(error.message), stack: error.stack };
  return { name: "Error", message: typeof error === "object" ? JSON.stringify(error) : String(error) };
}

export const URL_PARTS = [
  "href",
  "origin",
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
] as const;

/** What the host computes for a guest's `Intl` and `toLocale*`. The last three are not constructors of `Intl`. */
export const INTL_METHODS = {
  NumberFormat: ["format", "formatToParts", "formatRange"],
  DateTimeFormat: ["format", "formatToParts", "formatRange", "formatRangeToParts"],
  RelativeTimeFormat: ["format", "formatToParts"],
  ListFormat: ["format", "formatToParts"],
  PluralRules: ["select"],
  Collator: ["compare"],
  DisplayNames: ["of"],
  Segmenter: ["segment"],
  Date: ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"],
  String: ["toLocaleLowerCase", "toLocaleUpperCase"],
  Intl: ["getCanonicalLocales", "supportedValuesOf"],
} as const;

/** The globals that a guest has besides the language's own. A capsule's server has these and no others. */
export const GUEST_GLOBALS = [
  "AbortController",
  "AbortSignal",
  "atob",
  "Blob",
  "btoa",
  "clearInterval",
  "clearTimeout",
  "console",
  "crypto",
  "CryptoKey",
  "DOMException",
  "fetch",
  "File",
  "Headers",
  "Intl",
  "performance",
  "queueMicrotask",
  "Request",
  "Response",
  "setInterval",
  "setTimeout",
  "structuredClone",
  "TextDecoder",
  "TextEncoder",
  "URL",
  "URLSearchParams",
] as const;
