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

function checkAllowed(url: URL, allowedHosts: readonly string[]): void {
  if (url.protocol !== "https:" && url.protocol !== "http:")
    throw new TypeError(`fetch cannot open ${url.protocol} URLs`);
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  if (allowedHosts.includes(url.host) || allowedHosts.includes(`${url.hostname}:${port}`)) return;
  throw new BlockedFetch(
    `fetch to ${url.host} is blocked. A person can add "${url.host}" to the project's allowed hosts`,
  );
}

/** A guest's `fetch`. It follows redirects itself, so that every hop is checked. */
export async function guardedFetch(
  argument: unknown,
  allowedHosts: readonly string[],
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
    checkAllowed(url, allowedHosts);
    const response = await fetch(url, { method, headers, body, signal, redirect: "manual" }).catch(() => {
      throw new TypeError(`fetch could not reach ${url.host}`);
    });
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
