import { type Context, Hono } from "hono";
import { ERROR_STATUS, type ErrorCode, isApiError, reportBug } from "../protocol/errors.ts";
import { api } from "./api.ts";
import { appHosts } from "./app-hosts.ts";
import { apps, catchStrayFrames } from "./apps.ts";
import type { Public } from "./env.ts";
import { gitHubCallback } from "./github-trip.ts";
import { page } from "./page.ts";

const failure = (c: Context, code: ErrorCode, message: string) =>
  c.json({ error: { code, message } }, ERROR_STATUS[code], code === "rate_limited" ? { "retry-after": "30" } : {});

export const router = new Hono<Public>()
  .use(appHosts)
  .use(catchStrayFrames)
  .route("/", apps)
  .get("/health", (c) => c.json({ ok: true }))
  .get("/ready", async (c) => {
    // No app has this name, so asking stores nothing.
    await c.env.SLUGS.getByName("-").target();
    return c.json({ ok: true });
  })
  .get("/openapi.json", async (c) => c.json((await import("./openapi.ts")).openApiDocument(new URL(c.req.url).origin)))
  .route("/", gitHubCallback)
  .route("/v1", api)
  .route("/", page)
  .notFound((c) => failure(c, "not_found", `There is no route ${c.req.method} ${c.req.path}`))
  .onError((error, c) => {
    const { code, message } = isApiError(error) ? error : reportBug(error);
    return failure(c, code, message);
  });
