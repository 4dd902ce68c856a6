// Runs first in every guest, and gives QuickJS the web APIs that it lacks.
import { deserialize, serialize } from "@ungap/structured-clone";
import { type BOOT_GLOBALS, GUEST_LIBRARIES, type GuestLibrary } from "../../protocol/guest.ts";
import { Blob, File } from "./blob.ts";
import { askHost, callHost, forward, fromBase64, receive, toBase64 } from "./channel.ts";
import { console, inspect, log } from "./console.ts";
import { CryptoKey, crypto } from "./crypto.ts";
import { fixDate } from "./date.ts";
import { DOMException } from "./dom-exception.ts";
import { Headers } from "./headers.ts";
import type { Host } from "./host.ts";
import { fetch, fetchThrough, Request, Response } from "./http.ts";
import { installIntl } from "./intl.ts";
import { lazyGlobal } from "./lazy-global.ts";
import { library } from "./library.ts";
import { atob, btoa, TextDecoder, TextEncoder } from "./text.ts";
import { timers } from "./timers.ts";
import { URL, URLSearchParams } from "./url.ts";

const globals: Record<(typeof BOOT_GLOBALS)[number], unknown> = {
  ...timers,
  atob,
  Blob,
  btoa,
  console,
  crypto,
  CryptoKey,
  DOMException,
  fetch,
  File,
  Headers,
  Intl: installIntl(),
  Request,
  Response,
  structuredClone: (value: unknown) => deserialize(serialize(value)),
  TextDecoder,
  TextEncoder,
  URL,
  URLSearchParams,
};

const formDataClass = () => library("forms").FormData;

Object.assign(globalThis, globals, {
  __receive: receive,
  __host: {
    askHost,
    callHost,
    forward,
    fetchThrough,
    fixDate,
    formDataClass,
    log,
    inspect,
    toBase64,
    fromBase64,
  } satisfies Host,
});

for (const owner of Object.keys(GUEST_LIBRARIES) as GuestLibrary[]) {
  for (const name of GUEST_LIBRARIES[owner]) lazyGlobal(name, () => Reflect.get(library(owner), name));
}

Object.defineProperty(Array, "fromAsync", {
  writable: true,
  configurable: true,
  async value(items: AsyncIterable<unknown> | ArrayLike<unknown>, map = (item: unknown, _index: number) => item) {
    const all: unknown[] = [];
    for await (const item of Symbol.asyncIterator in Object(items)
      ? (items as AsyncIterable<unknown>)
      : Array.from(items as ArrayLike<unknown>)) {
      all.push(await map(item, all.length));
    }
    return all;
  },
});
