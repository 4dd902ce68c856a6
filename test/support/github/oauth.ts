import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";

export const CLIENT = { GITHUB_CLIENT_ID: "Ov23liStandIn", GITHUB_CLIENT_SECRET: "a-client-secret-for-tests-77e1b0" };

const random = (prefix: string) => prefix + randomBytes(18).toString("hex");

/** GitHub's OAuth: PKCE is checked, and a code or a refresh token works once. */
export function oauthServer(logins: string[]) {
  const codes = new Map();
  const refreshTokens = new Map<string, string>();
  const tokens = new Map<string, string>();
  const state = {
    /** Seconds that a new token lasts. Without it, tokens last and have no refresh token. */
    lifetime: (8 * 3600) as number | undefined,
    renewals: 0,
    /** Every token that it has given out. */
    issued: [] as string[],
  };

  function issue(login: string, prefix = "ghp_") {
    const token = random(prefix);
    tokens.set(token, login);
    state.issued.push(token);
    return token;
  }

  function grant(login: string) {
    const reply = { access_token: issue(login, "gho_"), token_type: "bearer", scope: "repo,workflow" };
    if (state.lifetime === undefined) return reply;
    const refresh_token = random("ghr_");
    refreshTokens.set(refresh_token, login);
    state.issued.push(refresh_token);
    return { ...reply, expires_in: state.lifetime, refresh_token };
  }

  /** Where the browser goes once `login` has agreed, or once they have refused when it is `null`. */
  function authorize(url: string, login: string | null): string {
    const query = Object.fromEntries(new URL(url).searchParams);
    assert.equal(query.client_id, CLIENT.GITHUB_CLIENT_ID);
    assert.equal(query.code_challenge_method, "S256");
    assert.deepEqual(query.scope?.split(" "), ["repo", "workflow"]);
    assert.match(query.code_challenge ?? "", /^[\w-]{43}$/);
    assert.ok(query.state && query.state.length >= 16);
    const code = random("");
    codes.set(code, { ...query, login });
    return `${query.redirect_uri}?${new URLSearchParams({ ...(login ? { code } : { error: "access_denied" }), state: query.state })}`;
  }

  function consentPage(url: string): Response {
    const link = (login: string | null) =>
      `<p><a href="${authorize(url, login)}">${login ? `Authorize as ${login}` : "Cancel"}</a>`;
    const page = `<!doctype html><title>Authorize</title>${[...logins, null].map(link).join("")}`;
    return new Response(page, { headers: { "content-type": "text/html" } });
  }

  async function exchange(request: Request): Promise<Response> {
    assert.equal(request.headers.get("accept"), "application/json");
    const form = Object.fromEntries(await request.formData()) as Record<string, string>;
    const { refresh_token = "", code = "" } = form;
    if (form.client_id !== CLIENT.GITHUB_CLIENT_ID || form.client_secret !== CLIENT.GITHUB_CLIENT_SECRET)
      return Response.json({ error: "incorrect_client_credentials" });
    if (form.grant_type === "refresh_token") {
      const login = refreshTokens.get(refresh_token);
      if (!refreshTokens.delete(refresh_token) || !login) return Response.json({ error: "bad_refresh_token" });
      state.renewals++;
      revoke(login, { refreshToo: false });
      return Response.json(grant(login));
    }
    const asked = codes.get(code);
    codes.delete(code);
    const challenge = createHash("sha256")
      .update(form.code_verifier ?? "")
      .digest("base64url");
    if (asked?.code_challenge !== challenge) return Response.json({ error: "bad_verification_code" });
    return Response.json(
      asked.redirect_uri === form.redirect_uri ? grant(asked.login) : { error: "redirect_uri_mismatch" },
    );
  }

  function revoke(login: string, { refreshToo = true } = {}) {
    for (const held of refreshToo ? [tokens, refreshTokens] : [tokens])
      for (const [token, holder] of held) if (holder === login) held.delete(token);
  }

  return { state, issue, authorize, consentPage, exchange, revoke, loginOf: (token: string) => tokens.get(token) };
}
