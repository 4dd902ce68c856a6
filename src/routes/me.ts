import { Hono } from "hono";
import { SCOPES } from "../github/oauth.ts";
import { gitHubRest } from "../github/rest.ts";
import { readJson } from "../http/body.ts";
import { ApiKeyBody, type GitHubConnection, GitHubTokenBody, type Me } from "../protocol/accounts.ts";
import { ApiError, isApiError } from "../protocol/errors.ts";
import { LakebedTokenBody, type LakebedTokenState } from "../protocol/lakebed.ts";
import { hasGitHubApp } from "../protocol/settings.ts";
import { accountOf, type SignedIn } from "./env.ts";
import { startGitHubTrip } from "./github-trip.ts";

/** /v1/me: the caller's own account. No route gives a token back. */
export const me = new Hono<SignedIn>()
  .get("/", (c) => c.json({ accountId: c.var.caller.id, name: c.var.caller.name } satisfies Me))

  .get("/sign-ins", async (c) =>
    c.json({ signIns: await accountOf(c).credentials("sign_in", c.var.caller.credential) }),
  )
  .delete("/sign-ins/:signIn", async (c) => {
    await accountOf(c).revoke("sign_in", c.req.param("signIn"));
    return c.body(null, 204);
  })

  .get("/api-keys", async (c) =>
    c.json({ apiKeys: await accountOf(c).credentials("api_key", c.var.caller.credential) }),
  )
  .post("/api-keys", async (c) =>
    c.json(await accountOf(c).issue("api_key", (await readJson(c, ApiKeyBody)).name), 201),
  )
  .delete("/api-keys/:apiKey", async (c) => {
    await accountOf(c).revoke("api_key", c.req.param("apiKey"));
    return c.body(null, 204);
  })

  .get("/github", async (c) => {
    const { settings } = c.var;
    const newTokenUrl = `${settings.GITHUB_ORIGIN}/settings/tokens/new?scopes=${SCOPES}&description=Capsule+Builder`;
    const login = await accountOf(c).gitHubLogin();
    return c.json({ login, oauth: hasGitHubApp(settings), newTokenUrl } satisfies GitHubConnection);
  })
  .post("/github", (c) => startGitHubTrip(c, c.var.caller))
  .put("/github", async (c) => {
    const { token } = await readJson(c, GitHubTokenBody);
    const user = await gitHubRest(c.var.settings, token)
      .user()
      .catch((error) => {
        const isRefused = isApiError(error) && error.code === "github_required";
        throw isRefused ? new ApiError("bad_request", "token: GitHub does not accept that token") : error;
      });
    await accountOf(c).connectGitHub(user, { token });
    return c.body(null, 204);
  })
  .delete("/github", async (c) => {
    await accountOf(c).disconnectGitHub();
    return c.body(null, 204);
  })

  .get("/lakebed-token", async (c) => {
    const source = (await accountOf(c).lakebedToken()) ? "account" : c.var.settings.LAKEBED_TOKEN ? "builder" : null;
    return c.json({ source } satisfies LakebedTokenState);
  })
  .put("/lakebed-token", async (c) => {
    await accountOf(c).setLakebedToken((await readJson(c, LakebedTokenBody)).token);
    return c.body(null, 204);
  })
  .delete("/lakebed-token", async (c) => {
    await accountOf(c).removeLakebedToken();
    return c.body(null, 204);
  });
