import type { Context } from "hono";
import { setCookie } from "hono/cookie";
import { SIGN_IN_SECONDS } from "../protocol/limits.ts";
import type { Env } from "./env.ts";

/** The first match names the browser, or the system: Edge says that it is Chrome, and Chrome that it is Safari. */
const BROWSERS = { Edge: /Edg/, Opera: /OPR/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = { iOS: /iPhone|iPad/, Android: /Android/, Windows: /Windows/, macOS: /Mac OS/, Linux: /Linux|CrOS/ };

export function cookieOf(c: Context, purpose = "") {
  const { protocol, port } = new URL(c.req.url);
  const secure = protocol === "https:";
  // Cookies ignore ports, so two builders on one machine need two names. `__Host-` keeps sibling domains from setting it.
  const name = `${secure ? "__Host-" : ""}capsule_builder${purpose}${port && `_${port}`}`;
  return { name, options: { path: "/", httpOnly: true, secure, sameSite: "Strict" as const } };
}

function browserOf(userAgent = ""): string {
  const among = (names: Record<string, RegExp>) => Object.entries(names).find(([, mark]) => mark.test(userAgent))?.[0];
  return [among(BROWSERS) ?? "A browser", among(SYSTEMS)].filter(Boolean).join(" on ");
}

/** Signs this browser in to an account. */
export async function startSignIn(c: Context, env: Env, accountId: string): Promise<void> {
  const { key } = await env.ACCOUNTS.getByName(accountId).issue("sign_in", browserOf(c.req.header("user-agent")));
  const { name, options } = cookieOf(c);
  setCookie(c, name, key, { ...options, maxAge: SIGN_IN_SECONDS });
}
