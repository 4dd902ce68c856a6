import { createHash, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { generateKeyPair, SignJWT } from "jose";

const CLIENT = { id: "client.apps.test", secret: "the-google-client-secret" };
const ACCOUNTS = {
  First: { sub: "1001", name: "Zoë <b>First</b>", email: "first@example.test", email_verified: true },
  Second: { sub: "1002", name: "Second", email: "second@example.test", email_verified: true },
};

/** A strict stand-in for Google's OpenID Connect. Set `redirectUri` as an operator registers it. */
export async function startGoogle() {
  const { privateKey } = await generateKeyPair("RS256");
  const codes = new Map();
  const google = { redirectUri: "", wrongClaims: {} };

  function authorize(query: URLSearchParams) {
    const wanted = {
      client_id: CLIENT.id,
      redirect_uri: google.redirectUri,
      response_type: "code",
      code_challenge_method: "S256",
      prompt: "select_account",
      scope: "openid email profile",
    };
    const wrong = Object.keys(wanted).filter((name) => query.get(name) !== wanted[name]);
    if (wrong.length > 0) return [400, `Wrong: ${wrong}`];
    const link = (label: string, answer: object) =>
      `<a href="${google.redirectUri}?${new URLSearchParams({ ...answer, state: query.get("state"), iss: issuer })}">${label}</a>`;
    const choices = Object.entries(ACCOUNTS).map(([label, account]) => {
      const code = randomUUID();
      codes.set(code, { account, nonce: query.get("nonce"), challenge: query.get("code_challenge") });
      return link(label, { code });
    });
    return [200, [...choices, link("Cancel", { error: "access_denied" })].join("<br>")];
  }

  async function token(form: URLSearchParams) {
    if (form.get("client_id") !== CLIENT.id || form.get("client_secret") !== CLIENT.secret)
      return [401, { error: "invalid_client" }];
    const grant = codes.get(form.get("code"));
    codes.delete(form.get("code"));
    const challenge = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    if (
      grant?.challenge !== challenge ||
      form.get("redirect_uri") !== google.redirectUri ||
      form.get("grant_type") !== "authorization_code"
    )
      return [400, { error: "invalid_grant" }];
    const claims = { ...grant.account, iss: issuer, aud: CLIENT.id, nonce: grant.nonce, ...google.wrongClaims };
    const idToken = await new SignJWT(claims)
      .setProtectedHeader({ alg: "RS256" })
      .setIssuedAt()
      .setExpirationTime("1h")
      .sign(privateKey);
    return [200, { access_token: randomUUID(), token_type: "Bearer", expires_in: 3599, id_token: idToken }];
  }

  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer);
    const routes = {
      "GET /.well-known/openid-configuration": () => [
        200,
        {
          issuer,
          authorization_endpoint: `${issuer}/o/oauth2/v2/auth`,
          token_endpoint: `${issuer}/token`,
          id_token_signing_alg_values_supported: ["RS256"],
          authorization_response_iss_parameter_supported: true,
        },
      ],
      "GET /o/oauth2/v2/auth": () => authorize(searchParams),
      "POST /token": async () => token(new URLSearchParams(await text(request))),
    };
    const [status, body] = (await routes[`${request.method} ${pathname}`]?.()) ?? [404, ""];
    const isPage = typeof body === "string";
    response
      .writeHead(status, { "content-type": isPage ? "text/html" : "application/json" })
      .end(isPage ? body : JSON.stringify(body));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  // Another site than the builder's 127.0.0.1, so that SameSite cookies behave as they do with Google.
  const issuer = `http://localhost:${server.address().port}`;
  const settings = { GOOGLE_ISSUER: issuer, GOOGLE_CLIENT_ID: CLIENT.id, GOOGLE_CLIENT_SECRET: CLIENT.secret };
  return Object.assign(google, { settings, stop: () => server.close().closeAllConnections() });
}
