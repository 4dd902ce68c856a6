import type { Context, MiddlewareHandler } from "hono";
import { deleteCookie, getCookie } from "hono/cookie";
import { sameSecret } from "../lib/digest.ts";
import { isOwnSite } from "../lib/sites.ts";
import {
  type Caller,
  type CredentialKind,
  GitHubTripBody,
  Me,
  OWNER,
  OWNER_ID,
  SignInOptions,
  splitCredential,
} from "../protocol/accounts.ts";
import { SignInBody } from "../protocol/api.ts";
import { ApiError } from "../protocol/errors.ts";
import { hasGitHubApp, pickSettings, settingsFor } from "../protocol/settings.ts";
import { keepForBuilder } from "./builder-hosts.ts";
import { cookieOf, startSignIn } from "./cookies.ts";
import { accountOf, type Public, type SignedIn } from "./env.ts";
import { GitHubTripReply, needsGitHubApp, startGitHubTrip } from "./github-trip.ts";
import { route } from "./route.ts";

const OWNER_BY_KEY: Caller = { ...OWNER, credential: "", expiresAt: Number.MAX_SAFE_INTEGER, isTrusted: true };

function checkOwnerKey(c: Context<SignedIn>, given: string): void {
  const key = c.var.settings.OWNER_KEY;
  if (!key) throw new ApiError("unauthorized", "This builder has no OWNER_KEY set, so nobody can sign in with a key");
  if (!sameSecret(given, key)) throw new ApiError("unauthorized", "That key is not right");
}

async function callerWith<E extends Public>(
  c: Context<E>,
  kind: CredentialKind,
  value = "",
): Promise<Caller | undefined> {
  const credential = splitCredential(value);
  return credential && c.env.ACCOUNTS.getByName(credential.accountId).authenticate(kind, credential.secret);
}

const bearerOf = (c: Context) => /^Bearer +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1];

export function hasOwnerKey(c: Context<Public>): boolean {
  const [given, key] = [bearerOf(c), pickSettings(c.env).OWNER_KEY];
  return given !== undefined && key !== undefined && sameSecret(given, key);
}

export const hasOwnerCookie = async (c: Context<Public>): Promise<boolean> =>
  (await callerWith(c, "sign_in", getCookie(c, cookieOf(c).name)))?.id === OWNER_ID;

async function authenticate(c: Context<SignedIn>): Promise<Caller> {
  const bearer = bearerOf(c);
  const caller = await (bearer
    ? callerWith(c, "api_key", bearer)
    : callerWith(c, "sign_in", getCookie(c, cookieOf(c).name)));
  if (caller) return caller;
  if (!bearer) throw new ApiError("unauthorized", "Sign in, or send the header Authorization: Bearer <key>");
  checkOwnerKey(c, bearer);
  return OWNER_BY_KEY;
}

export const refuseOtherSites: MiddlewareHandler = (c, next) => {
  if (!isOwnSite(c.req.raw)) throw new ApiError("cross_site", "The API does not answer requests from other sites");
  return next();
};

export const requireSignIn: MiddlewareHandler<SignedIn> = async (c, next) => {
  const caller = await authenticate(c);
  if (caller.id === OWNER_ID) await keepForBuilder(c.env, new URL(c.req.url).hostname);
  c.set("caller", caller);
  c.set("settings", settingsFor(caller, c.var.settings));
  await next();
};

export const auth = [
  route(
    "GET /v1/sign-in",
    { id: "getSignInOptions", summary: "The ways to sign in", isPublic: true, reply: SignInOptions },
    (c) => ({ github: hasGitHubApp(c.var.settings) }),
  ),
  route(
    "POST /v1/sign-in",
    { id: "signIn", summary: "Trade the owner key for a cookie", isPublic: true, body: SignInBody, reply: Me },
    async (c, { body }) => {
      checkOwnerKey(c, body.key.trim());
      await startSignIn(c, c.env, OWNER_ID);
      return { accountId: OWNER_ID, name: OWNER.name };
    },
  ),
  route(
    "POST /v1/sign-in/github",
    {
      id: "startGitHubSignIn",
      summary: "Begin a sign-in at GitHub",
      isPublic: true,
      guard: needsGitHubApp,
      body: GitHubTripBody,
      reply: GitHubTripReply,
    },
    (c, { body }) => startGitHubTrip(c, body.next),
  ),
  route("POST /v1/sign-out", { id: "signOut", summary: "End this sign-in" }, async (c) => {
    const { name, options } = cookieOf(c);
    const signedIn = await callerWith(c, "sign_in", getCookie(c, name));
    if (signedIn?.id === c.var.caller.id) await accountOf(c).revoke("sign_in", signedIn.credential);
    deleteCookie(c, name, options);
  }),
];
