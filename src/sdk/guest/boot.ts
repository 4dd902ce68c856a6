// Runs first in every guest, and gives QuickJS the web APIs that it lacks.
import { deserialize, serialize } from "@ungap/structured-clone";
import type { GUEST_GLOBALS } from "../../protocol/guest.ts";
import { AbortController, AbortSignal, DOMException } from "./abort.ts";
import { Blob, File } from "./blob.ts";
import { askHost, callHost, forward, fromBase64, receive, toBase64 } from "./channel.ts";
import { console, inspect, log } from "./console.ts";
import { CryptoKey, crypto } from "./crypto.ts";
import type { Host } from "./host.ts";
import { fetch, fetchThrough, Headers, Request, Response } from "./http.ts";
import { installIntl } from "./intl.ts";
import { atob, btoa, TextDecoder, TextEncoder } from "./text.ts";
import { timers } from "./timers.ts";
import { URL, URLSearchParams } from "./url.ts";

const globals: Record<(typeof GUEST_GLOBALS)[number], unknown> = {
  ...timers,
  AbortController,
  AbortSignal,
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

Object.assign(globalThis, globals, {
  __receive: receive,
  __host: { askHost, callHost, forward, fetchThrough, log, inspect, toBase64, fromBase64 } satisfies Host,
});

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
