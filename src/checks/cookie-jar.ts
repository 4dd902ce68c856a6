import { clock } from "../lib/clock.ts";
import { nameAndValue } from "../runtime/set-cookie.ts";

/** A browser's limits. */
const MAX_COOKIE_CHARACTERS = 4096;
const MAX_COOKIES = 180;

interface Cookie {
  name: string;
  value: string;
  path: string;
  expiresAt: number;
  isHttpOnly: boolean;
}

/** Who reads or writes: a request and its response, or `document.cookie`. */
type Via = "http" | "script";

function expiryOf(attributes: Map<string, string>): number {
  const seconds = attributes.get("max-age") ?? "";
  const time = /^-?\d+$/.test(seconds)
    ? clock.now() + Number(seconds) * 1000
    : Date.parse(attributes.get("expires") ?? "");
  return Number.isNaN(time) ? Number.POSITIVE_INFINITY : time;
}

const covers = (cookiePath: string, path: string) =>
  path === cookiePath || path.startsWith(cookiePath.endsWith("/") ? cookiePath : `${cookiePath}/`);

/** One visitor's cookies for one host that is reached over HTTPS, as RFC 6265 has a browser keep them. */
export class CookieJar {
  readonly #cookies = new Map<string, Cookie>();

  /** `from` is the path of the request or the page. */
  store(text: string, from: string, via: Via): void {
    const [pair = "", ...rest] = text.split(";");
    const [name, value] = nameAndValue(pair);
    const attributes = new Map(rest.map(nameAndValue).map(([key, given]) => [key.toLowerCase(), given]));
    const givenPath = attributes.get("path");
    const path = givenPath?.startsWith("/") ? givenPath : from.slice(0, from.lastIndexOf("/")) || "/";
    const key = `${name};${path}`;
    const isHttpOnly = attributes.has("httponly");
    const isRefused =
      name.length + value.length > MAX_COOKIE_CHARACTERS ||
      (via === "script" && (isHttpOnly || this.#cookies.get(key)?.isHttpOnly)) ||
      (/^__(?:secure|host)-/i.test(name) && !attributes.has("secure")) ||
      (/^__host-/i.test(name) && givenPath !== "/");
    if (!name || isRefused) return;
    this.#cookies.set(key, { name, value, path, expiresAt: expiryOf(attributes), isHttpOnly });
    for (const oldest of [...this.#cookies.keys()].slice(0, -MAX_COOKIES)) this.#cookies.delete(oldest);
  }

  /** As a Cookie header has them. */
  read(path: string, via: Via): string {
    return [...this.#cookies.values()]
      .filter((cookie) => covers(cookie.path, path) && cookie.expiresAt > clock.now())
      .filter(({ isHttpOnly }) => via === "http" || !isHttpOnly)
      .sort((a, b) => b.path.length - a.path.length)
      .map(({ name, value }) => `${name}=${value}`)
      .join("; ");
  }
}
