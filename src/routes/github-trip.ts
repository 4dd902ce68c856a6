import { type Context, Hono } from "hono";
import { deleteCookie, getSignedCookie, setSignedCookie } from "hono/cookie";
import * as z from "zod";
import { admissionOf } from "../github/access.ts";
import { authorizationUrl, redeemCode } from "../github/oauth.ts";
import { gitHubRest } from "../github/rest.ts";
import { clock } from "../lib/clock.ts";
import { randomId, sameSecret } from "../lib/digest.ts";
import { type Caller, GITHUB_CALLBACK_PATH, type OAuthFailure } from "../protocol/accounts.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import { hasGitHubApp, readSettings, type Settings } from "../protocol/settings.ts";
import { cookieOf, startSignIn } from "./cookies.ts";
import type { Public, SignedIn } from "./env.ts";

/** GitHub's codes last as long. */
const TRIP_SECONDS = 10 * 60;
const COOKIE = "_github";

/** What a browser holds, signed, while it is at GitHub. The sign-in cookie is not sent on the way back from there. */
interface Trip {
  state: string;
  verifier: string;
  next: string;
  endsAt: number;
  /** Who is connecting GitHub to their account. Without it, the trip signs someone in. */
  caller?: Pick<Caller, "id" | "credential">;
}

export const GitHubTripReply = z.object({ url: z.string().describe("Where to send the browser") });

export function needsGitHubApp(c: Context<SignedIn>): void {
  if (!hasGitHubApp(c.var.settings))
    throw new ApiError("not_found", "This builder has no GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET");
}

export async function startGitHubTrip(c: Context<SignedIn>, next: string, caller?: Caller) {
  const { settings } = c.var;
  const trip: Trip = {
    next,
    state: randomId(16),
    verifier: randomId(32),
    endsAt: clock.now() + TRIP_SECONDS * 1000,
    caller: caller && { id: caller.id, credential: caller.credential },
  };
  const { name, options } = cookieOf(c, COOKIE);
  const lasting = { ...options, sameSite: "Lax", maxAge: TRIP_SECONDS } as const;
  await setSignedCookie(c, name, JSON.stringify(trip), settings.GITHUB_CLIENT_SECRET ?? "", lasting);
  return { url: await authorizationUrl(settings, new URL(c.req.url).origin, trip.state, trip.verifier) };
}

async function takeTrip(c: Context<Public>, settings: Settings): Promise<Trip | undefined> {
  const { name, options } = cookieOf(c, COOKIE);
  const kept = hasGitHubApp(settings) && (await getSignedCookie(c, settings.GITHUB_CLIENT_SECRET ?? "", name));
  const trip: Trip | undefined = kept ? JSON.parse(kept) : undefined;
  if (!trip || trip.endsAt < clock.now() || !sameSecret(trip.state, c.req.query("state") ?? "")) return undefined;
  deleteCookie(c, name, options);
  return trip;
}

async function finishTrip(c: Context<Public>, settings: Settings, trip: Trip): Promise<OAuthFailure | undefined> {
  const { code, error } = c.req.query();
  if (!code) return error === "access_denied" ? "denied" : "failed";
  const grant = await redeemCode(settings, new URL(c.req.url).origin, code, trip.verifier);
  const user = await gitHubRest(settings, grant.token).user();
  if (!trip.caller && !admissionOf(user.login, settings)) return "not_allowed";

  const accountId = trip.caller?.id ?? `gh-${user.id}`;
  const account = c.env.ACCOUNTS.getByName(accountId);
  if (trip.caller?.credential && !(await account.isValid(trip.caller.credential))) return "expired";
  await account.connectGitHub(user, grant);
  if (!trip.caller) await startSignIn(c, c.env, accountId);
  return undefined;
}

export const gitHubCallback = new Hono<Public>().get(GITHUB_CALLBACK_PATH, async (c) => {
  const settings = readSettings(c.env);
  const trip = await takeTrip(c, settings);
  const failure = !trip
    ? "expired"
    : await finishTrip(c, settings, trip).catch((error): OAuthFailure => {
        if (!isApiError(error)) throw error;
        console.error(`GitHub sign-in failed: ${error.message}`);
        return "failed";
      });
  c.header("cache-control", "no-store");
  return c.redirect(`${trip?.next ?? "/"}${failure ? `#github=${failure}` : ""}`);
});
