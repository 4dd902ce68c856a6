import * as oauth from "oauth4webapi";
import * as z from "zod";
import { clock } from "../lib/clock.ts";
import { GOOGLE_CALLBACK_PATH } from "../protocol/hosting.ts";
import type { Settings } from "../protocol/settings.ts";

const TIMEOUT_MS = 10_000;

const GoogleUser = z.object({
  sub: z.string(),
  name: z.string().optional(),
  email: z.string().optional(),
  email_verified: z.boolean().optional(),
  picture: z.string().optional(),
});

/** What the visitor's browser keeps while they are at Google. */
export interface Flow {
  state: string;
  verifier: string;
  nonce: string;
}

/** OpenID Connect's code flow, with PKCE. */
export async function connectToGoogle(settings: Settings, origin: string) {
  const issuer = new URL(settings.GOOGLE_ISSUER);
  const options = {
    signal: () => clock.timeout(TIMEOUT_MS),
    [oauth.allowInsecureRequests]: issuer.protocol === "http:",
  };
  const server = await oauth.processDiscoveryResponse(issuer, await oauth.discoveryRequest(issuer, options));
  const client = { client_id: settings.GOOGLE_CLIENT_ID ?? "" };
  const redirectUri = origin + GOOGLE_CALLBACK_PATH;

  return {
    async authorizationUrl({ state, verifier, nonce }: Flow): Promise<string> {
      const query = new URLSearchParams({
        ...client,
        redirect_uri: redirectUri,
        response_type: "code",
        scope: "openid email profile",
        // All apps share one client, so without this any app could learn silently who once signed in to another.
        prompt: "select_account",
        state,
        nonce,
        code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
        code_challenge_method: "S256",
      });
      return `${server.authorization_endpoint}?${query}`;
    },

    async user(callback: URL, { state, verifier, nonce }: Flow): Promise<z.infer<typeof GoogleUser>> {
      const parameters = oauth.validateAuthResponse(server, client, callback, state);
      const secret = oauth.ClientSecretPost(settings.GOOGLE_CLIENT_SECRET ?? "");
      const reply = await oauth.authorizationCodeGrantRequest(
        server,
        client,
        secret,
        parameters,
        redirectUri,
        verifier,
        options,
      );
      const tokens = await oauth.processAuthorizationCodeResponse(server, client, reply, {
        expectedNonce: nonce,
        requireIdToken: true,
      });
      return GoogleUser.parse(oauth.getValidatedIdTokenClaims(tokens));
    },
  };
}
