import { type Context, Hono, type MiddlewareHandler } from "hono";
import { html, raw } from "hono/html";
import { FRAME_SCRIPTS } from "../generated/browser.ts";
import { noSuchApp } from "../host/responses.ts";
import { splitCredential } from "../protocol/accounts.ts";
import { sameSecret } from "../protocol/digest.ts";
import { GOOGLE_CALLBACK_PATH } from "../protocol/hosting.ts";
import {
  APP_BASE_HEADER,
  appHostName,
  PREVIEW_TOKEN_HEADER,
  VISITOR_HEADER,
  versionHostName,
} from "../protocol/objects.ts";
import { pickSettings } from "../protocol/settings.ts";
import type { Public } from "./env.ts";

const LIVE = /^\/a\/([a-z0-9-]{1,63})(?=\/|$)/;
const PREVIEW = /^\/p\/([0-9a-f]{20})(?:\/(owner|gh-\d{1,20}))?\/([0-9a-f]{32})(?=\/|$)/;

/** Hands a request to an app's host, with a path relative to the app. */
function forward(
  c: Context<Public>,
  hostName: string,
  prefix: string,
  previewToken = "",
): Promise<Response> | Response {
  const url = new URL(c.req.url);
  if (url.pathname === prefix) return c.redirect(`${prefix}/${url.search}`, 308);
  const request = new Request(url.origin + url.pathname.slice(prefix.length) + url.search, c.req.raw);
  request.headers.set(APP_BASE_HEADER, `${url.origin}${prefix}/`);
  request.headers.set(PREVIEW_TOKEN_HEADER, previewToken);
  request.headers.set(VISITOR_HEADER, c.req.header("cf-connecting-ip") || "unknown");
  // The header is the app's own, unless a script sends one of the builder's keys with every request.
  const bearer = c.req.header("authorization")?.replace(/^Bearer +/i, "");
  if (bearer && (splitCredential(bearer) || sameSecret(bearer, pickSettings(c.env).OWNER_KEY ?? "")))
    request.headers.delete("authorization");
  request.headers.delete("x-model-key");
  return c.env.APP_HOSTS.getByName(hostName).fetch(request, { redirect: "manual" });
}

export const apps = new Hono<Public>()
  .all("/a/*", async (c) => {
    const [prefix, slug] = LIVE.exec(new URL(c.req.url).pathname) ?? [];
    const hostName = slug && (await c.env.SLUGS.getByName(slug).target());
    return prefix && hostName ? forward(c, hostName, prefix) : noSuchApp();
  })
  .get(GOOGLE_CALLBACK_PATH, (c) => {
    const slug = /^([a-z0-9-]{1,63})\./.exec(c.req.query("state") ?? "")?.[1];
    return slug ? c.redirect(`/a/${slug}/__lakebed/sign-in/google${new URL(c.req.url).search}`) : noSuchApp();
  })
  .all("/p/*", (c) => {
    const [prefix, id, accountId, token] = PREVIEW.exec(new URL(c.req.url).pathname) ?? [];
    if (!prefix || !id) return noSuchApp();
    return forward(c, accountId ? versionHostName(id, accountId) : appHostName(id, "preview"), prefix, token);
  });

/**
 * An app's frame shows the app's own route as its path, so when it reloads or sets `location` it asks the builder for
 * that path. This answer has the trusted page restore the app there.
 */
export const catchStrayFrames: MiddlewareHandler<Public> = async (c, next) => {
  if (c.req.header("sec-fetch-dest") !== "iframe" || LIVE.test(c.req.path) || PREVIEW.test(c.req.path)) return next();
  return c.html(html`<!doctype html><script>${raw(FRAME_SCRIPTS.stray)}</script>`, 200, {
    "content-security-policy": "sandbox allow-scripts; frame-ancestors 'self'",
    "cache-control": "no-store",
  });
};
