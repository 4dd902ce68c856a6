// Fills a store with the built product, and keeps it beside what the product answered about it.
// Usage: node test/stores/make.ts NAME
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, globSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { capsuleFiles } from "../support/capsules.ts";
import { swatch } from "../support/pictures.ts";
import { TODO_PLAN, writeFile } from "../support/scripted-model.ts";
import { startOnStore } from "./builder.ts";

const SERVER = `
  name: "Notes",
  schema: { notes: table({ text: string() }).index("by_text", ["text"]) },
  endpoints: {
    list: endpoint({ method: "GET", path: "/api/notes" }, async (ctx) =>
      json({ greeting: ctx.env.GREETING ?? null, notes: await ctx.db.notes.withIndex("by_text").collect() })),
    add: endpoint({ method: "POST", path: "/api/notes" }, async (ctx, request) =>
      json(await ctx.db.notes.insert({ text: await request.text() }))),
  },
`;

/** A sign-in and an invitation last 30 days at most, and a store is opened for years. So theirs is moved to this. */
const EXPIRES_AT = "2999-01-01T00:00:00.000Z";

const [name] = process.argv.slice(2);
assert(name, "Usage: node test/stores/make.ts NAME");
const builder = await startOnStore();
const { origin, owner, model } = builder;

/** Files, versions, a chat, and rows in Preview and in a live app. */
async function makeNotes(project) {
  const call = (method, route, body) => owner.json(method, project.path + route, body);
  await call("PUT", "/secrets/GREETING", { value: "a stored greeting" });
  await project.write({ "docs/à lire.txt": "\ufeffone\r\ntwo\r\n" });
  await project.run("deploy");
  await call("POST", "/versions", { name: "Before the chat" });
  await call("POST", "/git/commit", { message: "Start the café's notes" });

  const picture = await owner.request(`${project.path}/attachments`, { method: "POST", body: swatch(9) });
  const attachments = [(await picture.json()).id];
  model.play({ calls: [writeFile("README.md", "From the agent")] }, { text: "The readme is written." });
  const run = await builder.ask(project, "Write a readme", attachments);
  assert.equal(run.status, "done");

  await project.write({ "client/index.tsx": "export function App() { return <p>Second release</p>; }" });
  const { url } = JSON.parse(await project.run("deploy --json"));
  const apps = [url, origin + (await project.detail()).previewUrl].map((app) => `${app}api/notes`);
  for (const [n, app] of apps.entries()) await fetch(app, { method: "POST", body: `Naïve note ${n}` });
  await call("PUT", "/live/data", await call("GET", "/live/data"));
  await call("POST", "/versions", { name: "At the end" });

  const [live, preview] = await Promise.all(apps.map(async (app) => (await fetch(app)).json()));
  return { projectId: project.id, runId: run.id, livePath: new URL(url).pathname, live, preview, attachments };
}

/** The owner's API key, a member who is signed in and has committed on a branch, and an open invitation. */
async function makeTeam(project) {
  const invite = async () => (await owner.json("POST", `${project.path}/invites`)).url.split("#invite=")[1];
  const signIn = await builder.signIn("alice");
  const alice = builder.withSignIn(signIn);
  await alice.json("POST", "/v1/join", { invite: await invite() });
  await alice.json("POST", `${project.path}/git/branches`, { name: "alice/readme" });
  await alice.json("POST", `${project.path}/git/commit`, { message: "Add a readme" });
  const { key: apiKey } = await owner.json("POST", "/v1/me/api-keys", { name: "Nightly script" });
  const replies = await repliesTo(alice, ["/v1/me", "/v1/me/sign-ins", "/v1/projects"]);
  return { apiKey, signIn, invite: await invite(), expiresAt: EXPIRES_AT, replies };
}

async function makePipelineRun() {
  const files = Object.entries(capsuleFiles(SERVER)).map(([path, text]) => writeFile(path, text));
  model.play({ text: JSON.stringify(TODO_PLAN) }, { calls: files }, { text: "Done" });
  const body = { prompt: "A todo app", model: model.choice };
  const run = await builder.order(body);
  assert.equal(run.status, "deployed");
  return { body, run };
}

async function repliesTo(user, paths: string[]) {
  return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await user.json("GET", path)])));
}

/** Opening and closing a database also folds its log into it, which makes the archive smaller. */
function pack(archive: string): void {
  const copy = mkdtempSync(join(tmpdir(), "capsule-store-"));
  cpSync(builder.dataDir, copy, { recursive: true });
  for (const file of globSync(`${copy}/**/*.sqlite`)) {
    const database = new DatabaseSync(file);
    const expiring = database.prepare("SELECT name FROM sqlite_schema WHERE name IN ('credentials', 'invites')");
    for (const { name: table } of expiring.all())
      database.prepare(`UPDATE ${table} SET expires_at = max(expires_at, ?)`).run(Date.parse(EXPIRES_AT));
    database.close();
  }
  execFileSync("tar", ["czf", archive, "--owner=0", "--group=0", "-C", copy, "."]);
  rmSync(copy, { recursive: true });
}

try {
  const project = await owner.createProject({ name: "Café notes", files: capsuleFiles(SERVER) });
  const { runId, ...notes } = await makeNotes(project);
  const team = await makeTeam(project);
  const pipeline = await makePipelineRun();

  const routes = ["files", "secrets", "usage", "chats", "chats/main", `runs/${runId}`, "versions"]
    .concat(["live/releases", "live/backups", "git", "git/log", "members"])
    .map((route) => `${project.path}/${route}`);
  const replies = await repliesTo(owner, ["/v1/projects", "/v1/apps", "/v1/me/api-keys", ...routes]);

  const folder = join(import.meta.dirname, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "made.json"), JSON.stringify({ ...notes, replies, team, pipeline }, null, 2));
  pack(join(folder, "store.tgz"));
} finally {
  await builder.stop();
}
