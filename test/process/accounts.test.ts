import { describe, expect, it } from "vitest";
import { DEFAULT_MODEL, NOTES, until } from "../support/agent.ts";
import { createClient } from "../support/client.ts";
import { cookiesOf } from "../support/cookies.ts";
import { FOREVER, MODEL_KEY } from "../support/scripted-model.ts";
import { outcome, startTeamBuilder } from "../support/team.ts";

const builder = await startTeamBuilder({
  OPENCODE_ZEN_KEY: MODEL_KEY,
  LAKEBED_TOKEN: "lkb_the-operators-token",
  MAX_RUNS: "2",
  MAX_PROJECTS: "6",
});
const { github, origin, trip, comeBack, signIn, openSocket, owner, product, model } = builder;
const statusOf = async (client, path = "/v1/me") => (await client.request(path)).status;

describe("signing in with GitHub", () => {
  it("shows the same projects in every browser, and nobody else's", async () => {
    const [first, second, bob] = [await signIn("alice"), await signIn("alice"), await signIn("Bob")];
    const { id } = await first.createProject({ name: "Hers" });
    expect(await second.json("GET", "/v1/me")).toEqual({ accountId: "gh-1000", name: "alice" });
    expect(await second.json("GET", "/v1/projects")).toEqual({ projects: [{ id, name: "Hers", role: "owner" }] });
    for (const other of [bob, owner]) expect(await other.json("GET", "/v1/projects")).toEqual({ projects: [] });
  });

  it("signs nobody in with another browser's state, a forged or replayed trip, or a refusal", async () => {
    const [mine, theirs, used] = [await trip("alice"), await trip("mallory"), await trip("alice")];
    await comeBack(used);
    const stolenCode = new URL(mine.callback);
    stolenCode.searchParams.set("code", new URL(theirs.callback).searchParams.get("code"));
    for (const [attempt, reason] of [
      [{ ...theirs, cookie: mine.cookie }, "expired"],
      [{ ...mine, cookie: "" }, "expired"],
      [{ ...mine, cookie: mine.cookie.replace("next", "nexT") }, "expired"],
      [{ ...mine, callback: stolenCode }, "failed"],
      [used, "failed"],
      [await trip(null), "denied"],
    ]) {
      const response = await comeBack(attempt);
      expect([response.headers.get("location"), cookiesOf(response)]).toEqual([`/#github=${reason}`, ""]);
    }
    const start = fetch(`${origin}/v1/sign-in/github`, { method: "POST", body: '{"next":"//elsewhere.test"}' });
    expect((await start).status).toBe(400);
  });

  it("renews an expiring token once for many calls, and asks to connect again when it cannot", async () => {
    const { state } = github.oauth;
    state.lifetime = 60;
    const carol = await signIn("carol");
    state.lifetime = 8 * 3600;
    const renewals = state.renewals;
    const list = () => statusOf(carol, "/v1/github/repos");
    expect(await Promise.all([list(), list(), list()])).toEqual([200, 200, 200]);
    expect(state.renewals - renewals).toBe(1);
    github.oauth.revoke("carol", { refreshToo: false });
    expect([await list(), state.renewals - renewals]).toEqual([200, 2]);
    github.oauth.revoke("carol");
    expect((await outcome(carol.request("/v1/github/repos"))).code).toBe("github_required");
    expect((await carol.json("GET", "/v1/me/github")).login).toBeNull();
  });

  it("lets the owner connect by a token or by OAuth, and never gives a token back", async () => {
    const connection = () => owner.json("GET", "/v1/me/github");
    expect((await outcome(owner.requestJson("PUT", "/v1/me/github", { token: "wrong" }))).status).toBe(400);
    await owner.json("PUT", "/v1/me/github", { token: ` ${github.oauth.issue("Bob")}\r\n` });
    expect(await connection()).toEqual({
      login: "Bob",
      oauth: true,
      newTokenUrl: expect.stringContaining("scopes=repo"),
    });
    github.oauth.state.lifetime = undefined;
    const back = await comeBack(await trip("carol", owner.requestJson("POST", "/v1/me/github", { next: "/account" })));
    expect([back.headers.get("location"), cookiesOf(back), (await connection()).login]).toEqual([
      "/account",
      "",
      "carol",
    ]);
    expect(await statusOf(owner, "/v1/github/repos")).toBe(200);
    await owner.json("DELETE", "/v1/me/github");
    expect((await connection()).login).toBeNull();

    const alice = await signIn("alice");
    expect((await alice.requestJson("PUT", "/v1/me/github", { token: github.oauth.issue("Bob") })).status).toBe(403);
    for (const token of github.oauth.state.issued) expect(product.output()).not.toContain(token);
  });
});

describe("sign-ins and API keys", () => {
  it.each(["sign-ins", "api-keys"])(
    "revokes one of the %s, with its sockets and its Preview, and no other",
    async (kind) => {
      const kept = await signIn("Bob");
      const project = await kept.createProject();
      await project.run("build");
      const { key } = await kept.json("POST", "/v1/me/api-keys", { name: "Script" });
      const credentials = kind === "api-keys" ? { authorization: `Bearer ${key}` } : (await signIn("Bob")).credentials;
      const lost = createClient(origin, undefined, credentials);
      const [keptUrl, lostUrl] = [
        (await project.detail()).previewUrl,
        (await lost.project(project.id).detail()).previewUrl,
      ];
      const keptSocket = await openSocket(`${project.path}/events`, kept.credentials);
      const sockets = [
        await openSocket(`${project.path}/events`, credentials),
        await openSocket(`${lostUrl}__lakebed/ws`),
      ];
      expect(builder.hasKept(Object.values(credentials)[0].split(".").at(-1))).toBe(false);

      const [listed] = Object.values(await lost.json("GET", `/v1/me/${kind}`));
      await kept.json("DELETE", `/v1/me/${kind}/${listed.find(({ current }) => current).id}`);
      await Promise.all(sockets.map(({ closed }) => closed));
      expect([await statusOf(lost), await statusOf(lost, lostUrl)]).toEqual([401, 404]);
      expect([await statusOf(kept), await statusOf(kept, keptUrl)]).toEqual([200, 200]);
      await project.write({ "a.txt": "a" });
      await until(() => expect(keptSocket.frames).toContainEqual({ type: "files" }));
    },
  );

  it("does not take a cookie as a key, or a key as a cookie", async () => {
    const bob = await signIn("Bob");
    const [name, value] = bob.credentials.cookie.split("=");
    const { key } = await bob.json("POST", "/v1/me/api-keys", { name: "Script" });
    for (const credentials of [{ authorization: `Bearer ${value}` }, { cookie: `${name}=${key}` }])
      expect(await statusOf(createClient(origin, undefined, credentials))).toBe(401);
  });
});

describe("what a user may spend", () => {
  const message = { text: "Hello", model: DEFAULT_MODEL };

  it("gives the operator's keys to named users, and not to those whom * lets in", async () => {
    model.always(() => ({ text: "Hello" }));
    for (const [login, isNamed] of [
      ["Bob", true],
      ["mallory", false],
    ]) {
      const user = await signIn(login);
      const project = await user.createProject(NOTES);
      const { providers } = await user.json("GET", "/v1/models");
      expect(providers.some(({ hasFallbackKey }) => hasFallbackKey)).toBe(isNamed);
      expect((await user.json("GET", "/v1/me/lakebed-token")).source).toBe(isNamed ? "builder" : null);
      expect((await user.requestJson("POST", `${project.path}/messages`, message)).status).toBe(isNamed ? 202 : 400);
    }
  });

  it("caps runs at once, even when they race, and frees a slot when one ends", async () => {
    model.always(() => ({ text: "Working", pause: FOREVER }));
    const carol = await signIn("carol");
    const projects = await Promise.all([1, 2, 3, 4].map(() => carol.createProject(NOTES)));
    const send = ({ path }) => carol.requestJson("POST", `${path}/messages`, message, { "x-model-key": MODEL_KEY });
    const replies = await Promise.all(projects.map(send));
    expect(replies.map(({ status }) => status).sort()).toEqual([202, 202, 429, 429]);
    const [going, refused] = [202, 429].map((status) => replies.findIndex((reply) => reply.status === status));
    expect(replies[refused].headers.get("retry-after")).toBe("30");
    await carol.json("POST", `${projects[going].path}/runs/${(await replies[going].json()).runId}/stop`);
    expect((await send(projects[refused])).status).toBe(202);
  });

  it("caps a user's projects, however they are made", async () => {
    const carol = await signIn("carol");
    await carol.createProject();
    const last = await carol.createProject();
    for (const path of ["/v1/projects", `${last.path}/duplicate`])
      expect(await outcome(carol.requestJson("POST", path))).toMatchObject({ code: "limit_reached" });
    await carol.json("DELETE", last.path);
    await carol.createProject();
  });
});

it("locks out a user who is taken off the list, and with no list admits only the owner", async () => {
  const alice = await signIn("alice");
  const { previewUrl } = await (await alice.createProject()).detail();
  await product.crashAndRestart({ ALLOWED_GITHUB_USERS: "" });
  expect([await statusOf(alice), await statusOf(alice, previewUrl), await statusOf(owner)]).toEqual([401, 404, 200]);
  const back = await comeBack(await trip("alice"));
  expect([back.headers.get("location"), cookiesOf(back)]).toEqual(["/#github=not_allowed", ""]);
  await product.crashAndRestart({ ALLOWED_GITHUB_USERS: "ALICE" });
  expect(await statusOf(alice)).toBe(200);
});
