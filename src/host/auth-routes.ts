import { Hono } from "hono";
import * as z from "zod";
import { authDataOf, type Identity, testUser } from "../protocol/app.ts";
import { readJson } from "../protocol/body.ts";
import { ApiError } from "../protocol/errors.ts";
import type { SessionReply } from "../protocol/frame.ts";
import { isOwnSite } from "../protocol/sites.ts";
import { clientVersionOf } from "./client-bundle.ts";
import type { AppContext, InApp } from "./context.ts";
import { identify, keepInCookie, newGuest, signToken, verify } from "./identity.ts";
import { startGoogleSignIn } from "./sign-in-routes.ts";

/** `last` is the page's copy of its guest token. The cookie has a path, so it does not follow an app to a new name. */
const SessionBody = z.object({ last: z.string().max(4000).nullish() });
const TestUserBody = z.object({ name: z.string().trim().min(1).max(60), upgrade: z.boolean().default(false) });

async function sessionOf(c: AppContext, identity: Identity, { remember }: { remember: boolean }): Promise<Response> {
  const { build } = c.env.app;
  const token = await signToken(c, identity);
  if (remember) keepInCookie(c, identity, token);
  const requireSignIn = build?.manifest.requireSignIn ?? false;
  return c.json({
    auth: authDataOf(identity),
    requireSignIn,
    token,
    build: clientVersionOf(build),
  } satisfies SessionReply);
}

/** `__lakebed/auth/*`. Only the trusted page and scripts call these, and never an app's frame. */
export const authRoutes = new Hono<InApp>()
  .use((c, next) => {
    if (!isOwnSite(c.req.raw)) throw new ApiError("cross_site", "Sessions are not given to other sites");
    return next();
  })
  .post("/session", async (c) => {
    const { last } = await readJson(c, SessionBody);
    const known = (await identify(c)) ?? (last ? await verify(c, last) : null);
    return sessionOf(c, known ?? newGuest(), { remember: true });
  })
  .post("/google", startGoogleSignIn)
  .post("/sign-out", (c) => sessionOf(c, newGuest(), { remember: true }))
  .post("/test-user", async (c) => {
    const { app } = c.env;
    if (!app.isPreview) throw new ApiError("forbidden", "Only a Preview has test users");
    const { name, upgrade } = await readJson(c, TestUserBody);
    const current = upgrade ? await identify(c) : null;
    if (current?.kind === "guest") await app.capsule.upgradeGuest(current.userId, testUser(name));
    // Each frame of a Preview has its own test user, so the cookie goes on naming the guest.
    return sessionOf(c, testUser(name), { remember: false });
  });
