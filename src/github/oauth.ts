import { calculatePKCECodeChallenge } from "oauth4webapi";
import * as z from "zod";
import { clock } from "../lib/clock.ts";
import { GITHUB_CALLBACK_PATH } from "../protocol/accounts.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Settings } from "../protocol/settings.ts";
import { callGitHub } from "./http.ts";

/** Without `workflow`, GitHub refuses a push that touches .github/workflows. */
export const SCOPES = ["repo", "workflow"];

/** A stored format. A personal access token, and an OAuth token that lasts, have only `token`. */
export interface Grant {
  token: string;
  expiresAt?: number;
  refreshToken?: string;
}

/** GitHub reports a failure here with status 200. */
const TokenReply = z.union([
  z.object({ access_token: z.string(), expires_in: z.number().optional(), refresh_token: z.string().optional() }),
  z.object({ error: z.string().regex(/^\w{1,60}$/) }),
]);

export async function authorizationUrl(settings: Settings, origin: string, state: string, verifier: string) {
  const query = new URLSearchParams({
    client_id: settings.GITHUB_CLIENT_ID ?? "",
    redirect_uri: origin + GITHUB_CALLBACK_PATH,
    scope: SCOPES.join(" "),
    state,
    code_challenge: await calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
  });
  return `${settings.GITHUB_ORIGIN}/login/oauth/authorize?${query}`;
}

async function requestGrant(settings: Settings, fields: Record<string, string>): Promise<Grant> {
  const { GITHUB_CLIENT_ID: client_id = "", GITHUB_CLIENT_SECRET: client_secret = "" } = settings;
  const response = await callGitHub(`${settings.GITHUB_ORIGIN}/login/oauth/access_token`, {
    method: "POST",
    headers: { accept: "application/json" },
    body: new URLSearchParams({ client_id, client_secret, ...fields }),
  });
  const reply = TokenReply.safeParse(await response.json().catch(() => null)).data;
  if (!reply) throw new ApiError("github_failed", `GitHub answered ${response.status} when asked for a token`);
  if ("error" in reply)
    throw new ApiError("github_required", `GitHub gave no token (${reply.error}). Connect GitHub again`);
  const { access_token: token, expires_in: seconds, refresh_token: refreshToken } = reply;
  return { token, refreshToken, expiresAt: seconds === undefined ? undefined : clock.now() + seconds * 1000 };
}

export const redeemCode = (settings: Settings, origin: string, code: string, verifier: string): Promise<Grant> =>
  requestGrant(settings, { code, code_verifier: verifier, redirect_uri: origin + GITHUB_CALLBACK_PATH });

/** The refresh token is spent by this, so calls must not overlap. */
export const renewGrant = (settings: Settings, refreshToken: string): Promise<Grant> =>
  requestGrant(settings, { grant_type: "refresh_token", refresh_token: refreshToken });
