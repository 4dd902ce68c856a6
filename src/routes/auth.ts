import { type Context, Hono, type MiddlewareHandler } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { type Me, SignInBody } from "../protocol/api.ts";
import { readJson } from "../protocol/body.ts";
import { sameSecret } from "../protocol/digest.ts";
import { ApiError } from "../protocol/errors.ts";
import { SIGN_IN_SECONDS } from "../protocol/limits.ts";
import { isOwnSite } from "../protocol/sites.ts";
import type { SignedIn } from "./env.ts";

const OWNER_ID = "owner";

function cookieOf(c: Context) {
  const { protocol, port } = new URL(c.req.url);
  const secure = protocol === "https:";
  // Cookies ignore ports, so two builders on one machine need two names. `__Host-` keeps sibling domains from setting it.
  const name = `${secure ? "__Host-" : ""}capsule_builder${port && `_${port}`}`;
  return { name, options: { path: "/", httpOnly: true, secure, sameSite: "Strict" as const } };
}

function ownerKey(c: Context<SignedIn>): string {
  const key = c.var.settings.OWNER_KEY;
  if (!key) throw new ApiError("unauthorized", "This builder has no OWNER_KEY set, so nobody can sign in");
  return key;
}

function checkOwnerKey(c: Context<SignedIn>, given: string): void {
  if (!sameSecret(given, ownerKey(c))) throw new ApiError("unauthorized", "That key is not right");
}

function signInOf(c: Context) {
  const [, accountId, secret] = /^([a-z0-9_-]{1,64})\.([0-9a-f]{64})$/.exec(getCookie(c, cookieOf(c).name) ?? "") ?? [];
  return accountId && secret ? { accountId, secret } : undefined;
}

async function authenticate(c: Context<SignedIn>): Promise<string> {
  const bearer = /^Bearer +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
  if (bearer) {
    checkOwnerKey(c, bearer);
    return OWNER_ID;
  }
  const signIn = signInOf(c);
  if (signIn && (await c.env.ACCOUNTS.getByName(signIn.accountId).isSignedIn(signIn.secret, ownerKey(c)))) {
    return signIn.accountId;
  }
  throw new ApiError("unauthorized", "Sign in, or send the header Authorization: Bearer <key>");
}

export const refuseOtherSites: MiddlewareHandler = (c, next) => {
  if (!isOwnSite(c.req.raw)) throw new ApiError("cross_site", "The API does not answer requests from other sites");
  return next();
};

/** Everything that is mounted after these routes needs a sign-in. */
export const auth = new Hono<SignedIn>()
  .post("/sign-in", async (c) => {
    const { key } = await readJson(c, SignInBody);
    checkOwnerKey(c, key.trim());
    const secret = await c.env.ACCOUNTS.getByName(OWNER_ID).signIn(ownerKey(c));
    const { name, options } = cookieOf(c);
    setCookie(c, name, `${OWNER_ID}.${secret}`, { ...options, maxAge: SIGN_IN_SECONDS });
    return c.json({ accountId: OWNER_ID } satisfies Me);
  })
  .use(async (c, next) => {
    c.set("accountId", await authenticate(c));
    await next();
  })
  .get("/me", (c) => c.json({ accountId: c.var.accountId } satisfies Me))
  .post("/sign-out", async (c) => {
    const signIn = signInOf(c);
    if (signIn?.accountId === c.var.accountId) {
      await c.env.ACCOUNTS.getByName(signIn.accountId).signOut(signIn.secret, ownerKey(c));
    }
    const { name, options } = cookieOf(c);
    deleteCookie(c, name, options);
    return c.body(null, 204);
  });
