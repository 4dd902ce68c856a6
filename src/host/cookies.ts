import { getCookie, setCookie } from "hono/cookie";
import { isLoopback } from "../lib/sites.ts";
import { type AppContext, baseOf, kindOf } from "./context.ts";

/** What the host keeps in a visitor's browser. An app's endpoints never see these. */
type Purpose = "session" | "sign_in" | "move" | "absorbed";

/** Browsers keep no cookie for longer. */
export const MAX_COOKIE_SECONDS = 400 * 24 * 60 * 60;

/** An app on a sibling host can set any cookie on the parent domain, unless its name starts with `__Host-`. */
export function needsHostCookies(c: AppContext): boolean {
  const { isPreview, settings } = c.env.app;
  // A Preview's path holds a secret, so no sibling can name it.
  const hasSiblings = kindOf(c) === "origin" || (settings.APPS_DOMAIN !== undefined && !isPreview);
  return hasSiblings && baseOf(c).startsWith("https:");
}

/** The cookie under a framed app's path. Every framed app has this name. */
export const pathCookieName = (purpose: Purpose): string => `lakebed_${purpose}`;

/** Each form in which a cookie is kept, the most trusted first. */
function formsOf(c: AppContext, purpose: Purpose): { name: string; path: string; secure: boolean }[] {
  // Cookies ignore ports, and framed apps share a host, so the name holds the app's id.
  const name = `lakebed_${purpose}_${c.env.app.keys.id}`;
  const hostOnly = { name: `__Host-${name}`, path: "/", secure: true };
  if (needsHostCookies(c)) return [hostOnly];
  const { pathname, protocol, href } = new URL(baseOf(c));
  if (kindOf(c) === "frame") return [{ name: pathCookieName(purpose), path: pathname, secure: protocol === "https:" }];
  // On this computer some browsers keep a secure cookie without HTTPS, and others do not.
  return [...(isLoopback(href) ? [hostOnly] : []), { name, path: "/", secure: false }];
}

export const readCookie = (c: AppContext, purpose: Purpose): string | undefined =>
  formsOf(c, purpose)
    .map(({ name }) => getCookie(c, name))
    .find(Boolean);

/** A `maxAge` of 0 deletes it. */
export function keepCookie(c: AppContext, purpose: Purpose, value: string, maxAge: number): void {
  for (const { name, ...options } of formsOf(c, purpose))
    setCookie(c, name, value, { ...options, httpOnly: true, sameSite: "Lax", maxAge });
}
