import { Hono, type MiddlewareHandler } from "hono";
import { noSuchApp } from "../host/responses.ts";
import { GOOGLE_CALLBACK_PATH } from "../protocol/hosting.ts";
import { appHostName, versionHostName } from "../protocol/objects.ts";
import type { Public } from "./env.ts";
import { forward } from "./forward.ts";
import { previewOpener, strayPage } from "./frame-pages.ts";
import { forwardToLive } from "./page-shortcuts.ts";

const LIVE = /^\/a\/([a-z0-9-]{1,63})(?=\/|$)/;
const PREVIEW = /^\/p\/([0-9a-f]{20})(?:\/(owner|gh-\d{1,20}))?\/([0-9a-f]{32})(?=\/|$)/;
const OPENER = /^\/p\/([0-9a-f]{20})\/open(\/.*)/;

/** Apps under a path of the builder's. */
export const apps = new Hono<Public>()
  .all("/a/*", async (c) => {
    const [prefix, slug] = LIVE.exec(new URL(c.req.url).pathname) ?? [];
    const hostName = slug && (await c.env.SLUGS.getByName(slug).target());
    return prefix && hostName ? forwardToLive(c, hostName, prefix) : noSuchApp();
  })
  .get(GOOGLE_CALLBACK_PATH, (c) => {
    const slug = /^([a-z0-9-]{1,63})\./.exec(c.req.query("state") ?? "")?.[1];
    return slug ? c.redirect(`/a/${slug}/__lakebed/sign-in/google${new URL(c.req.url).search}`) : noSuchApp();
  })
  .all("/p/*", (c) => {
    const { pathname, search } = new URL(c.req.url);
    const [, projectId, path] = OPENER.exec(pathname) ?? [];
    if (projectId && path) return previewOpener(c, projectId, path + search);
    const [prefix, id, accountId, previewToken] = PREVIEW.exec(pathname) ?? [];
    if (!prefix || !id) return noSuchApp();
    return forward(c, accountId ? versionHostName(id, accountId) : appHostName(id, "preview"), {
      prefix,
      previewToken,
    });
  });

/** The builder's page frames a message itself. An app's frame that goes there is refused, as another site. */
const MAIL_HTML = /^\/v1\/projects\/\w+\/apps\/\w+\/mail\/\d+\/html$/;

/** A frame can still leave by a way that the bridge does not see, such as a refresh header. */
export const catchStrayFrames: MiddlewareHandler<Public> = async (c, next) => {
  const mayBeFramed = () => [LIVE, PREVIEW, MAIL_HTML].some((pattern) => pattern.test(c.req.path));
  if (c.req.header("sec-fetch-dest") !== "iframe" || mayBeFramed()) return next();
  return strayPage(c, "'self'");
};
