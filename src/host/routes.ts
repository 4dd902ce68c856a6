import { Hono } from "hono";
import * as z from "zod";
import { readJson } from "../protocol/body.ts";
import { ASSET_ROUTE, type Asset } from "../protocol/capsule.ts";
import { ApiError, ERROR_STATUS, isApiError } from "../protocol/errors.ts";
import { readBlob } from "../storage/blobs.ts";
import { authRoutes } from "./auth-routes.ts";
import { clientBundleOf, clientVersionOf } from "./client-bundle.ts";
import { type AppContext, baseOf, type InApp } from "./context.ts";
import { callEndpoint } from "./endpoint.ts";
import { identify, newGuest } from "./identity.ts";
import { faviconOf, framePage, holderPage } from "./pages.ts";
import { addressOf } from "./rate.ts";
import { IMMUTABLE, plainText, UNTRUSTED } from "./responses.ts";
import { signInRoutes } from "./sign-in-routes.ts";
import { storedSlugs } from "./slug.ts";
import { uploadRoutes } from "./upload-routes.ts";

const ClientLog = z.object({
  level: z.enum(["info", "warn", "error"]),
  message: z.string().max(8000),
  failure: z.literal(true).optional(),
});

async function serveAsset(c: AppContext, asset: Asset | undefined): Promise<Response> {
  if (!asset) return c.notFound();
  const caching = c.req.query("v") === asset.hash.slice(0, 16) ? IMMUTABLE : "no-cache";
  const headers = { ...UNTRUSTED, "content-type": asset.contentType, "cache-control": caching };
  return c.body(await readBlob(c.env.app.sql, asset.hash), 200, headers);
}

/** Only a page moves to the app's new name. A webhook would not follow, and a page that is open needs its old routes. */
async function servePage(c: AppContext): Promise<Response> {
  const [slug] = (await storedSlugs.get(c.env.app.sql)) ?? [];
  const { pathname, search } = new URL(c.req.url);
  return slug && !baseOf(c).endsWith(`/a/${slug}/`) ? c.redirect(`/a/${slug}${pathname}${search}`, 307) : holderPage(c);
}

/** What an app answers under its base. */
export const appRoutes = new Hono<InApp>()
  .use((c, next) => {
    c.env.app.rate.spend(addressOf(c.req.raw));
    return next();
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
  .get("/__lakebed/ws", async (c) => {
    if (c.req.header("upgrade")?.toLowerCase() !== "websocket")
      throw new ApiError("bad_request", "This route is a WebSocket");
    const { app } = c.env;
    const identity = (await identify(c)) ?? newGuest();
    const loaded = c.req.query("build");
    const outdated = loaded !== undefined && loaded !== (clientVersionOf(app.build) ?? "");
    // A page connects even while it is signed out, to hear of new builds. Each call checks the sign-in again.
    if (app.build && loaded === undefined) app.capsule.checkSignIn(identity);
    const visitor = { identity, address: addressOf(c.req.raw), holder: c.env.holder, isPage: loaded !== undefined };
    return app.sockets.accept(visitor, outdated);
  })
  .route("/__lakebed/auth", authRoutes)
  .route("/__lakebed/sign-in", signInRoutes)
  .get("/__lakebed/frame", framePage)
  .get("/__lakebed/client/:file", (c) => {
    const { build } = c.env.app;
    if (!build) return c.notFound();
    // A page that asks for an older build is given this one, and its socket then has it load again.
    const current = c.req.param("file") === `${clientVersionOf(build)}.json`;
    return c.json(clientBundleOf(build), 200, { ...UNTRUSTED, "cache-control": current ? IMMUTABLE : "no-store" });
  })
  .get(`/${ASSET_ROUTE}:path{.+}`, (c) =>
    serveAsset(
      c,
      c.env.app.build?.capsule.assets.find(({ path }) => path === c.req.param("path")),
    ),
  )
  .post("/__lakebed/log", async (c) => {
    if (!c.env.app.isPreview) return c.notFound();
    await c.env.app.log("client", { ...(await readJson(c, ClientLog)), at: new Date().toISOString() });
    return c.body(null, 204);
  })
  .all("/__lakebed/*", (c) => c.notFound())
  .route("/storage", uploadRoutes)
  .all("*", (c) => {
    const { app } = c.env;
    const { path } = c.req;
    const { method } = c.req.raw;
    if (app.build && app.capsule.findEndpoint(method, path) !== undefined) return callEndpoint(c);
    if (method !== "GET" && method !== "HEAD") return c.notFound();
    if (/^\/favicon\.(?:svg|ico)$/.test(path)) return serveAsset(c, faviconOf(app.build));
    const isPage = path === "/" || path === "/index.html" || c.req.header("accept")?.includes("text/html");
    return isPage ? servePage(c) : c.notFound();
  })
  .notFound(() => plainText(404, "Not found"))
  .onError((error, c) => {
    if (isApiError(error) && error.code === "rate_limited") c.header("retry-after", "60");
    if (isApiError(error))
      return c.json({ error: { code: error.code, message: error.message } }, ERROR_STATUS[error.code], UNTRUSTED);
    console.error(error);
    return plainText(500, "The app could not answer");
  });
