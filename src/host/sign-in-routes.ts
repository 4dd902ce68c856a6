import { createHmac } from "node:crypto";
import { Hono } from "hono";
import * as z from "zod";
import { readJson } from "../http/body.ts";
import { clock } from "../lib/clock.ts";
import { randomId } from "../lib/digest.ts";
import { rootOfHost } from "../protocol/addresses.ts";
import { ApiError, isApiError, messageOf } from "../protocol/errors.ts";
import { SETTLED_PARAMETER } from "../protocol/moves.ts";
import { hasGoogle } from "../protocol/settings.ts";
import { type AppContext, baseOf, type InApp, kindOf } from "./context.ts";
import { keepCookie, readCookie } from "./cookies.ts";
import type { Flow } from "./google.ts";
import { hasEnded, keepVisit, newVisit, type Visit, visitOf } from "./identity.ts";
import { appPage, noticePage } from "./pages.ts";
import { seal, unseal } from "./sealed.ts";

const FLOW_SECONDS = 15 * 60;
const RELAY_SECONDS = 60;

const StartBody = z.object({ returnTo: z.string().startsWith("/").max(2000).default("/") });

/** The visit is kept here, since a browser that comes back from another site is not known by its cookie. */
type Started = Flow & { returnUrl: string; builder: string; visitId?: string; guestId?: string };

const googleAt = async (c: AppContext, builder: string) =>
  (await import("./google.ts")).connectToGoogle(c.env.app.settings, builder);

const partsOf = (visit: Visit | undefined) => ({
  visitId: visit?.id,
  guestId: visit?.identity.kind === "guest" ? visit.identity.userId : undefined,
});

async function signInAs(c: AppContext, user: Omit<Visit, "id">, before: ReturnType<typeof partsOf>, returnUrl: string) {
  const { app } = c.env;
  const continued = before.visitId && { ...user, id: before.visitId };
  const visit = continued && !(await hasEnded(c, continued)) ? continued : { ...newVisit(), ...user };
  if (before.guestId && visit === continued) await app.upgradeGuest(before.guestId, user.identity);
  await keepVisit(c, visit);
  // The browser's other tabs ask who they are before they connect again.
  await app.sockets.closeWhere(({ visitId }) => visitId === visit.id);
  c.header("cache-control", "no-store");
  return c.redirect(returnUrl, 303);
}

/** Gives the address at Google that the page goes to. */
export async function startGoogleSignIn(c: AppContext): Promise<Response> {
  const { settings, addresses } = c.env.app;
  if (!hasGoogle(settings)) throw new ApiError("refused", "Sign-in is not set up where this app is hosted");
  const base = baseOf(c);
  // The path is in a cookie, which holds 4,096 bytes.
  const wanted = URL.parse(base + (await readJson(c, StartBody)).returnTo.slice(1))?.href;
  // The builder's one callback finds the app by the slug in here, and the app finds its host.
  const state =
    kindOf(c) === "frame"
      ? [base.split("/").at(-2), randomId(16)]
      : [(await addresses.current()).slug, randomId(16), new URL(base).hostname];
  const started: Started = {
    state: state.join("."),
    verifier: randomId(32),
    nonce: randomId(16),
    returnUrl: wanted?.startsWith(base) && wanted.length <= 2200 ? wanted : base,
    builder: await addresses.builderOrigin(base),
    ...partsOf(await visitOf(c)),
  };
  const google = await googleAt(c, started.builder).catch(() => {
    throw new ApiError("busy", "Google could not be reached. Try again");
  });
  keepCookie(c, "sign_in", await seal(c, "flow", started, FLOW_SECONDS), FLOW_SECONDS);
  return c.json({ url: await google.authorizationUrl(started) });
}

const expired = (c: AppContext) => noticePage(c, 400, "This sign-in has expired, or began in another browser.");

/**
 * Passes Google's answer from the builder to the app's host. It goes sealed: all apps share one client at Google, and
 * whoever read a code there, as a service worker can, could spend it in another app.
 */
async function relay(c: AppContext, hostname: string, query: string): Promise<Response> {
  const root = rootOfHost(hostname, baseOf(c));
  if (!(await c.env.app.addresses.isOwn(root, baseOf(c)))) return expired(c);
  c.header("cache-control", "no-store");
  return c.redirect(`${root}__lakebed/sign-in/google?sealed=${await seal(c, "relay", query, RELAY_SECONDS)}`);
}

/** `__lakebed/sign-in/*`: where a browser arrives from elsewhere, and leaves signed in. */
export const signInRoutes = new Hono<InApp>()
  .use(async (c, next) => (c.env.app.isPreview ? c.notFound() : next()))
  .get("/google", async (c) => {
    const { app } = c.env;
    const callback = new URL(c.req.url);
    const hostname = c.req.query("state")?.split(".").slice(2).join(".");
    if (kindOf(c) === "origin") callback.search = (await unseal<string>(c, "relay", c.req.query("sealed"))) ?? "";
    else if (hostname) return relay(c, hostname, callback.search);

    const started = await unseal<Started>(c, "flow", readCookie(c, "sign_in"));
    if (!started || started.state !== callback.searchParams.get("state")) return expired(c);
    keepCookie(c, "sign_in", "", 0);
    if (callback.searchParams.get("error") === "access_denied") return c.redirect(started.returnUrl, 303);
    try {
      const user = await (await googleAt(c, started.builder)).user(callback, started);
      const { sub, name, email, email_verified: emailVerified, picture } = user;
      // Each app has its own id for a person, so that two apps cannot compare their users by it.
      const userId = `google:usr_${createHmac("sha256", app.keys.secret).update(`user:${sub}`).digest("hex").slice(0, 32)}`;
      const displayName = (name ?? email ?? "Google user").slice(0, 200);
      const visitor = await app.accounts.admitGoogleUser({
        kind: "account",
        userId,
        displayName,
        email,
        emailVerified,
        picture,
      });
      return await signInAs(c, visitor, { visitId: started.visitId, guestId: started.guestId }, started.returnUrl);
    } catch (error) {
      if (isApiError(error) && error.code === "forbidden") return noticePage(c, 403, `${error.message}.`);
      const code = z.object({ error: z.string() }).safeParse(error).data?.error;
      const message = `Google sign-in failed: ${code ?? messageOf(error)}`;
      await app.log("server", { at: clock.iso(), level: "error", message, failure: true });
      return noticePage(c, 502, "Signing in with Google failed. The app's log says why.");
    }
  })
  .get("/owner", async (c) => {
    // A browser first finds the address at which it will stay, and its guest there.
    const isBrowser = c.req.header("accept")?.includes("text/html");
    const hasSite = kindOf(c) === "origin" || (await c.env.app.addresses.elsewhere(baseOf(c)));
    if (isBrowser && hasSite && c.req.query(SETTLED_PARAMETER) === undefined) return appPage(c);
    const pass = await c.env.app.ownerPasses.redeemTicket(c.req.query("ticket") ?? "");
    return pass !== undefined
      ? signInAs(c, { ...(await c.env.app.accounts.admitOwner()), pass }, partsOf(await visitOf(c)), baseOf(c))
      : noticePage(c, 403, "This link has been used or has expired. Choose “Open as owner” again.");
  });
