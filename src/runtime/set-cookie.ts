import { isHostsCookie } from "../protocol/cookies.ts";

/** Some servers and browsers begin another cookie at such a comma. The comma of a date is not one. */
const BEFORE_ANOTHER_COOKIE = /,(?=[^;,=]*=)/;

/** The two sides of the first `=`, of a cookie or of one of its attributes. */
export function nameAndValue(pair: string): [string, string] {
  const [name = "", ...rest] = pair.split("=");
  return [name.trim(), rest.join("=").trim()];
}

function allowed(cookie: string): string | undefined {
  const [pair = "", ...attributes] = cookie.trim().split(";");
  const [name] = nameAndValue(pair);
  // A browser sends back only the value of a cookie with no name, and that can pose as any other.
  const isNamed = pair.includes("=") && /^[!-+\--~]+$/.test(name);
  if (!isNamed || isHostsCookie(name) || /(?!\t)\p{Cc}/u.test(cookie.trim())) return undefined;
  // With a domain, it would reach the builder and the other apps under it.
  return [pair, ...attributes.filter((attribute) => nameAndValue(attribute)[0].toLowerCase() !== "domain")].join(";");
}

/** The cookies in a Set-Cookie header that an app may set, each for its own host alone. */
export const allowedCookies = (header: string): string[] =>
  header.split(BEFORE_ANOTHER_COOKIE).flatMap((cookie) => allowed(cookie) ?? []);
