import { clock } from "../lib/clock.ts";
import { redact } from "../lib/redact.ts";
import { clip } from "../lib/words.ts";
import { ApiError } from "../protocol/errors.ts";
import type { LongBody } from "../protocol/objects.ts";

const TIMEOUT_MS = 60_000;
const MAX_REDIRECTS = 3;

type Body = string | Uint8Array | URLSearchParams | LongBody;

/** A stream of a fixed length goes with a Content-Length, as any other body does. */
async function opened(body: Body | undefined): Promise<BodyInit | undefined> {
  if (typeof body !== "object" || !("open" in body)) return body;
  return (await body.open()).pipeThrough(new FixedLengthStream(body.size));
}

/** GitHub redirects a renamed repository. Only a redirect within the origin is followed, so a token stays there. */
export async function callGitHub(
  url: string,
  init: { method?: string; headers?: Record<string, string>; body?: Body },
): Promise<Response> {
  const headers = { "user-agent": "capsule-builder", ...init.headers };
  const signal = clock.timeout(TIMEOUT_MS);
  for (let hops = 0, target = new URL(url); ; hops++) {
    const body = await opened(init.body);
    const response = await fetch(target, { ...init, body, headers, signal, redirect: "manual" }).catch(() => {
      throw new ApiError("github_failed", "GitHub cannot be reached. Try again in a moment");
    });
    const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
    if (!location) return response;
    await response.body?.cancel();
    const next = URL.parse(location, target.href);
    if (next?.origin !== target.origin || hops === MAX_REDIRECTS)
      throw new ApiError("github_failed", "GitHub redirected the request somewhere that the builder does not follow");
    target = next;
  }
}

/** GitHub's own words, fit to show. */
export const refusalText = (said: string, token: string | undefined): string =>
  `GitHub refused: ${clip(redact(said.trim(), token), 300)}`;

export const rateLimited = (): ApiError =>
  new ApiError("rate_limited", "GitHub's rate limit is reached. Try again later");

export const unexpected = (status: number): ApiError =>
  new ApiError("github_failed", `GitHub answered ${status}. Try again in a moment`);

export const tokenRefused = (): ApiError =>
  new ApiError("github_required", "GitHub no longer accepts your token. Connect GitHub again");

export const notConnected = (): ApiError => new ApiError("github_required", "Connect your GitHub account first");
