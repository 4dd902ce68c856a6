import { hash } from "node:crypto";
import { SHORTCUT_HEADER } from "../../protocol/objects.ts";
import type { HostedApp } from "../hosted-app.ts";
import { addressOf } from "../rate.ts";
import type { PageDocument } from "./page-cache.ts";

export function pathIn(request: Request): string {
  const { url } = request;
  return url.slice(url.indexOf("/", "https://".length));
}

export function documentOf(text: string, status: number, headers: Record<string, string>): PageDocument {
  const body = new TextEncoder().encode(text) as Uint8Array<ArrayBuffer>;
  const etag = `"${hash("sha1", body, "base64url")}"`;
  return { status, body, headers: { ...headers, "content-type": "text/html; charset=UTF-8", etag } };
}

export function respond(request: Request, { status, headers, body }: PageDocument): Response {
  // A proxy that compresses makes the tag a weak one.
  const isKnown = status === 200 && request.headers.get("if-none-match")?.includes(headers.etag);
  return new Response(isKnown || request.method === "HEAD" ? null : body, { status: isKnown ? 304 : status, headers });
}

/**
 * Answers a request that the Worker has sent here from memory, with no look at who has the name. Only a page that was
 * sent to this address before is given, and any change of address forgets those.
 */
export function answerShortcut(app: HostedApp, request: Request, base: string): Response {
  const document = app.pages.sentDocument(base, pathIn(request));
  try {
    if (document) app.rate.spend(addressOf(request));
    if (document) return respond(request, document);
  } catch {
    // The usual way words the refusal.
  }
  return new Response(null, { status: 421, headers: { [SHORTCUT_HEADER]: "no" } });
}
