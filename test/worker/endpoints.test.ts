import { beforeAll, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { cookiesOf } from "../support/cookies.ts";
import { connect, previewOf, tokenFor } from "../support/socket.ts";
import { anonymous, ORIGIN, owner } from "../support/worker.ts";

const get = (path: string, handler: string) => `"${path}": endpoint({ method: "GET", path: "/${path}" }, ${handler})`;

let url = "";
beforeAll(async () => {
  const endpoints = [
    get("json", '() => json({ a: 1 }, { status: 201, headers: { "X-Own": "yes" } })'),
    get("text", '() => "é"'),
    get("value", "() => [1]"),
    get("nothing", "() => null"),
    get("away", '() => redirect("/thanks?x=1")'),
    get("throws", '() => { throw new Error("private detail"); }'),
    get("café", "() => 1"),
    get(
      "who",
      "(ctx, req) => ({ auth: ctx.auth, env: ctx.env, url: req.url, headers: Object.fromEntries(req.headers.entries()) })",
    ),
    get(
      "page",
      '() => text("<p>", { headers: { "Content-Type": "text/html", "Set-Cookie": "a=1", "Content-Security-Policy": "", "Clear-Site-Data": "\\"*\\"" } })',
    ),
    'echo: endpoint({ method: "POST", path: "/echo" }, async (_, req) => [req.method, req.path, req.query.get("q"), [...(await req.bytes())]])',
  ];
  ({ url } = await previewOf(capsuleFiles(`name: "<b>Shop</b>", endpoints: { ${endpoints} }`)));
});

it.each([
  ["json", 201, '{"a":1}', { "content-type": "application/json; charset=utf-8", "x-own": "yes" }],
  ["text", 200, "é", { "content-type": "text/plain; charset=utf-8" }],
  ["value", 200, "[1]", {}],
  ["nothing", 204, "", {}],
  ["throws", 500, "The endpoint failed. The app's log says why", {}],
  ["café", 200, "1", {}],
  ["unknown", 404, "Not found", {}],
  ["echo", 404, "Not found", {}],
])("answers GET /%s", async (path, status, body, headers) => {
  const response = await anonymous(url + path);
  expect([response.status, await response.text()]).toEqual([status, body]);
  expect(Object.fromEntries(response.headers)).toMatchObject({ ...headers, "x-content-type-options": "nosniff" });
});

it("keeps a redirect within the app", async () => {
  expect((await anonymous(`${url}away`)).headers.get("location")).toBe(`${ORIGIN}${url}thanks?x=1`);
});

it("passes bytes in, up to a limit", async () => {
  const post = (body) => anonymous(`${url}echo?q=a+b`, { method: "POST", body });
  expect(await (await post(new Uint8Array([0, 255]))).json()).toEqual(["POST", "/echo", "a b", [0, 255]]);
  expect((await post(new Uint8Array(2_097_153))).status).toBe(413);
});

it("lets no response set a cookie or shed the sandbox", async () => {
  const { headers } = await anonymous(`${url}page`);
  expect([headers.get("set-cookie"), headers.get("clear-site-data")]).toEqual([null, null]);
  expect(headers.get("content-security-policy")).toMatch(/^sandbox (?!.*allow-same-origin)/);
});

it("knows the caller by token or by own-site cookie, and hides the builder's credentials", async () => {
  const who = async (headers) => (await anonymous(`${url}who`, { headers })).json();
  expect(await who({ authorization: "Bearer the-apps-own" })).toMatchObject({
    auth: { userId: null },
    headers: { authorization: "Bearer the-apps-own" },
  });
  expect((await who({ "x-lakebed-token": await tokenFor(url, "Owner") })).auth).toMatchObject({
    isSignedIn: true,
    userId: (await who({})).env.OWNER_USER_ID,
  });

  const session = await anonymous(`${url}__lakebed/auth/session`, { method: "POST" });
  const cookie = cookiesOf(session);
  expect(session.headers.get("set-cookie")).toContain("HttpOnly");
  expect((await who({ cookie })).auth.userId).toBe((await session.json()).auth.userId);
  expect((await who({ cookie, "sec-fetch-site": "cross-site" })).auth.userId).toBe(null);
  expect(
    (await (await owner.request(`${url}who`, { headers: { cookie, "x-model-key": "k" } })).json()).headers,
  ).toEqual({});
});

it("refuses a forged token, another app's token, and a wrong Preview address", async () => {
  const token = await tokenFor(url);
  const [head, , signature] = token.split(".");
  const claims = Buffer.from(
    JSON.stringify({ v: 1, kind: "account", sub: "google:usr_owner", name: "Owner" }),
  ).toString("base64url");
  await expect(connect(url, [head, claims, signature].join("."))).rejects.toThrow("401");
  await expect(connect((await previewOf(capsuleFiles(""))).url, token)).rejects.toThrow("401");
  expect((await anonymous(url.replace(/\w{32}/, "0".repeat(32)))).status).toBe(404);
});

it("serves the page at any route, with the app's name as text", async () => {
  const page = await (await anonymous(`${url}deep/link`, { headers: { accept: "text/html" } })).text();
  expect(page).toContain("<title>&lt;b&gt;Shop&lt;/b&gt;</title>");
});

it("holds back every handler from guests when sign-in is required", async () => {
  const { project } = await previewOf(capsuleFiles(""));
  await project.write(
    capsuleFiles(
      `auth: { requireSignIn: true }, queries: { q: query(() => 1) }, endpoints: { ${get("e", "() => 1")} }`,
    ),
  );
  await project.run("build");
  const { previewUrl } = await project.detail();
  await expect(connect(previewUrl)).rejects.toThrow(/^401.*Sign in to use this app\./);
  expect((await anonymous(`${previewUrl}e`)).status).toBe(401);
  expect(await (await connect(previewUrl, await tokenFor(previewUrl, "Alice"))).query("q")).toBe(1);
});

it("stores uploads for users, and refuses pages and large files", async () => {
  const signedIn = { "x-lakebed-token": await tokenFor(url, "Alice") };
  const upload = (body, type, query = "", headers = signedIn) =>
    anonymous(`${url}storage${query}`, { method: "POST", body, headers: { ...headers, "content-type": type } });
  const open = await (await upload("same", "text/plain", "?public=true")).json();
  const closed = await (await upload("same", "text/plain")).json();
  expect(open).toEqual({ key: expect.stringMatching(/^public\//), url: `${ORIGIN}${url}storage/${open.key}`, size: 4 });
  expect([(await anonymous(open.url)).status, (await anonymous(closed.url)).status]).toEqual([200, 401]);
  await anonymous(open.url, { method: "DELETE", headers: signedIn });
  expect([
    (await anonymous(open.url)).status,
    await (await anonymous(closed.url, { headers: signedIn })).text(),
  ]).toEqual([404, "same"]);
  const refusals = [
    upload("<p>", "text/html"),
    upload(new Uint8Array(5 * 1024 * 1024 + 1), "image/png"),
    upload("a", "text/plain", "", {}),
  ];
  expect((await Promise.all(refusals)).map(({ status }) => status)).toEqual([415, 413, 401]);
});
