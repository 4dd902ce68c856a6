import type { Context } from "hono";
import { clock } from "../lib/clock.ts";
import { isRetryable } from "../protocol/errors.ts";
import { RETRY_HEADER } from "../protocol/objects.ts";

const WAITS_MS = [50, 200, 800];

/**
 * Cloudflare repeats a call that never reached its object, and any method that is marked `retryable`. A read is safe as a
 * whole, with all the objects behind it, so this gives the request to try again, after a wait.
 */
export async function retryOf(error: unknown, { req }: Context): Promise<Request | undefined> {
  const retries = Number(req.header(RETRY_HEADER) ?? 0);
  const waitMs = WAITS_MS[retries];
  if (!isRetryable(error) || !["GET", "HEAD"].includes(req.raw.method) || waitMs === undefined) return undefined;
  await clock.wait(waitMs * (0.5 + Math.random()));
  const request = new Request(req.raw);
  request.headers.set(RETRY_HEADER, String(retries + 1));
  return request;
}
