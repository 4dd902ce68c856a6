import { expect, it, onTestFinished, vi } from "vitest";
import { capsuleFiles, movedUp } from "../support/capsules.ts";
import { connect, liveOf } from "../support/socket.ts";
import { anonymous, ORIGIN, owner } from "../support/worker.ts";

async function findings(project) {
  const { diagnostics } = JSON.parse((await project.exec("lint --json")).stdout);
  return diagnostics.map(({ path, line, severity, code }) => `${path}:${line} ${severity} ${code}`);
}

const REACT = `import React, { useState } from "react";
import { createPortal } from "react-dom";
import { appUrl } from "capsule/client";
export function App() {
  const [text, setText] = useState("");
  const [left, setLeft] = React.useState(false);
  const change = (event: React.ChangeEvent<HTMLInputElement>) => setText(event.currentTarget.value);
  return <main>
    <input aria-label="Name" onChange={change} onBlur={() => setLeft(true)} />
    <button>Next</button>
    {createPortal(<p>{appUrl("/to/" + text)} {left ? "left" : "here"}</p>, document.body)}
  </main>;
}`;

it("gives a capsule/* client React's names and habits, in types, tests and browse", async () => {
  const test = `import { createTestApp, expect, it } from "capsule/testing";
  import { createElement } from "react";
  it("types", async () => {
    const page = await createTestApp().guest().open();
    await page.getByLabel("Name").fill("a b");
    await expect(page.getByText("https://app.test/to/a%20b here")).toBeVisible();
    expect([createElement("p", null).type, __testCtx.appUrl("x")]).toEqual(["p", "https://app.test/x"]);
  });`;
  const files = movedUp(capsuleFiles("", { "client/index.tsx": REACT, "tests/a.test.ts": test }));
  const project = await owner.createProject({ files });
  expect(await project.run("lint && tests")).toMatch(/No problems found[\s\S]*1 passed/);
  expect(await project.run("browse / fill Name Ann click Next")).toContain("https://app.test/to/Ann left");
});

it("takes the dialect from the code that ships, and keeps lakebed/* as it was", async () => {
  const server = 'queries: { link: query((ctx) => "appUrl" in ctx) }';
  const client = `import { createElement } from "preact";
export const App = () => <p>{Object.keys(createElement("input", { onChange() {} }).props).join()}</p>;`;
  const others = {
    "client/index.tsx": client,
    "client/unused.ts": 'export * from "capsule/client";',
    "tests/a.test.ts": 'import { it } from "capsule/testing"; it("runs", () => {});',
  };
  const above = `import type { ServerContext } from "capsule/server"; // import "capsule/server";
const link = (ctx: ServerContext) => ctx.appUrl();`;
  const project = await owner.createProject({ files: capsuleFiles(server, others, above) });
  expect(await project.run("build && tests && browse")).toMatch(/link: ok, false[\s\S]*1 passed[\s\S]*onChange/);
  expect(await findings(project)).toEqual(["client/index.tsx:2 warning preact", "server/index.ts:3 error TS2339"]);
  await project.write({ "client/index.tsx": `import "react";\n${client}` });
  expect((await project.exec("build")).stdout).toMatch(/only "lakebed\/client".*not "react"/);

  await project.write({ "client/index.tsx": `import "./unused";\n${client}` });
  expect(await project.run("build && browse")).toMatch(/link: ok, true[\s\S]*oninput/);
  expect(await findings(project)).toEqual(["server/index.ts:1 warning dialect"]);
  await project.write({ "client/unused.ts": 'import { nothing } from "capsule/client"; nothing();' });
  expect((await project.exec("build")).stdout).toMatch(/^client\/unused.ts:1:10: capsule\/client has no export named/m);
});

it("keeps the dialect while a file has a syntax error", async () => {
  const client = 'export { Fragment as App } from "react";';
  const project = await owner.createProject({ files: movedUp(capsuleFiles("(", { "client/index.tsx": client })) });
  expect((await project.exec("build")).stdout).toMatch(/^server\/index.ts:[^\n]*\nThe build failed/);
});

it("refuses capsule/* for Lakebed with one error, which no --force passes", async () => {
  const project = await owner.createProject({ files: movedUp(capsuleFiles("", { "client/index.tsx": REACT })) });
  const refusal =
    /^server\/index.ts:1:\d+: The target is Lakebed.* in server\/index.ts, client\/index.tsx,.*\n[^\n]*\n$/;
  expect((await project.exec("deploy --target lakebed --force")).stdout).toMatch(refusal);
  await owner.json("PUT", `${project.path}/target`, { target: "lakebed" });
  for (const command of ["build", "lint"]) expect((await project.exec(command)).stdout).toMatch(refusal);
  expect(await project.run("deploy --target builtin")).toContain("Deployed: ");
});

const FETCHING = `schema: { rows: table({}) },
  queries: { count: query((ctx) => ctx.db.rows.withIndex("by_creation").count()), read: query((_ctx, _id: string) => ask()) },
  mutations: { write: mutation(async (ctx) => [await ctx.db.rows.insert({}), (await fetch(SITE)).status][1]) },
  actions: { act: action(() => ask()) },
  endpoints: { get: endpoint({ method: "GET", path: "/api" }, async () => (await globalThis.fetch(SITE)).status) },`;

it("lets only actions fetch once an app moves up, keeps its rows, and stores each release's dialect", async () => {
  // The network is replaced in this isolate.
  const network = vi.spyOn(globalThis, "fetch").mockImplementation(async () => new Response());
  onTestFinished(() => network.mockRestore());
  const helpers = `export const SITE = "https://other.test/";
const send = () => fetch(SITE);
export async function ask() { return (await send()).status; }
export const unused = () => fetch(SITE);`;
  const files = capsuleFiles(FETCHING, { "server/ask.ts": helpers }, 'import { ask, SITE } from "./ask";');
  const { project, url, call, redeploy, socket } = await liveOf(files);
  await owner.json("PUT", `${project.path}/allowed-hosts`, { hosts: ["other.test"] });
  const outcomes = async () => {
    const calls = [socket.query("read", ""), socket.mutation("write"), socket.action("act")];
    return [...(await Promise.all(calls.map((made) => made.catch(String)))), (await anonymous(`${url}api`)).status];
  };
  expect(await findings(project)).toEqual([]);
  expect(await outcomes()).toEqual([200, 200, 200, 200]);

  expect((await redeploy(movedUp(files))).ok).toBe(false);
  expect(await findings(project)).toEqual([
    "server/ask.ts:2 warning fetch",
    "server/index.ts:5 error fetch",
    "server/index.ts:7 error fetch",
  ]);
  await project.run("deploy --force");
  const refusal = expect.stringContaining("Fetch in an action");
  expect(await outcomes()).toEqual([refusal, refusal, 200, 500]);
  expect(await socket.query("count")).toBe(1);

  await call("POST", "/releases/1/rollback", {});
  expect(await outcomes()).toEqual([200, 200, 200, 200]);
  await call("POST", "/releases/2/rollback", {});
  expect(await outcomes()).toEqual([refusal, refusal, 200, 500]);
});

const LINKING = `name: "Links",
  queries: { link: query((ctx, path?: string) => ctx.appUrl(path)) },
  endpoints: {
    link: endpoint({ method: "GET", path: "/api/link" }, (ctx) => ctx.appUrl("/join?a=1#b")),
    go: endpoint({ method: "GET", path: "/api/go" }, (ctx) => redirect(ctx.appUrl("/done"))),
  }`;

it("makes ctx.appUrl from the stored address, live and in Preview", async () => {
  const { project, url, call, socket } = await liveOf(movedUp(capsuleFiles(LINKING)));
  for (const path of ["/a b", "a b", "//a b", "\\a b", "/../../a b", "/%2e%2e/a b"])
    expect(await socket.query("link", path), path).toBe(`${url}a%20b`);
  await expect(socket.query("link", "https://other.test/")).rejects.toThrow("appUrl takes a path");
  const elsewhere = url.replace(ORIGIN, "https://forged.test");
  expect(await (await anonymous(`${elsewhere}api/link`)).text()).toBe(`${url}join?a=1#b`);

  const watching = await connect(url);
  expect(await watching.query("link")).toBe(url);
  await call("PUT", "/slug", { slug: "renamed-links" });
  await expect.poll(() => watching.latest("link")).toBe(`${ORIGIN}/a/renamed-links/`);

  await project.run("build");
  const { previewUrl } = await project.detail();
  expect(await (await connect(previewUrl)).query("link", "/x")).toBe(`${ORIGIN}/p/${project.id}/open/x`);
  expect((await anonymous(`${previewUrl}api/go`)).headers.get("location")).toBe(`${ORIGIN}${previewUrl}done`);
});

it("checks for another target on request, and keeps the project's own", async () => {
  const project = await owner.createProject({ files: capsuleFiles("", {}, "while (Math.random() > 1);") });
  expect(await project.run("lint")).toBe("No problems found.\n");
  expect((await project.exec("lint --target lakebed")).stdout).toContain("Lakebed refuses while loops");
  expect((await project.exec("lint --target moon")).stderr).toContain("target");
  expect((await project.detail()).target).toBe("builtin");
});
