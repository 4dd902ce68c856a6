import type { Context, MiddlewareHandler } from "hono";
import { LRUCache } from "lru-cache";
import { clock, msSince } from "../lib/clock.ts";
import { droppable } from "../lib/memory.ts";
import { TOKEN_HEADER } from "../protocol/frame.ts";
import { SHORTCUT_HEADER } from "../protocol/objects.ts";
import type { Public } from "./env.ts";
import { forward } from "./forward.ts";

const LIFETIME_MS = 60_000;

/** The hosts that have lately answered these requests with a rendered page. */
const shortcuts = droppable(
  new LRUCache<string, { hostName: string; prefix?: string; at: number }>({
    maxSize: 500_000,
    sizeCalculation: (_, key) => key.length + 200,
  }),
);

/** All that decides whether a request is for a page. */
function keyOf({ req }: Context<Public>): string | undefined {
  const { method, url, headers } = req.raw;
  if ((method !== "GET" && method !== "HEAD") || headers.has(TOKEN_HEADER)) return undefined;
  return `${url.split("?", 1)[0]} ${headers.get("accept")} ${headers.get("sec-fetch-dest")}`;
}

/** As `forward`, for a live app whose name has just been looked up. */
export async function forwardToLive(c: Context<Public>, hostName: string, prefix?: string): Promise<Response> {
  const response = await forward(c, hostName, { prefix });
  const key = response.headers.get(SHORTCUT_HEADER) === "yes" && keyOf(c);
  if (key) shortcuts.set(key, { hostName, prefix, at: clock.now() });
  return response;
}

/** Looking a name up costs more than a cached page does. The host refuses unless it has that page for that address. */
export const pageShortcuts: MiddlewareHandler<Public> = async (c, next) => {
  const key = keyOf(c) ?? "";
  const known = shortcuts.get(key);
  if (!known || msSince(known.at) > LIFETIME_MS) return next();
  const response = await forward(c, known.hostName, { prefix: known.prefix, isShortcut: true });
  if (response.headers.get(SHORTCUT_HEADER) === "yes") return response;
  await response.body?.cancel();
  shortcuts.delete(key);
  return next();
};
