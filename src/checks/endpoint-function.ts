import * as z from "zod";
import type { AddressKind } from "../protocol/addresses.ts";
import type { Identity } from "../protocol/app.ts";
import { CHECKOUT_PATH } from "../protocol/checkouts.ts";
import { isHostsCookie } from "../protocol/cookies.ts";
import type { EndpointOutput } from "../protocol/handler-calls.ts";
import { HEADLESS_ORIGIN } from "../protocol/headless.ts";
import type { Capsule } from "../runtime/capsule.ts";
import { answerEndpoint } from "../runtime/endpoints.ts";
import { nameAndValue } from "../runtime/set-cookie.ts";
import { type HostFunction, hostFunction } from "../sandbox/host-function.ts";
import type { CookieJar } from "./cookie-jar.ts";
import { visitCheckout } from "./test-payments.ts";

function hasReadablePath(url: string): boolean {
  try {
    return Boolean(decodeURI(new URL(url).pathname));
  } catch {
    return false;
  }
}

export const GuestRequest = z.object({
  url: z.url().refine(hasReadablePath, "Its path has a % that encodes no character"),
  method: z.string(),
  headers: z.array(z.tuple([z.string(), z.string()])),
  body: z.string().default(""),
});

/** Who visits an app that runs on scratch data, and how the live app would be shown to them. */
export interface Visitor {
  identity: Identity | null;
  address: AddressKind;
  /** Left out for a caller that keeps none. */
  cookies?: CookieJar;
}

/** Answers from a capsule's endpoints, with the headers and cookies that the live app would get. */
export async function requestEndpoint(
  capsule: Capsule,
  request: z.infer<typeof GuestRequest>,
  { identity, address, cookies }: Visitor,
): Promise<EndpointOutput> {
  const { host, pathname } = new URL(request.url);
  const { cookie: given = "", ...others } = Object.fromEntries(request.headers);
  const cookie = `${given};${cookies?.read(pathname, "http") ?? ""}`
    .split(";")
    .map((pair) => pair.trim())
    .filter((pair) => pair && !isHostsCookie(nameAndValue(pair)[0]))
    .join("; ");
  const headers = Object.entries({ host, ...others, ...(address === "origin" && cookie && { cookie }) });
  const response = await answerEndpoint(capsule, { ...request, headers, path: decodeURI(pathname) }, identity, address);
  for (const [name, value] of response.headers)
    if (name.toLowerCase() === "set-cookie") cookies?.store(value, pathname, "http");
  return response;
}

/** Answers a page's `fetchThrough`. A browser writes some headers itself, and shows no Set-Cookie to a script. */
export const endpointFunction = (capsule: Capsule, visitor: () => Visitor): HostFunction =>
  hostFunction(GuestRequest, async (request) => {
    // Many an endpoint redirects there, and a script then reads only the status.
    if (request.method === "GET" && new URL(request.url).pathname === "/" && !capsule.findEndpoint("GET", "/"))
      return { status: 200, headers: [["content-type", "text/html; charset=utf-8"]], body: btoa("<!doctype html>") };
    const { pathname } = new URL(request.url);
    if (pathname.startsWith(CHECKOUT_PATH)) return visitCheckout(capsule, pathname, request.method, request.body);
    const headers = request.headers.filter(([name]) => !["cookie", "host", "origin"].includes(name));
    if (request.method !== "GET" && request.method !== "HEAD") headers.push(["origin", HEADLESS_ORIGIN]);
    const response = await requestEndpoint(capsule, { ...request, headers }, visitor());
    return { ...response, headers: response.headers.filter(([name]) => name.toLowerCase() !== "set-cookie") };
  });
