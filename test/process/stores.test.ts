import { execFileSync } from "node:child_process";
import { globSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { SignJWT } from "jose";
import { describe, expect, it, onTestFinished } from "vitest";
import { startOnStore } from "../stores/builder.ts";
import { cookiesOf } from "../support/cookies.ts";
import { fetchHost } from "../support/hosts.ts";
import { swatch } from "../support/pictures.ts";

const STORES = globSync("test/stores/*/store.tgz").map(dirname);

async function open(folder: string) {
  const dataDir = mkdtempSync(join(tmpdir(), "capsule-builder-"));
  execFileSync("tar", ["xzf", join(folder, "store.tgz"), "-C", dataDir]);
  const builder = await startOnStore(dataDir);
  onTestFinished(builder.stop);
  return builder;
}

async function expectReplies(user, replies: Record<string, object>) {
  for (const [path, reply] of Object.entries(replies)) expect(await user.json("GET", path), path).toMatchObject(reply);
}

function signingSecretsIn(dataDir: string): string[] {
  return globSync(join(dataDir, "**/*AppHost/*.sqlite")).flatMap((path) => {
    using database = new DatabaseSync(path);
    if (!database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'named_values'").get()) return [];
    return JSON.parse(database.prepare("SELECT json FROM named_values WHERE name = 'keys'").get().json).secret;
  });
}

const notesAt = async (app: string) => (await fetch(`${app}api/notes`)).json();

describe.each(STORES)("%s", (folder) => {
  const made = JSON.parse(readFileSync(join(folder, "made.json"), "utf8"));

  it("opens whole, and work goes on in it", async () => {
    const { origin, owner, model, ask } = await open(folder);
    const project = owner.project(made.projectId);
    const call = (method, route, body) => owner.json(method, project.path + route, body);
    const live = origin + made.livePath;

    expect(await notesAt(live)).toEqual(made.live);
    expect(await notesAt(origin + (await project.detail()).previewUrl)).toEqual(made.preview);
    await expectReplies(owner, made.replies);
    const bytesOf = async (route) => Buffer.from(await (await owner.request(project.path + route)).arrayBuffer());
    expect(await bytesOf("/files/docs/à lire.txt")).toEqual(Buffer.from("\ufeffone\r\ntwo\r\n"));
    expect(await bytesOf(`/attachments/${made.attachments[0]}`)).toEqual(swatch(9));

    model.play({ text: "Still here." });
    expect((await ask(project, "Remember?")).status).toBe("done");
    expect(model.requests[0].messages.map(({ text }) => text)).toContain("The readme is written.");

    const { versions } = await call("GET", "/versions");
    await call("POST", `/versions/${versions.find(({ name }) => name === "Before the chat").id}/restore`, {});
    expect((await project.exec("test -e README.md")).exitCode).toBe(1);
    const { releases } = await call("GET", "/live/releases");
    await call("POST", `/live/releases/${releases.at(-1).id}/rollback`, {});
    await project.run("lint && deploy");
    expect(await notesAt(live)).toEqual(made.live);
  });

  it("brings back the rows that its versions kept", async () => {
    const { origin, owner } = await open(folder);
    const project = owner.project(made.projectId);
    const call = (method, route, body) => owner.json(method, project.path + route, body);
    const [newest] = (await call("GET", "/versions")).versions;
    await call("POST", "/preview/reset");
    const preview = origin + (await project.detail()).previewUrl;
    expect(await notesAt(preview)).not.toEqual(made.preview);
    await call("POST", `/versions/${newest.id}/restore`, { data: true });
    expect(await notesAt(preview)).toEqual(made.preview);
  });

  it("undoes a turn that it holds, and keeps a later edit", async () => {
    const { owner } = await open(folder);
    const project = owner.project(made.projectId);
    const call = (method, route, body) => owner.json(method, project.path + route, body);
    const run = (await call("GET", "/chats/main")).runs.find(({ versions }) => versions);
    const { before, after } = run.versions;
    const { files } = await call("GET", `/versions/${after}/diff?from=${before}&run=${run.id}`);
    expect(files).toMatchObject(run.changes);

    await project.write({ "later.txt": "later" });
    await call("POST", `/versions/${before}/restore`, { keepEdits: true });
    expect(await project.run("test ! -e README.md && cat later.txt")).toBe("later");
    expect((await call("GET", "/versions/undone")).runIds).toContain(run.id);
  });

  it("takes its app's visitors to a host of its own, and ends their tokens at a sign-out", async () => {
    const { origin, dataDir, crashAndRestart } = await open(folder);
    const url = origin + made.livePath;
    const siteUrl = `http://${made.livePath.split("/")[2]}.localhost:${new URL(origin).port}/`;
    let secrets = [];
    await crashAndRestart({}, async () => {
      secrets = signingSecretsIn(dataDir);
    });
    // The claims and the cookie that the release gave a visitor. One of these secrets is this app's.
    const claims = { v: 1, kind: "account", sub: "google:usr_kept", name: "Kept" };
    const sign = (secret) =>
      new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).setExpirationTime("1h").sign(Buffer.from(secret, "hex"));
    const tokens = await Promise.all(secrets.map(sign));
    const isValid = async (token) => (await fetch(`${url}api/notes`, { headers: { "x-lakebed-token": token } })).ok;
    const token = tokens[(await Promise.all(tokens.map(isValid))).indexOf(true)];
    const post = (root, route, cookie, body) =>
      fetchHost(`${root}__lakebed/auth/${route}`, { method: "POST", headers: { cookie }, body: JSON.stringify(body) });

    const asked = await post(siteUrl, "session", "", { opening: { stays: false, asked: [] } });
    const { askAt, challenge } = await asked.json();
    expect(askAt).toBe(url);
    const { ticket } = await (await post(url, `leave?challenge=${challenge}`, `lakebed_session=${token}`)).json();
    const cookie = cookiesOf(await post(siteUrl, "arrive", cookiesOf(asked), { ticket }));
    expect((await (await post(siteUrl, "session", cookie)).json()).auth).toMatchObject({ userId: claims.sub });
    await post(siteUrl, "sign-out", cookie);
    expect(await isValid(token)).toBe(false);
  });

  // The oldest store holds none of what follows.
  if (folder.endsWith("519cb9b")) return;

  it("admits its API key, its member's sign-in, and one person by its invitation", async () => {
    const { owner, signIn, withSignIn, withApiKey } = await open(folder);
    const { team } = made;
    const { path } = owner.project(made.projectId);
    expect(await withApiKey(team.apiKey).json("GET", "/v1/me")).toMatchObject({ accountId: "owner" });
    const alice = withSignIn(team.signIn);
    await expectReplies(alice, team.replies);
    expect(await alice.json("GET", "/v1/me/github")).toMatchObject({ login: "alice" });

    expect((await owner.json("GET", `${path}/invites`)).invites).toMatchObject([{ expiresAt: team.expiresAt }]);
    const bob = withSignIn(await signIn("Bob"));
    await bob.json("POST", "/v1/join", { invite: team.invite });
    expect((await bob.json("GET", `${path}/members`)).members.map(({ name }) => name)).toEqual([
      "Owner",
      "alice",
      "Bob",
    ]);
    expect((await owner.json("GET", `${path}/invites`)).invites).toEqual([]);
  });

  it("adds to its commits, and real git accepts them all", async () => {
    const { owner, github } = await open(folder);
    const project = owner.project(made.projectId);
    await owner.json("PUT", "/v1/me/github", { token: github.oauth.issue("carol") });
    await project.write({ "later.txt": "Written after an update" });
    await owner.json("POST", `${project.path}/git/save`, { name: "notes", message: "Go on" });

    const remote = github.repo("carol/notes");
    remote.fsck();
    expect(remote.git("log", "--format=%an: %s", "alice/readme").split("\n")).toEqual([
      "carol: Go on",
      "alice: Add a readme",
      "Owner: Start the café's notes",
    ]);
    await owner.json("POST", `${project.path}/git/switch`, { name: "main" });
    expect((await project.exec("test -e README.md")).exitCode).toBe(1);
  });

  it("finds its pipeline run by its Idempotency-Key, and serves that run's app", async () => {
    const { origin, order } = await open(folder);
    const { body, run } = made.pipeline;
    expect(await order(body)).toMatchObject(run);
    expect(await notesAt(origin + new URL(run.url).pathname)).toEqual({ greeting: null, notes: [] });
  });
});
