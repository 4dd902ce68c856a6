// Fills a store with the built product, and keeps it beside what the product answered about it.
// Usage: node test/stores/make.ts NAME
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { capsuleFiles } from "../support/capsules.ts";
import { swatch } from "../support/pictures.ts";
import { startProduct } from "../support/product.ts";
import { MODEL_KEY, startScriptedModel, writeFile } from "../support/scripted-model.ts";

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

const folder = join(import.meta.dirname, process.argv[2]);
const model = await startScriptedModel();
const product = await startProduct(model.settings);
try {
  const { owner } = product;
  const project = await owner.createProject({ name: "Café notes", files: capsuleFiles(SERVER) });
  const call = (method, route, body) => owner.json(method, project.path + route, body, { "x-model-key": MODEL_KEY });
  await call("PUT", "/secrets/GREETING", { value: "a stored greeting" });
  await project.write({ "docs/à lire.txt": "\ufeffone\r\ntwo\r\n" });
  await project.run("deploy");
  await call("POST", "/versions", { name: "Before the chat" });

  const picture = await owner.request(`${project.path}/attachments`, { method: "POST", body: swatch(9) });
  const attachments = [(await picture.json()).id];
  model.play({ calls: [writeFile("README.md", "From the agent")] }, { text: "The readme is written." });
  const { runId } = await call("POST", "/messages", { text: "Write a readme", model: model.choice, attachments });
  while (["queued", "running"].includes((await call("GET", `/runs/${runId}`)).status)) await sleep(100);

  await project.write({ "client/index.tsx": "export function App() { return <p>Second release</p>; }" });
  const { url } = JSON.parse(await project.run("deploy --json"));
  const apps = [url, product.origin + (await project.detail()).previewUrl].map((app) => `${app}api/notes`);
  for (const [n, app] of apps.entries()) await fetch(app, { method: "POST", body: `Naïve note ${n}` });
  await call("PUT", "/live/data", await call("GET", "/live/data"));
  await call("POST", "/versions", { name: "At the end" });

  const routes = ["files", "secrets", "usage", "chats", "chats/main", `runs/${runId}`, "versions"]
    .concat(["live/releases", "live/backups"])
    .map((route) => `${project.path}/${route}`);
  const replies = {};
  for (const path of ["/v1/projects", ...routes]) replies[path] = await owner.json("GET", path);
  const [live, preview] = await Promise.all(apps.map(async (app) => (await fetch(app)).json()));
  const made = { projectId: project.id, livePath: new URL(url).pathname, live, preview, attachments, replies };

  mkdirSync(folder);
  writeFileSync(join(folder, "made.json"), JSON.stringify(made, null, 2));
  execFileSync("tar", ["czf", join(folder, "store.tgz"), "--owner=0", "--group=0", "-C", product.dataDir, "."]);
} finally {
  await Promise.all([product.stop(), model.stop()]);
}
