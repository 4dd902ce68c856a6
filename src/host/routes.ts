import { Hono } from "hono";
import { etag } from "hono/etag";
import * as z from "zod";
import { readJson } from "../http/body.ts";
import { requireWebSocket } from "../http/web-socket.ts";
import { clock } from "../lib/clock.ts";
import { ERROR_STATUS, isApiError } from "../protocol/errors.ts";
import { MOVE_PATH } from "../protocol/moves.ts";
import { acceptSocket } from "./accept-socket.ts";
import { faviconOf, publicFileAt, serveAsset } from "./assets.ts";
import { authRoutes } from "./auth-routes.ts";
import { checkedRoutes } from "./checked-routes.ts";
import { clientRoutes } from "./client-routes.ts";
import type { InApp } from "./context.ts";
import { ICON_PATH, letterIcon, MANIFEST_PATH, STANDARD_FILES, webManifest } from "./discovery.ts";
import { callEndpoint } from "./endpoint.ts";
import { asksForPage, servePage, withoutRepeatedPrefix } from "./page-routes.ts";
import { appPage } from "./pages.ts";
import { paymentRoutes } from "./payments/routes.ts";
import { addressOf } from "./rate.ts";
import { plainText, UNTRUSTED } from "./responses.ts";
import { signInRoutes } from "./sign-in-routes.ts";
import { uploadRoutes } from "./upload-routes.ts";

const ClientLog = z.object({
  level: z.enum(["info", "warn", "error"]),
  message: z.string().max(8000),
  failure: z.literal(true).optional(),
});

/** What an app answers under its base. */
export const appRoutes = new Hono<InApp>()
  .use((c, next) => {
    const address = addressOf(c.req.raw);
    c.env.app.rate.spend(address);
    return c.env.app.activity.during(address, next);
  })
  .options("*", (c, next) => {
    const method = c.req.header("access-control-request-method");
    if (!method) return next();
    const headers = c.req.header("access-control-request-headers") ?? "";
    return c.body(null, 204, {
      ...UNTRUSTED,
      "access-control-allow-methods": method,
      "access-control-allow-headers": headers,
    });
  })
  .get("/__lakebed/ws", (c) => {
    requireWebSocket(c.req.raw);
    return acceptSocket(c);
  })
  .route("/", checkedRoutes)
  .route("/", paymentRoutes)
  .route("/__lakebed/auth", authRoutes)
  .route("/__lakebed/sign-in", signInRoutes)
  .get(`/${MOVE_PATH}`, etag(), appPage)
  .route("/", clientRoutes)
  .get(`/${MANIFEST_PATH}`, etag(), webManifest)
  .get(`/${ICON_PATH}`, etag(), letterIcon)
  .post("/__lakebed/log", async (c) => {
    if (!c.env.app.isPreview) return c.notFound();
    await c.env.app.log("client", { ...(await readJson(c, ClientLog)), at: clock.iso() });
    return c.body(null, 204);
  })
  .all("/__lakebed/*", (c) => c.notFound())
  .route("/storage", uploadRoutes)
  .all("*", async (c, next) => {
    const { app } = c.env;
    const endpoint = app.build && app.capsule.findEndpoint(c.req.raw.method, c.req.path);
    if (endpoint !== undefined) return callEndpoint(c, endpoint);
    const meant = await withoutRepeatedPrefix(c);
    return meant ? c.body(null, 307, { ...UNTRUSTED, location: meant }) : next();
  })
  .get("*", etag(), (c) => {
    const file = publicFileAt(c.env.app.build, c.req.path);
    if (file) return serveAsset(c, file);
    if (/^\/favicon\.(?:svg|ico)$/.test(c.req.path)) return serveAsset(c, faviconOf(c.env.app.build));
    const standard = c.env.app.isPreview ? undefined : STANDARD_FILES.get(c.req.path);
    if (standard) return standard(c);
    return asksForPage(c) ? servePage(c) : c.notFound();
  })
  .notFound(() => plainText(404, "Not found"))
  .onError((error, c) => {
    if (isApiError(error) && error.code === "rate_limited") c.header("retry-after", "60");
    if (isApiError(error))
      return c.json({ error: { code: error.code, message: error.message } }, ERROR_STATUS[error.code], UNTRUSTED);
    console.error(error);
    return plainText(500, "The app could not answer");
  });
