import { Blob, content } from "./blob.ts";
import { callHost, fromBase64, isBytes, toBase64 } from "./channel.ts";
import { Pairs, type PairsInit } from "./pairs.ts";
import { TextDecoder } from "./text.ts";
import { URL, URLSearchParams } from "./url.ts";

export class Headers extends Pairs {
  constructor(init?: PairsInit<string>) {
    super();
    this.fill(init);
  }

  protected override nameOf(name: string): string {
    return String(name).toLowerCase();
  }

  override get(name: string): string | null {
    return this.has(name) ? this.getAll(name).join(", ") : null;
  }

  getSetCookie(): string[] {
    return this.getAll("set-cookie");
  }

  override *entries(): Generator<[string, string]> {
    for (const name of new Set(this.pairs.map(([key]) => key).sort())) yield [name, this.get(name) ?? ""];
  }
}

class Body {
  readonly headers: Headers;
  [content]: Uint8Array<ArrayBuffer> | undefined;

  constructor(body: unknown, headers: PairsInit<string> | undefined) {
    this.headers = new Headers(headers);
    if (body === undefined || body === null) return;
    this[content] = new Blob([body])[content];
    if (isBytes(body) || this.headers.has("content-type")) return;
    const textType = body instanceof URLSearchParams ? "application/x-www-form-urlencoded" : "text/plain";
    const type = body instanceof Blob ? body.type : `${textType};charset=UTF-8`;
    if (type) this.headers.set("content-type", type);
  }

  async blob(): Promise<Blob> {
    return new Blob([await this.bytes()], { type: this.headers.get("content-type") ?? "" });
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    return this[content]?.slice() ?? new Uint8Array();
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.bytes()).buffer;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(this[content]);
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }
}

interface ResponseFields {
  status?: number;
  statusText?: string;
  headers?: PairsInit<string>;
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
    super(body, fields.headers);
    this.status = fields.status ?? 200;
    this.statusText = fields.statusText ?? "";
    this.ok = this.status >= 200 && this.status < 300;
    this.url = fields.url ?? "";
    this.redirected = fields.redirected ?? false;
  }

  static json(value: unknown, fields: ResponseFields = {}): Response {
    return new Response(new Blob([JSON.stringify(value)], { type: "application/json" }), fields);
  }

  clone(): Response {
    return new Response(this[content], this);
  }
}

interface RequestFields {
  method?: string;
  headers?: PairsInit<string>;
  body?: unknown;
  redirect?: string;
  signal?: AbortSignal | null;
}

export class Request extends Body {
  readonly url: string;
  readonly method: string;
  readonly redirect: string;
  readonly signal: AbortSignal | undefined;

  constructor(input: unknown, fields: RequestFields = {}) {
    const base = input instanceof Request ? input : undefined;
    super(fields.body ?? base?.[content], fields.headers ?? base?.headers);
    this.url = base?.url ?? String(new URL(input));
    this.method = (fields.method ?? base?.method ?? "GET").toUpperCase();
    this.redirect = fields.redirect ?? base?.redirect ?? "follow";
    this.signal = fields.signal ?? base?.signal;
  }
}

/** Sends a request through one of the host's functions. */
export async function fetchThrough(hostFunction: string, input: unknown, fields?: RequestFields): Promise<Response> {
  const request = new Request(input, fields);
  const { url, method, redirect, signal, [content]: bytes } = request;
  signal?.throwIfAborted();
  const sent = { url, method, redirect, headers: [...request.headers], body: bytes && toBase64(bytes) };
  const received = await Promise.race([
    callHost<ResponseFields & { body: string }>(hostFunction, sent),
    new Promise<never>((_, reject) => signal?.addEventListener("abort", () => reject(signal.reason))),
  ]);
  return new Response(fromBase64(received.body), received);
}

export const fetch = (input: unknown, fields?: RequestFields) => fetchThrough("fetch", input, fields);
