import { getCookie, setCookie } from "hono/cookie";
import { jwtVerify, SignJWT } from "jose";
import * as z from "zod";
import type { Identity } from "../protocol/app.ts";
import { randomId } from "../protocol/digest.ts";
import { ApiError } from "../protocol/errors.ts";
import { TOKEN_HEADER, TOKEN_PARAMETER } from "../protocol/frame.ts";
import { isOwnSite } from "../protocol/sites.ts";
import { type AppContext, baseOf } from "./context.ts";

const COOKIE = "lakebed_session";
const DAY_SECONDS = 24 * 60 * 60;

/** Each visit starts the time again. Browsers keep no cookie for longer than 400 days. */
const LIFETIME_SECONDS = { guest: 400 * DAY_SECONDS, account: 30 * DAY_SECONDS };

/** A token's claims. They are a stored format, since visitors keep them. */
const Claims = z.object({
  v: z.literal(1),
  kind: z.enum(["guest", "account"]),
  sub: z.string(),
  name: z.string(),
  email: z.string().optional(),
  email_verified: z.boolean().optional(),
  picture: z.string().optional(),
});

export const newGuest = (): Identity => ({ kind: "guest", userId: `guest:${randomId(12)}`, displayName: "Guest" });

const keyOf = (c: AppContext) => Buffer.from(c.env.app.keys.secret, "hex");

export function signToken(c: AppContext, identity: Identity): Promise<string> {
  const { kind, userId: sub, displayName: name } = identity;
  const profile = kind === "account" && {
    email: identity.email,
    email_verified: identity.emailVerified,
    picture: identity.picture,
  };
  return new SignJWT({ v: 1, kind, sub, name, ...profile })
    .setProtectedHeader({ alg: "HS256" })
    .setExpirationTime(`${LIFETIME_SECONDS[kind]}s`)
    .sign(keyOf(c));
}

export async function verify(c: AppContext, token: string): Promise<Identity | null> {
  const verified = await jwtVerify(token, keyOf(c), { algorithms: ["HS256"] }).catch(() => undefined);
  const claims = Claims.safeParse(verified?.payload).data;
  if (!claims) return null;
  const { kind, sub: userId, name: displayName, email, email_verified: emailVerified, picture } = claims;
  return kind === "guest"
    ? { kind, userId, displayName }
    : { kind, userId, displayName, email, emailVerified, picture };
}

/** The token's user, or the cookie's. The cookie counts only from the trusted page, so that no other app can use it. */
export async function identify(c: AppContext): Promise<Identity | null> {
  const token = c.req.header(TOKEN_HEADER) ?? c.req.query(TOKEN_PARAMETER);
  if (token) {
    const identity = await verify(c, token);
    if (!identity)
      throw new ApiError("unauthorized", "This session is not from this app, or has ended. Load the page again");
    return identity;
  }
  const cookie = getCookie(c, COOKIE);
  return cookie && isOwnSite(c.req.raw) ? verify(c, cookie) : null;
}

export function cookieOptions(c: AppContext, maxAge: number) {
  const { pathname, protocol } = new URL(baseOf(c));
  return { path: pathname, httpOnly: true, secure: protocol === "https:", sameSite: "Lax", maxAge } as const;
}

export function keepInCookie(c: AppContext, identity: Identity, token: string): void {
  setCookie(c, COOKIE, token, cookieOptions(c, LIFETIME_SECONDS[identity.kind]));
}
