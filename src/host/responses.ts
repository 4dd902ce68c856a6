import { FRAME_SANDBOX } from "../protocol/frame.ts";

export const OPEN_TO_ANY_ORIGIN = {
  "x-content-type-options": "nosniff",
  // An app's frame is another origin. With `*`, a browser shares nothing that was asked for with cookies.
  "access-control-allow-origin": "*",
  "access-control-expose-headers": "*",
};

/** For a response that holds an app's or a visitor's bytes. It never acts as a page of the origin that serves it. */
export const UNTRUSTED = {
  ...OPEN_TO_ANY_ORIGIN,
  "content-security-policy": `sandbox ${FRAME_SANDBOX}`,
  "referrer-policy": "no-referrer",
};

/** For what an app serves at a host of its own. A sibling host can neither frame it nor join its origin. */
export const OWN_PAGE = { "content-security-policy": "frame-ancestors 'self'", "origin-agent-cluster": "?1" };

export const REVALIDATED = "private, no-cache";
export const IMMUTABLE = "private, max-age=31536000, immutable";

export const plainText = (status: number, text: string): Response =>
  new Response(text, { status, headers: { ...UNTRUSTED, "content-type": "text/plain; charset=utf-8" } });

export const noSuchApp = (): Response => plainText(404, "There is no app at this address.");

/** Says which app a host serves. Any page may ask. */
export const hereIs = (appId: string | null): Response =>
  Response.json({ app: appId }, { headers: { ...UNTRUSTED, "cache-control": "no-store" } });
