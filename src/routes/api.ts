import { Hono } from "hono";
import { ApiError, messageOf } from "../protocol/errors.ts";
import { readSettings } from "../protocol/settings.ts";
import { appRuns } from "./app-runs.ts";
import { auth, refuseOtherSites } from "./auth.ts";
import { doctor } from "./doctor.ts";
import type { SignedIn } from "./env.ts";
import { me } from "./me.ts";
import { project } from "./project.ts";
import { projects } from "./projects.ts";

/** Everything under /v1. */
export const api = new Hono<SignedIn>()
  .use(async (c, next) => {
    try {
      c.set("settings", readSettings(c.env));
    } catch (error) {
      throw new ApiError("internal", messageOf(error));
    }
    await next();
    if (c.res.status === 101) return;
    // Any reply may hold a user's bytes, so none may act as a page of this origin.
    c.header("content-security-policy", "sandbox; default-src 'none'; frame-ancestors 'none'");
    c.header("x-content-type-options", "nosniff");
    c.header("cache-control", "no-store");
  })
  .use(refuseOtherSites)
  .route("/", auth)
  .get("/models", async (c) => c.json((await import("../agent/models/catalog.ts")).modelCatalog(c.var.settings)))
  .route("/doctor", doctor)
  .route("/me", me)
  .route("/apps", appRuns)
  .route("/", projects)
  .route("/projects/:id", project);
