import { Blob } from "./blob.ts";
import { Body, copy, read } from "./body.ts";
import { callHost, fromBase64, toBase64 } from "./channel.ts";
import { library } from "./library.ts";
import type { PairsInit } from "./pairs.ts";
import { URL } from "./url.ts";

const WITHOUT_BODY = [204, 205, 304];

interface ResponseFields {
  status?: number;
  statusText?: string;
  headers?: PairsInit;
  url?: string;
  redirected?: boolean;
}

export class Response extends Body {
  readonly status: number;
  readonly statusText: string;
  readonly ok: boolean;
  readonly url: string;
  readonly redirected: boolean;

  constructor(body?: unknown, fields: ResponseFields = {}) {
    super(WITHOUT_BODY.includes(fields.status ?? 200) ? null : body, fields.headers);
    this.status = fields.status ?? 200;
    this.statusText = fields.statusText ?? "";
    this.ok = this.status >= 200 && this.status < 300;
    this.url = fields.url ?? "";
    this.redirected = fields.redirected ?? false;
  }

  static json(value: unknown, fields: ResponseFields = {}): Response {
    return new Response(new Blob([JSON.stringify(value)], { type: "application/json" }), fields);
  }

  static redirect(url: unknown, status = 302): Response {
    return new Response(null, { status, headers: { location: String(url) } });
  }

  clone(): Response {
    return new Response(this[copy](), this);
  }
}

type Signal = Pick<AbortSignal, "reason" | "throwIfAborted"> & {
  addEventListener(type: "abort", listener: () => void): void;
};

interface RequestFields {
  method?: string;
  headers?: PairsInit;
  body?: unknown;
  redirect?: string;
  signal?: Signal | null;
}

const givenSignal = Symbol();

export class Request extends Body {
  readonly url: string;
  readonly method: string;
  readonly redirect: string;
  [givenSignal]: Signal | undefined;

  constructor(input: unknown, fields: RequestFields = {}) {
    const base = input instanceof Request ? input : undefined;
    super(fields.body ?? base?.[copy](), fields.headers ?? base?.headers);
    this.url = base?.url ?? String(new URL(input));
    this.method = (fields.method ?? base?.method ?? "GET").toUpperCase();
    this.redirect = fields.redirect ?? base?.redirect ?? "follow";
    this[givenSignal] = fields.signal ?? base?.[givenSignal];
  }

  get signal(): Signal {
    this[givenSignal] ??= new (library("events").AbortController)().signal;
    return this[givenSignal];
  }

  clone(): Request {
    return new Request(this);
  }
}

/** Sends a request through one of the host's functions. */
export async function fetchThrough(hostFunction: string, input: unknown, fields?: RequestFields): Promise<Response> {
  const request = new Request(input, fields);
  const { url, method, redirect, [givenSignal]: signal } = request;
  signal?.throwIfAborted();
  const aborted =
    signal && new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  const unlessAborted = <T>(work: Promise<T>) => (aborted ? Promise.race([work, aborted]) : work);
  const body = request[read]();
  // Only a stream is awaited, since after an `await` a failure no longer points at the line that asked.
  const bytes = body instanceof Promise ? await unlessAborted(body) : body;
  const sent = { url, method, redirect, headers: [...request.headers], body: bytes && toBase64(bytes) };
  const received = await unlessAborted(callHost<ResponseFields & { body: string }>(hostFunction, sent));
  return new Response(fromBase64(received.body), received);
}

export const fetch = (input: unknown, fields?: RequestFields) => fetchThrough("fetch", input, fields);
