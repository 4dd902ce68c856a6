/** An error on its way between a guest and its host. */
export interface ErrorData {
  name: string;
  message: string;
  stack?: string;
}

export type Outcome = { value?: unknown } | { error: ErrorData };

/** What a host sends a guest: a call of a module's export, or the answer to one of the guest's own requests. */
export type ToGuest =
  { module: string; name: string; argument: unknown; now?: number } | { id: number; outcome: Outcome };

/** Marks an error that the host gave a guest, as apart from one that the app threw. */
export const FROM_HOST = Symbol.for("from host");

/** A method with which a value says how a guest shows it. */
export const SHOWN_AS = Symbol.for("shown as");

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

/** A field of a parsed form. A file's `body` is base64. */
export type FormEntry = [name: string, value: string | { name: string; type: string; body: string }];

/** The globals that a guest starts with. */
export const BOOT_GLOBALS = [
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

/** The globals of each library. A guest loads one when it first uses it. */
export const GUEST_LIBRARIES = {
  events: ["AbortController", "AbortSignal", "CustomEvent", "Event", "EventTarget"],
  forms: ["FormData"],
  streams: [
    "ByteLengthQueuingStrategy",
    "CountQueuingStrategy",
    "ReadableByteStreamController",
    "ReadableStream",
    "ReadableStreamBYOBReader",
    "ReadableStreamBYOBRequest",
    "ReadableStreamDefaultController",
    "ReadableStreamDefaultReader",
    "TextDecoderStream",
    "TextEncoderStream",
    "TransformStream",
    "TransformStreamDefaultController",
    "WritableStream",
    "WritableStreamDefaultController",
    "WritableStreamDefaultWriter",
  ],
} as const;

export type GuestLibrary = keyof typeof GUEST_LIBRARIES;

/** The globals that a guest has besides the language's own. A capsule's server has these and no others. */
export const GUEST_GLOBALS = /* @__PURE__ */ [BOOT_GLOBALS, /* @__PURE__ */ Object.values(GUEST_LIBRARIES)].flat(2);
