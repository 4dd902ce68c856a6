import { createHmac } from "node:crypto";
import { Hono } from "hono";
import { deleteCookie, getSignedCookie, setSignedCookie } from "hono/cookie";
import * as z from "zod";
import { APP_OWNER, type Identity } from "../protocol/app.ts";
import { readJson } from "../protocol/body.ts";
import { randomId } from "../protocol/digest.ts";
import { ApiError, messageOf } from "../protocol/errors.ts";
import { hasGoogle } from "../protocol/settings.ts";
import { type AppContext, baseOf, type InApp } from "./context.ts";
import type { Flow } from "./google.ts";
import { cookieOptions, identify, keepInCookie, signToken } from "./identity.ts";
import { noticePage } from "./pages.ts";
import { redeemTicket } from "./tickets.ts";

const FLOW_COOKIE = "lakebed_sign_in";
const FLOW_SECONDS = 15 * 60;

const StartBody = z.object({ returnTo: z.string().startsWith("/").max(2000).default("/") });

type Started = Flow & { returnUrl: string; guestId?: string };

const googleOf = async (c: AppContext) =>
  (await import("./google.ts")).connectToGoogle(c.env.app.settings, new URL(baseOf(c)).origin);

const flowSecret = (c: AppContext) => `flow:${c.env.app.keys.secret}`;

async function guestIdOf(c: AppContext): Promise<string | undefined> {
  const current = await identify(c);
  return current?.kind === "guest" ? current.userId : undefined;
}

async function signInAs(c: AppContext, account: Identity, guestId: string | undefined, returnUrl: string) {
  if (guestId) await c.env.app.capsule.upgradeGuest(guestId, account);
  keepInCookie(c, account, await signToken(c, account));
  c.header("cache-control", "no-store");
  return c.redirect(returnUrl, 303);
}

/** Gives the address at Google that the trusted page goes to. */
export async function startGoogleSignIn(c: AppContext): Promise<Response> {
  if (!hasGoogle(c.env.app.settings)) throw new ApiError("refused", "Sign-in is not set up where this app is hosted");
  const base = baseOf(c);
  const wanted = URL.parse(base + (await readJson(c, StartBody)).returnTo.slice(1))?.href;
  const started: Started = {
    // The builder's one callback finds the app by the slug in here.
    state: `${base.split("/").at(-2)}.${randomId(16)}`,
    verifier: randomId(32),
    nonce: randomId(16),
    returnUrl: wanted?.startsWith(base) ? wanted : base,
    guestId: await guestIdOf(c),
  };
  const google = await googleOf(c).catch(() => {
    throw new ApiError("busy", "Google could not be reached. Try again");
  });
  await setSignedCookie(c, FLOW_COOKIE, JSON.stringify(started), flowSecret(c), cookieOptions(c, FLOW_SECONDS));
  return c.json({ url: await google.authorizationUrl(started) });
}

/** `__lakebed/sign-in/*`: where a browser arrives from elsewhere, and leaves signed in. */
export const signInRoutes = new Hono<InApp>()
  .get("/google", async (c) => {
    const { app } = c.env;
    const cookie = await getSignedCookie(c, flowSecret(c), FLOW_COOKIE);
    const started: Started | undefined = cookie ? JSON.parse(cookie) : undefined;
    if (!started || started.state !== c.req.query("state"))
      return noticePage(c, 400, "This sign-in has expired, or began in another browser.");
    deleteCookie(c, FLOW_COOKIE, cookieOptions(c, 0));
    if (c.req.query("error") === "access_denied") return c.redirect(started.returnUrl, 303);
    try {
      const profile = await (await googleOf(c)).profile(new URL(c.req.url), started);
      const { sub, name, email, email_verified: emailVerified, picture } = profile;
      // Each app has its own id for a person, so that two apps cannot compare their users by it.
      const userId = `google:usr_${createHmac("sha256", app.keys.secret).update(`user:${sub}`).digest("hex").slice(0, 32)}`;
      const displayName = (name ?? email ?? "Google user").slice(0, 200);
      const account: Identity = { kind: "account", userId, displayName, email, emailVerified, picture };
      return await signInAs(c, account, started.guestId, started.returnUrl);
    } catch (error) {
      const code = z.object({ error: z.string() }).safeParse(error).data?.error;
      const message = `Google sign-in failed: ${code ?? messageOf(error)}`;
      await app.log("server", { at: new Date().toISOString(), level: "error", message, failure: true });
      return noticePage(c, 502, "Signing in with Google failed. The app's log says why.");
    }
  })
  .get("/owner", async (c) =>
    (await redeemTicket(c.env.app.sql, c.req.query("ticket") ?? ""))
      ? signInAs(c, APP_OWNER, await guestIdOf(c), baseOf(c))
      : noticePage(c, 403, "This link has been used or has expired. Choose “Open as owner” again."),
  );
