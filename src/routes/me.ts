import * as z from "zod";
import { SCOPES } from "../github/oauth.ts";
import { gitHubRest } from "../github/rest.ts";
import { ApiKeyBody, Credential, GitHubConnection, GitHubTokenBody, GitHubTripBody, Me } from "../protocol/accounts.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import { LakebedTokenBody, LakebedTokenState } from "../protocol/lakebed.ts";
import { ModelCatalog } from "../protocol/models.ts";
import { hasGitHubApp } from "../protocol/settings.ts";
import { accountOf } from "./env.ts";
import { GitHubTripReply, needsGitHubApp, startGitHubTrip } from "./github-trip.ts";
import { route } from "./route.ts";

/** The caller's own account. No route gives a token back. */
export const me = [
  route("GET /v1/me", { id: "getMe", summary: "The caller", reply: Me }, (c) => ({
    accountId: c.var.caller.id,
    name: c.var.caller.name,
  })),
  route("GET /v1/models", { id: "listModels", summary: "The models on offer", reply: ModelCatalog }, async (c) =>
    (await import("../agent/models/catalog.ts")).modelCatalog(c.var.settings),
  ),

  route(
    "GET /v1/me/sign-ins",
    { id: "listSignIns", summary: "List the caller's sign-ins", reply: z.object({ signIns: z.array(Credential) }) },
    async (c) => ({ signIns: await accountOf(c).credentials("sign_in", c.var.caller.credential) }),
  ),
  route("DELETE /v1/me/sign-ins/{signIn}", { id: "revokeSignIn", summary: "Revoke a sign-in" }, (c, { params }) =>
    accountOf(c).revoke("sign_in", params.signIn),
  ),

  route(
    "GET /v1/me/api-keys",
    { id: "listApiKeys", summary: "List the caller's API keys", reply: z.object({ apiKeys: z.array(Credential) }) },
    async (c) => ({ apiKeys: await accountOf(c).credentials("api_key", c.var.caller.credential) }),
  ),
  route(
    "POST /v1/me/api-keys",
    {
      id: "createApiKey",
      summary: "Make an API key",
      body: ApiKeyBody,
      status: 201,
      reply: z.object({ id: z.string(), key: z.string().describe("It is never shown again") }),
    },
    (c, { body }) => accountOf(c).issue("api_key", body.name),
  ),
  route("DELETE /v1/me/api-keys/{apiKey}", { id: "revokeApiKey", summary: "Revoke an API key" }, (c, { params }) =>
    accountOf(c).revoke("api_key", params.apiKey),
  ),

  route(
    "GET /v1/me/github",
    { id: "getGitHubConnection", summary: "The connected GitHub user", reply: GitHubConnection },
    async (c) => {
      const { settings } = c.var;
      const newTokenUrl = `${settings.GITHUB_ORIGIN}/settings/tokens/new?scopes=${SCOPES}&description=Capsule+Builder`;
      return { login: await accountOf(c).gitHubLogin(), oauth: hasGitHubApp(settings), newTokenUrl };
    },
  ),
  route(
    "POST /v1/me/github",
    {
      id: "startGitHubConnection",
      summary: "Begin connecting GitHub by OAuth",
      guard: needsGitHubApp,
      body: GitHubTripBody,
      reply: GitHubTripReply,
    },
    (c, { body }) => startGitHubTrip(c, body.next, c.var.caller),
  ),
  route(
    "PUT /v1/me/github",
    { id: "setGitHubToken", summary: "Connect GitHub by a token", body: GitHubTokenBody },
    async (c, { body }) => {
      const { token } = body;
      const user = await gitHubRest(c.var.settings, token)
        .user()
        .catch((error) => {
          const isRefused = isApiError(error) && error.code === "github_required";
          throw isRefused ? new ApiError("bad_request", "token: GitHub does not accept that token") : error;
        });
      await accountOf(c).connectGitHub(user, { token });
    },
  ),
  route("DELETE /v1/me/github", { id: "disconnectGitHub", summary: "Forget the GitHub token" }, (c) =>
    accountOf(c).disconnectGitHub(),
  ),

  route(
    "GET /v1/me/lakebed-token",
    { id: "getLakebedTokenState", summary: "Whose Lakebed token is in use", reply: LakebedTokenState },
    async (c): Promise<LakebedTokenState> => ({
      source: (await accountOf(c).lakebedToken()) ? "account" : c.var.settings.LAKEBED_TOKEN ? "builder" : null,
    }),
  ),
  route(
    "PUT /v1/me/lakebed-token",
    { id: "setLakebedToken", summary: "Set the caller's Lakebed token", body: LakebedTokenBody },
    (c, { body }) => accountOf(c).setLakebedToken(body.token),
  ),
  route("DELETE /v1/me/lakebed-token", { id: "removeLakebedToken", summary: "Forget the Lakebed token" }, (c) =>
    accountOf(c).removeLakebedToken(),
  ),
];
