import { type Context, Hono, type MiddlewareHandler } from "hono";
import { deleteCookie, getCookie } from "hono/cookie";
import { readJson } from "../http/body.ts";
import { sameSecret } from "../lib/digest.ts";
import { isOwnSite } from "../lib/sites.ts";
import {
  type Caller,
  type CredentialKind,
  type Me,
  OWNER,
  OWNER_ID,
  type SignInOptions,
  splitCredential,
} from "../protocol/accounts.ts";
import { SignInBody } from "../protocol/api.ts";
import { ApiError } from "../protocol/errors.ts";
import { hasGitHubApp, pickSettings, settingsFor } from "../protocol/settings.ts";
import { keepForBuilder } from "./builder-hosts.ts";
import { cookieOf, startSignIn } from "./cookies.ts";
import { accountOf, type Public, type SignedIn } from "./env.ts";
import { startGitHubTrip } from "./github-trip.ts";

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

/** Everything that is mounted after these routes needs a sign-in. */
export const auth = new Hono<SignedIn>()
  .get("/sign-in", (c) => c.json({ github: hasGitHubApp(c.var.settings) } satisfies SignInOptions))
  .post("/sign-in", async (c) => {
    const { key } = await readJson(c, SignInBody);
    checkOwnerKey(c, key.trim());
    await startSignIn(c, c.env, OWNER_ID);
    return c.json({ accountId: OWNER_ID, name: OWNER.name } satisfies Me);
  })
  .post("/sign-in/github", (c) => startGitHubTrip(c))
  .use(async (c, next) => {
    const caller = await authenticate(c);
    if (caller.id === OWNER_ID) await keepForBuilder(c.env, new URL(c.req.url).hostname);
    c.set("caller", caller);
    c.set("settings", settingsFor(caller, c.var.settings));
    await next();
  })
  .post("/sign-out", async (c) => {
    const { name, options } = cookieOf(c);
    const signedIn = await callerWith(c, "sign_in", getCookie(c, name));
    if (signedIn?.id === c.var.caller.id) await accountOf(c).revoke("sign_in", signedIn.credential);
    deleteCookie(c, name, options);
    return c.body(null, 204);
  });
