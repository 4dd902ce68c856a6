import { getCookie } from "hono/cookie";
import { jwtVerify, SignJWT } from "jose";
import * as z from "zod";
import type { Visitor } from "../auth/visitors.ts";
import { clock } from "../lib/clock.ts";
import { randomId } from "../lib/digest.ts";
import { isOwnSite } from "../lib/sites.ts";
import { APP_OWNER, type Identity } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import { TOKEN_HEADER, TOKEN_PARAMETER } from "../protocol/frame.ts";
import { type AppContext, kindOf } from "./context.ts";
import { keepCookie, MAX_COOKIE_SECONDS, needsHostCookies, pathCookieName, readCookie } from "./cookies.ts";
import { SHARED_PASS } from "./owner-passes.ts";

/** Each visit starts the time again. */
const LIFETIME_SECONDS = { guest: MAX_COOKIE_SECONDS, account: 30 * 24 * 60 * 60 };

/** Anyone can make a guest and sign out, so only this many of those are remembered. */
const MAX_ENDED_GUESTS = 100_000;

/** A token's claims. They are a stored format, since visitors keep them. Those from `sid` on are absent in 0.1.0. */
const Claims = z.object({
  v: z.literal(1),
  kind: z.enum(["guest", "account"]),
  sub: z.string(),
  name: z.string(),
  email: z.string().optional(),
  email_verified: z.boolean().optional(),
  picture: z.string().optional(),
  sid: z.string().optional(),
  pass: z.string().optional(),
  iat: z.number().default(0),
  /** It was issued where cookies start with `__Host-`, so in any other cookie a sibling host has planted it. */
  host: z.boolean().default(false),
  provider: z.literal("email").optional(),
  stamp: z.string().optional(),
  since: z.number().optional(),
  test_roles: z.array(z.string()).optional(),
});
type Claims = z.infer<typeof Claims>;

/**
 * One browser's stay in an app. Its id lasts through a sign-in with Google and a move to another address. It ends at a
 * sign-out, and at a sign-in by email, which begins another.
 */
export interface Visit extends Visitor {
  id: string;
  /** What makes it the owner's, in a live app. */
  pass?: string;
}

export const newVisit = (visitor?: Visitor | null): Visit => ({
  ...(visitor ?? { identity: { kind: "guest", userId: `guest:${randomId(12)}`, displayName: "Guest" } }),
  id: randomId(12),
});

/** All of a user's tokens that name no visit count as one. */
const unnamedVisitOf = (userId: string) => `user:${userId}`;

const keyOf = (c: AppContext) => Buffer.from(c.env.app.keys.secret, "hex");

export function signToken(c: AppContext, { id, identity, pass, stamp, since, testRoles }: Visit): Promise<string> {
  const { kind, userId: sub, displayName: name } = identity;
  const profile = kind === "account" && {
    email: identity.email,
    email_verified: identity.emailVerified,
    picture: identity.picture,
    provider: identity.provider,
    stamp,
    since,
    test_roles: testRoles,
  };
  return new SignJWT({ v: 1, kind, sub, name, ...profile, sid: id, pass, host: needsHostCookies(c) || undefined })
    .setProtectedHeader({ alg: "HS256" })
    .setIssuedAt()
    .setExpirationTime(`${LIFETIME_SECONDS[kind]}s`)
    .sign(keyOf(c));
}

function visitIn({ kind, sub: userId, name: displayName, sid = unnamedVisitOf(userId), ...profile }: Claims): Visit {
  const {
    email,
    email_verified: emailVerified,
    picture,
    provider,
    pass,
    stamp,
    since,
    test_roles: testRoles,
  } = profile;
  const identity: Identity =
    kind === "guest"
      ? { kind, userId, displayName }
      : { kind, userId, displayName, email, emailVerified, picture, provider };
  return { id: sid, identity, pass, stamp, since, testRoles };
}

/** Only a live app's owner needs one, unless they have signed in as its users do. In a Preview, "Owner" is a test user like any other. */
export const passOf = (c: AppContext, { identity, since, pass = SHARED_PASS }: Visit): string | undefined =>
  identity.userId === APP_OWNER.userId && c.env.app.isLive && since === undefined ? pass : undefined;

export async function hasEnded(c: AppContext, visit: Visit): Promise<boolean> {
  const { sql, ownerPasses } = c.env.app;
  const pass = passOf(c, visit);
  if (pass !== undefined && !(await ownerPasses.isGood(pass))) return true;
  return (await sql.get("SELECT 1 FROM ended_visits WHERE id = ?", visit.id)) !== undefined;
}

type Verified = Pick<Claims, "iat" | "host"> & { visit: Visit };

/** A token says who someone is. Their roles, and whether they still may be here, are looked up each time. */
async function verify(c: AppContext, token: string | null | undefined): Promise<Verified | undefined> {
  if (!token) return undefined;
  const verified = await jwtVerify(token, keyOf(c), { algorithms: ["HS256"] }).catch(() => undefined);
  const claims = Claims.safeParse(verified?.payload).data;
  if (!claims || (await hasEnded(c, visitIn(claims)))) return undefined;
  const visit = await c.env.app.accounts.current(visitIn(claims));
  return visit && { visit, iat: claims.iat, host: claims.host };
}

/** A cookie counts only from the app's own page, so that no other app can use it. */
async function verifyCookie(c: AppContext): Promise<Verified | undefined> {
  if (!isOwnSite(c.req.raw)) return undefined;
  const token = readCookie(c, "session");
  if (token || !needsHostCookies(c) || kindOf(c) === "origin") return verify(c, token);
  // From before this builder's apps had hosts.
  const older = await verify(c, getCookie(c, pathCookieName("session")));
  return older?.host ? undefined : older;
}

/** The visit in the request's token, or else the newer of its cookie's and of `last`, the page's copy of its token. */
export async function visitOf(c: AppContext, last?: string | null): Promise<Visit | undefined> {
  const token = c.req.header(TOKEN_HEADER) ?? c.req.query(TOKEN_PARAMETER);
  const [given, copy] = [await (token ? verify(c, token) : verifyCookie(c)), await verify(c, last)];
  if (token && !given)
    throw new ApiError("unauthorized", "This session is not from this app, or has ended. Load the page again");
  return (copy && (!given || (!token && copy.iat > given.iat)) ? copy : given)?.visit;
}

export const identify = async (c: AppContext): Promise<Identity | null> => (await visitOf(c))?.identity ?? null;

/** Puts a visit in the browser's cookie, and gives its token. */
export async function keepVisit(c: AppContext, visit: Visit): Promise<string> {
  const token = await signToken(c, visit);
  keepCookie(c, "session", token, LIFETIME_SECONDS[visit.identity.kind]);
  return token;
}

/** Ends every token of a visit, at whichever address it is kept, and its open sockets. */
export async function endVisit(c: AppContext, { id, identity }: Visit): Promise<void> {
  const { sql, sockets } = c.env.app;
  const ids = [...new Set([id, unnamedVisitOf(identity.userId)])];
  const now = clock.now();
  // No guest's token has the id of a visit that began by email, so that need only outlast an account's.
  const kind = (identity.kind === "account" && identity.provider) || identity.kind;
  await sql.transaction(async (transaction) => {
    for (const ended of ids)
      await transaction.run("REPLACE INTO ended_visits (id, kind, at) VALUES (?, ?, ?)", ended, kind, now);
    await transaction.run("DELETE FROM ended_visits WHERE at < ?", now - MAX_COOKIE_SECONDS * 1000);
    await transaction.run(
      "DELETE FROM ended_visits WHERE kind = 'email' AND at < ?",
      now - LIFETIME_SECONDS.account * 1000,
    );
    await transaction.run(
      "DELETE FROM ended_visits WHERE kind = 'guest' AND num <= (SELECT max(num) FROM ended_visits) - ?",
      MAX_ENDED_GUESTS,
    );
  });
  await sockets.closeWhere(({ visitId, identity: { userId } }) => ids.includes(visitId ?? unnamedVisitOf(userId)));
}
