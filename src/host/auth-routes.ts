import { Hono } from "hono";
import * as z from "zod";
import { readJson } from "../http/body.ts";
import { isOwnSite } from "../lib/sites.ts";
import { authDataOf, testUser } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import type { SessionReply } from "../protocol/frame.ts";
import { MAX_ROLES, ROLE_NAME, ROLE_NAME_RULE } from "../protocol/roles.ts";
import { ACCOUNT_ERRORS, ACCOUNT_ROUTE } from "../protocol/sign-in.ts";
import { clientVersionOf } from "./client-bundle.ts";
import { type AppContext, baseOf, type InApp } from "./context.ts";
import { endVisit, identify, keepVisit, newVisit, signToken, type Visit, visitOf } from "./identity.ts";
import { arrive, detourOf, leave } from "./moves.ts";
import { addressOf } from "./rate.ts";
import { startGoogleSignIn } from "./sign-in-routes.ts";

const address = z.string().max(400);

/** `last` is a trusted page's copy of its token. The cookie has a path, so it does not follow an app to a new name. */
const SignOutBody = z.object({ last: z.string().max(4000).nullish() });
const SessionBody = SignOutBody.extend({
  opening: z
    .object({
      stays: z.boolean(),
      from: address.optional(),
      asked: z.array(address).max(50),
      absorbed: address.optional(),
    })
    .optional(),
  /** An open page that only asks leaves the cookie alone, since another tab may be changing it. */
  onlyAsks: z.boolean().default(false),
});
const TestUserBody = z.object({
  name: z.string().trim().min(1).max(60),
  upgrade: z.boolean().default(false),
  roles: z.array(z.string().regex(ROLE_NAME, ROLE_NAME_RULE)).max(MAX_ROLES.ofUser).optional(),
});
/** A copy of Preview's rows is opened as the guest who wrote them. */
const TestGuestBody = z.object({ userId: z.string().regex(/^guest:\w{1,64}$/) });

async function sessionOf(c: AppContext, visit: Visit, { remember }: { remember: boolean }): Promise<Response> {
  const { app } = c.env;
  const { build } = app;
  c.header("cache-control", "no-store");
  return c.json({
    auth: authDataOf(visit.identity, build && app.capsule.app),
    signIn: await app.accounts.stateOf(visit.identity),
    requireSignIn: build?.manifest.requireSignIn ?? false,
    token: await (remember ? keepVisit : signToken)(c, visit),
    build: clientVersionOf(build),
  } satisfies SessionReply);
}

async function answerAccountRequest(c: AppContext): Promise<Response> {
  const body = await readJson(c, SignOutBody.loose());
  const visitor = await visitOf(c, body.last);
  const answer = await c.env.app.accounts.answer(body, { visitor, network: addressOf(c.req.raw) });
  if ("error" in answer) return c.json(answer, ACCOUNT_ERRORS[answer.error.code]);
  if ("challenge" in answer) return c.json(answer);
  if (visitor) await endVisit(c, visitor);
  return sessionOf(c, newVisit(answer.visitor), { remember: true });
}

/** `__lakebed/auth/*`. Only an app's own page, the trusted page and scripts call these, and never an app's frame. */
export const authRoutes = new Hono<InApp>()
  .use((c, next) => {
    if (!isOwnSite(c.req.raw)) throw new ApiError("cross_site", "Sessions are not given to other sites");
    return next();
  })
  .post("/session", async (c) => {
    const { app } = c.env;
    const { last, opening, onlyAsks } = await readJson(c, SessionBody);
    const known = await visitOf(c, last);
    if (opening && app.isLive) {
      const detour = await detourOf(c, opening, known);
      if (detour) return c.json(detour);
      await app.addresses.noteVisitor(baseOf(c));
      // Each page that opens asks this once, even one from a cache. A crawler and a deploy's probe do not.
      app.activity.noteVisit();
    }
    return sessionOf(c, known ?? newVisit(), { remember: !(known && onlyAsks) });
  })
  .post("/sign-out", async (c) => {
    const { last } = await readJson(c, SignOutBody);
    // A session that has ended already needs no ending.
    const visit = await visitOf(c, last).catch(() => undefined);
    if (visit) await endVisit(c, visit);
    return sessionOf(c, newVisit(), { remember: true });
  })
  .post(`/${ACCOUNT_ROUTE}`, answerAccountRequest)
  .post("/test-user", async (c) => {
    const { app } = c.env;
    if (!app.isPreview) throw new ApiError("forbidden", "Only a Preview has test users");
    const { name, upgrade, roles } = await readJson(c, TestUserBody);
    const user = await app.accounts.admitTestUser(testUser(name, roles));
    const current = upgrade ? await identify(c) : null;
    if (current?.kind === "guest") await app.upgradeGuest(current.userId, user.identity);
    // Each frame of a Preview has its own test user, so the cookie goes on naming the guest.
    return sessionOf(c, newVisit(user), { remember: false });
  })
  .post("/test-guest", async (c) => {
    if (!c.env.app.isPreview) throw new ApiError("forbidden", "Only a Preview has test users");
    const { userId } = await readJson(c, TestGuestBody);
    return sessionOf(c, newVisit({ identity: { kind: "guest", userId, displayName: "Guest" } }), { remember: true });
  })
  .use((c, next) => {
    if (c.env.app.isPreview)
      throw new ApiError("refused", "A Preview has one address, and test users in Google's place");
    return next();
  })
  .post("/google", startGoogleSignIn)
  .post("/leave", leave)
  .post("/arrive", arrive);
