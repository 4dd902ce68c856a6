import { Hono } from "hono";
import { api } from "./api.ts";
import { appHosts } from "./app-hosts.ts";
import { apps, catchStrayFrames } from "./apps.ts";
import type { Public } from "./env.ts";
import { answerError, failure } from "./failures.ts";
import { gitHubCallback } from "./github-trip.ts";
import { page } from "./page.ts";
import { pageShortcuts } from "./page-shortcuts.ts";
import { retryOf } from "./retries.ts";

export const router: Hono<Public> = new Hono<Public>()
  .use(pageShortcuts)
  .use(appHosts)
  .use(catchStrayFrames)
  .route("/", apps)
  .get("/openapi.json", async (c) => {
    const { OPENAPI } = await import("../generated/openapi.ts");
    return c.json({ ...OPENAPI, servers: [{ url: new URL(c.req.url).origin }] });
  })
  .route("/", gitHubCallback)
  .route("/", api)
  .route("/", page)
  .notFound((c) => failure(c, "not_found", `There is no route ${c.req.method} ${c.req.path}`))
  .onError(async (error, c) => {
    const retry = await retryOf(error, c);
    return retry ? router.fetch(retry, c.env, c.executionCtx) : answerError(error, c);
  });
