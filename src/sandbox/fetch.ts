import * as z from "zod";
import { readCapped } from "../http/streams.ts";
import { parseInput } from "../protocol/errors.ts";

const MAX_REDIRECTS = 10;
export const MAX_RESPONSE_BYTES = 4_000_000;
const REDIRECTS = [301, 302, 303, 307, 308];

const Fetch = z.object({
  url: z.string(),
  method: z.string(),
  headers: z.array(z.tuple([z.string(), z.string()])),
  /** Base64. */
  body: z.string().optional(),
  redirect: z.enum(["follow", "manual", "error"]),
});

export class BlockedFetch extends TypeError {}

/** One request on its way out. */
interface Hop {
  url: URL;
  method: string;
  headers: Headers;
  body: Uint8Array<ArrayBuffer> | undefined;
  /** Its host is among the allowed ones. */
  isAllowed: boolean;
  signal: AbortSignal;
}

/** Stands between a guest and other hosts. It answers a request itself, or has `send` do what a `fetch` does. */
export type Network = (hop: Hop, send: () => Promise<Response>) => Promise<Response>;

export function isAmong(url: URL, allowedHosts: readonly string[]): boolean {
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  return allowedHosts.includes(url.host) || allowedHosts.includes(`${url.hostname}:${port}`);
}

async function send({ url, isAllowed, ...init }: Hop): Promise<Response> {
  if (!isAllowed)
    throw new BlockedFetch(
      `fetch to ${url.host} is blocked. A person can add "${url.host}" to the project's allowed hosts`,
    );
  return fetch(url, { ...init, redirect: "manual" }).catch(() => {
    throw new TypeError(`fetch could not reach ${url.host}`);
  });
}

/** A guest's `fetch`. It follows redirects itself, so that every hop is checked. */
export async function guardedFetch(
  argument: unknown,
  { allowedHosts, network }: { allowedHosts: readonly string[]; network?: Network },
  signal: AbortSignal,
  paced: (body: AsyncIterable<Uint8Array>) => AsyncIterable<Uint8Array>,
) {
  const request = parseInput(Fetch, argument);
  const headers = new Headers(request.headers);
  headers.delete("host");
  let { method } = request;
  let url = new URL(request.url);
  let body = request.body === undefined ? undefined : Buffer.from(request.body, "base64");

  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    if (url.protocol !== "https:" && url.protocol !== "http:")
      throw new TypeError(`fetch cannot open ${url.protocol} URLs`);
    const hop = { url, method, headers, body, signal, isAllowed: isAmong(url, allowedHosts) };
    const response = await (network ? network(hop, () => send(hop)) : send(hop));
    const { status, statusText } = response;
    const location = response.headers.get("location");
    if (!REDIRECTS.includes(status) || location === null || request.redirect === "manual") {
      const message = { headers: response.headers, body: response.body && paced(response.body) };
      const bytes = await readCapped(message, MAX_RESPONSE_BYTES, "A fetched response");
      const received = { status, statusText, headers: [...response.headers], url: url.href, redirected: hops > 0 };
      return { ...received, body: Buffer.from(bytes).toString("base64") };
    }
    await response.body?.cancel();
    if (request.redirect === "error") throw new TypeError(`fetch was redirected by ${url.host}`);
    const next = new URL(location, url);
    if (next.origin !== url.origin) for (const name of ["authorization", "cookie"]) headers.delete(name);
    if ((status === 303 && method !== "HEAD") || (status < 303 && method === "POST")) {
      method = "GET";
      body = undefined;
      headers.delete("content-type");
    }
    url = next;
  }
  throw new TypeError(`fetch was redirected more than ${MAX_REDIRECTS} times`);
}
