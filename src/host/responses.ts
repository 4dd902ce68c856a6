import { FRAME_SANDBOX } from "../protocol/frame.ts";

const OPEN_TO_ANY_ORIGIN = {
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

/** For an endpoint's answer or a file of public/, at the app's own host. A Preview's pages are in the builder's frame. */
export const ownHeadersOf = ({ isPreview }: { isPreview: boolean }) => ({
  ...OPEN_TO_ANY_ORIGIN,
  ...(!isPreview && OWN_PAGE),
});

export const REVALIDATED = "private, no-cache";
export const IMMUTABLE = "private, max-age=31536000, immutable";

export const plainText = (status: number, text: string): Response =>
  new Response(text, { status, headers: { ...UNTRUSTED, "content-type": "text/plain; charset=utf-8" } });

export const noSuchApp = (): Response => plainText(404, "There is no app at this address.");

/** A tab that is left open shows the app again when it is back. */
export function appIsDown(): Response {
  const response = noSuchApp();
  response.headers.set("refresh", "10");
  return response;
}

/** Says which app a host serves. Any page may ask. */
export const hereIs = (appId: string | null): Response =>
  Response.json({ app: appId }, { headers: { ...UNTRUSTED, "cache-control": "no-store" } });
