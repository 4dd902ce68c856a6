import { FRAME_SANDBOX } from "../protocol/frame.ts";

/** For a response that holds an app's or a visitor's bytes. It never acts as a page of the builder's origin. */
export const UNTRUSTED = {
  "content-security-policy": `sandbox ${FRAME_SANDBOX}`,
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  // An app's frame is another origin. With `*`, a browser shares nothing that was asked for with cookies.
  "access-control-allow-origin": "*",
  "access-control-expose-headers": "*",
};

export const IMMUTABLE = "private, max-age=31536000, immutable";

export const plainText = (status: number, text: string): Response =>
  new Response(text, { status, headers: { ...UNTRUSTED, "content-type": "text/plain; charset=utf-8" } });

export const noSuchApp = (): Response => plainText(404, "There is no app at this address.");
