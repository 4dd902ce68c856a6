import { describe, expect, it } from "vitest";
import { cookiesOf } from "../support/cookies.ts";
import { OWNER_KEY } from "../support/owner-key.ts";
import { anonymous, ORIGIN, owner } from "../support/worker.ts";

const signIn = (key: unknown, headers = {}) =>
  anonymous("/v1/sign-in", { method: "POST", body: JSON.stringify({ key }), headers });
const newCookie = async () => cookiesOf(await signIn(OWNER_KEY));
const outcome = async (response: Response) => [response.status, (await response.json()).error?.code];

describe("sign-in", () => {
  it("gives a cookie that scripts and other sites cannot use, and that does not hold the key", async () => {
    const header = (await signIn(` ${OWNER_KEY}\n`)).headers.get("set-cookie");
    expect(header).toMatch(/^__Host-/);
    expect(header.split("; ")).toEqual(expect.arrayContaining(["HttpOnly", "Secure", "SameSite=Strict", "Path=/"]));
    expect(header).not.toContain(OWNER_KEY);
    expect(await (await anonymous("/v1/me", { headers: { cookie: header.split(";")[0] } })).json()).toEqual({
      accountId: "owner",
      name: "Owner",
    });
  });

  it.each([
    ["wrong", 401, "unauthorized"],
    [OWNER_KEY.slice(0, -1), 401, "unauthorized"],
    [`${OWNER_KEY}x`, 401, "unauthorized"],
    ["", 400, "bad_request"],
    [7, 400, "bad_request"],
  ])("refuses the key %j", async (key, status, code) => {
    const response = await signIn(key);
    expect(response.headers.get("set-cookie")).toBeNull();
    expect(await outcome(response)).toEqual([status, code]);
  });

  it("does not quote a body that is not JSON", async () => {
    const response = await anonymous("/v1/sign-in", { method: "POST", body: `{"key": ${OWNER_KEY}}` });
    expect(response.status).toBe(400);
    expect(await response.text()).not.toContain("an-owner");
  });

  it("ends one sign-in at sign-out, and leaves the others", async () => {
    const [first, second] = [await newCookie(), await newCookie()];
    expect((await anonymous("/v1/sign-out", { method: "POST", headers: { cookie: first } })).status).toBe(204);
    expect((await anonymous("/v1/me", { headers: { cookie: first } })).status).toBe(401);
    expect((await anonymous("/v1/me", { headers: { cookie: second } })).status).toBe(200);
  });
});

describe("the API", () => {
  it("answers only /health and /ready without a sign-in", async () => {
    const { path } = await owner.createProject();
    expect([(await anonymous("/health")).status, (await anonymous("/ready")).status]).toEqual([200, 200]);
    const routes = ["", "/files", "/files/README.md", "/events", "/chats", "/chats/main", "/versions", "/usage"].map(
      (route) => path + route,
    );
    for (const route of ["/v1/me", "/v1/models", "/v1/projects", ...routes]) {
      expect(await outcome(await anonymous(route)), route).toEqual([401, "unauthorized"]);
    }
    for (const route of ["/exec", "/messages", "/attachments", "/versions/1/restore"]) {
      expect((await anonymous(path + route, { method: "POST", body: "{}" })).status, route).toBe(401);
    }
  });

  it("refuses a wrong bearer key and an altered cookie", async () => {
    const cookie = await newCookie();
    const altered = [cookie.slice(0, -1) + (cookie.endsWith("0") ? "1" : "0"), cookie.replace("=owner.", "=other.")];
    for (const headers of [{ authorization: "Bearer wrong", cookie }, ...altered.map((cookie) => ({ cookie }))]) {
      expect((await anonymous("/v1/me", { headers })).status).toBe(401);
    }
  });

  it.each([
    { origin: "https://elsewhere.test" },
    { origin: "null" },
    { origin: `${ORIGIN}:8443` },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site" },
  ])("refuses requests, sockets and sign-ins that come with %j", async (from) => {
    const { path } = await owner.createProject();
    const headers = { cookie: await newCookie(), ...from };
    expect(await outcome(await anonymous("/v1/projects", { method: "POST", headers }))).toEqual([403, "cross_site"]);
    expect((await anonymous(`${path}/events`, { headers: { ...headers, upgrade: "websocket" } })).status).toBe(403);
    expect((await signIn(OWNER_KEY, from)).status).toBe(403);
  });

  it("opens a socket for its own page", async () => {
    const { path } = await owner.createProject();
    const headers = {
      cookie: await newCookie(),
      origin: ORIGIN,
      "sec-fetch-site": "same-origin",
      upgrade: "websocket",
    };
    const { webSocket } = await anonymous(`${path}/events`, { headers });
    const first = new Promise<MessageEvent>((resolve) => webSocket.addEventListener("message", resolve));
    webSocket.accept();
    expect(JSON.parse((await first).data)).toEqual({ type: "chat", page: { items: [], runs: [], before: null } });
    webSocket.close(1000);
  });

  it.each(["0".repeat(20), "nonsense"])("has no project %s", async (id) => {
    expect(await outcome(await owner.request(`/v1/projects/${id}/files`))).toEqual([404, "not_found"]);
  });
});
