import type { Protocol } from "devtools-protocol";
import { LRUCache } from "lru-cache";
import type { AddressKind } from "../../protocol/addresses.ts";
import type { VisitsApi } from "../../protocol/app-host.ts";
import { CHECKED_ADDRESSES } from "../../protocol/checked-app.ts";
import { APP_BASE_HEADER } from "../../protocol/objects.ts";

/** The app's host, as a browser with no network reaches it. */
export class Site {
  /** The app's absolute URL, ending in a slash. */
  readonly base: string;
  readonly #host: VisitsApi;
  readonly #endpoints: string[];
  /** The browser keeps nothing that the checks answer, and each page load asks for every module. */
  readonly #unchanging = new LRUCache<string, Answer>({
    maxSize: 4_000_000,
    sizeCalculation: ({ body }) => body.length + 1,
  });

  constructor(host: VisitsApi, address: AddressKind, endpoints: string[]) {
    this.#host = host;
    this.#endpoints = endpoints.flatMap((path) => [path, encodeURI(path)]);
    this.base = CHECKED_ADDRESSES[address].base;
  }

  /** The path within the app, with query and hash. */
  pathOf(url: string): string | undefined {
    return url.startsWith(this.base) ? url.slice(this.base.length - 1) : undefined;
  }

  urlOf(path: string): string {
    return this.base + path.slice(1);
  }

  isEndpoint(path: string): boolean {
    return this.#endpoints.includes(path.replace(/[?#].*/, ""));
  }

  /** Whether the server answers this path, where the app's client answers the rest. */
  isServed(path: string): boolean {
    return this.isEndpoint(path) || /^\/(?:storage|__lakebed)\//.test(path);
  }

  /** A test takes the app to be at the root of its host, also where it is in a frame under a path. */
  atRoot<Value>(value: Value): Value {
    const { origin, pathname } = new URL(this.base);
    if (pathname === "/" || value === undefined) return value;
    return JSON.parse(JSON.stringify(value).replaceAll(this.base.slice(0, -1), origin));
  }

  fetch(path: string, init: RequestInit): Promise<Response> {
    const request = new Request(new URL(this.base).origin + path, { ...init, redirect: "manual" });
    request.headers.set(APP_BASE_HEADER, this.base);
    request.headers.set("host", new URL(this.base).host);
    return this.#host.fetch(request);
  }

  async answer(path: string, { request, resourceType }: Protocol.Fetch.RequestPausedEvent): Promise<Answer> {
    const { method, headers, postDataEntries } = request;
    const known = method === "GET" && this.#unchanging.get(path);
    if (known) return known;
    const response = await this.fetch(path, {
      method,
      // The browser adds this only after the point at which it asks.
      headers: { ...headers, "sec-fetch-dest": resourceType === "Document" ? "document" : "empty" },
      body: postDataEntries && Buffer.concat(postDataEntries.map(({ bytes = "" }) => Buffer.from(bytes, "base64"))),
    });
    const answer = {
      responseCode: response.status,
      responseHeaders: [...response.headers].map(([name, value]) => ({ name, value })),
      body: Buffer.from(await response.arrayBuffer()).toString("base64"),
    };
    if (path.startsWith("/__lakebed/") && /immutable/.test(response.headers.get("cache-control") ?? ""))
      this.#unchanging.set(path, answer);
    return answer;
  }
}

export interface Answer {
  responseCode: number;
  responseHeaders: Protocol.Fetch.HeaderEntry[];
  /** In Base64. */
  body: string;
}
