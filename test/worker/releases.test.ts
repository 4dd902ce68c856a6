import { describe, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { connect, liveOf, tokenFor } from "../support/socket.ts";
import { anonymous, ORIGIN, owner } from "../support/worker.ts";

const ROWS = 'ctx.db.t.withIndex("by_creation").collect()';
const version = (name: string, more = "", schema = "") =>
  capsuleFiles(`name: "${name}", schema: { t: table({ a: string() })${schema} },
  queries: { version: query(() => "${name}"), all: query(async (ctx) => (await ${ROWS}).map(({ a }) => a)), ${more} },
  mutations: { add: mutation((ctx, a: string) => ctx.db.t.insert({ a })) },
  endpoints: { hook: endpoint({ method: "POST", path: "/hook" }, () => "${name}") }`);
const hook = async (url: string) => (await anonymous(`${url}hook`, { method: "POST" })).text();

it("switches to a new release at the same URL, on the same data, and tells open pages", async () => {
  const { url, socket, call, redeploy } = await liveOf(version("One"));
  await socket.mutation("add", "kept");
  expect(await redeploy(version("Two"))).toMatchObject({ ok: true, url, release: 2 });
  await expect.poll(() => socket.frames).toContainEqual({ op: "refresh" });
  expect([await socket.query("version"), await socket.query("all")]).toEqual(["Two", ["kept"]]);
  expect(await redeploy({})).toMatchObject({ ok: true, release: 2 });
  expect((await call("GET", "/releases")).releases).toMatchObject([
    { id: 2, current: true },
    { id: 1, current: false },
  ]);
});

it("is not affected by editing, breaking or deleting the draft", async () => {
  const { project, url, redeploy } = await liveOf(version("One"));
  await project.write(version("Two"));
  await project.run("build");
  expect(await redeploy({ "server/index.ts": "broken(" }, { force: true })).toMatchObject({ ok: false });
  await project.run("rm -rf /app/*");
  expect(await hook(url)).toBe("One");
});

it.each([
  ["throws", 'export function App(): null { throw new Error("boom"); }', "boom"],
  ["is blank", "export const App = () => null;", "The page is blank"],
])("refuses a release whose page %s, unless a person insists", async (_, client, cause) => {
  const { url, redeploy } = await liveOf(version("One"));
  const report = await redeploy({ ...version("Two"), "client/index.tsx": client });
  expect(report).toMatchObject({ ok: false, forceable: true, text: expect.stringContaining(cause) });
  expect(await hook(url)).toBe("One");
  expect((await redeploy({}, { force: true })).text).toContain("Deployed although browse failed");
});

it("refuses a release whose query fails on the live rows, and undoes its schema", async () => {
  const { project, url, socket, call, redeploy } = await liveOf(version("One"));
  await socket.mutation("add", "not JSON");
  const parsed = `parsed: query(async (ctx) => (await ${ROWS}).map(({ a }) => JSON.parse(a)))`;
  const report = await redeploy(version("Two", parsed, ", more: table({ b: string() })"), { force: true });
  expect(report).toEqual({
    ok: false,
    code: "refused",
    text: expect.stringContaining("query parsed failed on the live data"),
  });
  expect([await hook(url), await project.run("db --live")]).toEqual(["One", "t: 1 row\n"]);
  expect((await call("GET", "/releases")).releases).toHaveLength(1);
  expect(socket.frames).not.toContainEqual({ op: "refresh" });
  await socket.mutation("add", "still works");
});

it("loses no write, and serves only whole releases, while it switches", async () => {
  const { url, socket, redeploy } = await liveOf(version("One"));
  let deployed = false;
  const deploy = redeploy(version("Two", "", '.index("by_a", ["a"])')).finally(() => (deployed = true));
  const answers = [];
  // These calls never leave workerd, so without the wait no timer would fire, the deploy's included.
  while (!deployed) answers.push((await Promise.all([hook(url), socket.mutation("add", "x"), scheduler.wait(1)]))[0]);
  expect(await deploy).toMatchObject({ ok: true });
  expect(answers.join()).toMatch(/^(One,?)*(Two,?)*$/);
  expect(await socket.query("all")).toHaveLength(answers.length);
});

describe("a first deploy with a seed", () => {
  const seeded = (seed: string, all = ROWS) =>
    capsuleFiles(`schema: { t: table({ a: string() }), other: table({ b: string() }) },
    queries: { all: query((ctx) => ${all}) }, mutations: { seed: mutation(async (ctx) => { ${seed} }) }`);
  const INSERT = 'await ctx.db.t.insert({ a: "seeded" });';

  it.each([
    ["seed wrote no rows", seeded("")],
    ["seed wrote rows, but no query returns any", seeded('await ctx.db.other.insert({ b: "" });')],
    ["seed wrote rows, but no query returns any", seeded(INSERT, '({ title: "Board", rows: [] })')],
  ])("fails when %s, and leaves nothing behind", async (cause, files) => {
    const project = await owner.createProject({ files });
    expect(await project.exec("deploy")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(cause) });
    expect((await project.detail()).live).toBeNull();
    await project.write(seeded(INSERT));
    await project.run("deploy");
    expect(await project.run("db --live")).toBe("t: 1 row\nother: 0 rows\n");
  });
});

it("rolls back, and forward again", async () => {
  const { project, url, socket, call, redeploy } = await liveOf(version("One"));
  const { serving } = (await project.detail()).live;
  await redeploy(version("Two"));
  await socket.mutation("add", "from two");
  expect(await call("POST", "/releases/1/rollback")).toMatchObject({ release: { id: 1, current: true } });
  expect([await hook(url), await socket.query("all")]).toEqual(["One", ["from two"]]);
  expect((await project.detail()).live).toEqual({ url, siteUrl: url, serving });
  await call("POST", "/releases/2/rollback");
  expect(await hook(url)).toBe("Two");
  await expect(call("POST", "/releases/9/rollback")).rejects.toThrow(/404.*no such release/);
});

it("asks before a rollback that would drop rows", async () => {
  const { project, call, redeploy } = await liveOf(version("One"));
  await redeploy(version("Two", "", ", more: table({ b: string() })"));
  await call("PUT", "/data", { format: 1, tables: { more: [{ b: "new" }] } });
  const refused = await owner.requestJson("POST", `${project.path}/live/releases/1/rollback`);
  expect([refused.status, await refused.json()]).toMatchObject([409, { confirmations: [{ id: "drop:more" }] }]);
  expect(await call("POST", "/releases/1/rollback", { confirm: ["drop:more"] })).toMatchObject({ backup: 2 });
  await call("POST", "/releases/2/rollback");
  expect(await project.run("db more --live")).toContain('"b":"new"');
});

it("takes an app down with its sockets, and brings it back with its data", async () => {
  const { project, url, socket, call, redeploy } = await liveOf(version("One"));
  await socket.mutation("add", "kept");
  await call("DELETE", "");
  await socket.closed;
  expect([(await anonymous(url)).status, (await project.detail()).live]).toEqual([404, null]);
  await expect(connect(url)).rejects.toThrow("404");
  expect(await redeploy({})).toMatchObject({ ok: true, url });
  expect(await (await connect(url)).query("all")).toEqual(["kept"]);
});

it("renames an app, whose old address leads to the new one", async () => {
  const [{ project, url, call }, other] = [await liveOf(version("One")), await liveOf(version("Other"))];
  const token = await tokenFor(url);
  const renamed = `${ORIGIN}/a/new-name/`;
  expect(await call("PUT", "/slug", { slug: "new-name" })).toEqual({ url: renamed, siteUrl: renamed });
  expect((await project.detail()).live.url).toBe(renamed);
  const page = await anonymous(`${url}deep?x=1`, { headers: { accept: "text/html" } });
  expect([page.status, page.headers.get("location")]).toEqual([307, "/a/new-name/deep?x=1"]);
  expect([await hook(url), await hook(renamed)]).toEqual(["One", "One"]);
  await connect(renamed, token);

  const oldSlug = url.split("/").at(-2);
  for (const slug of ["new-name", oldSlug]) await expect(other.call("PUT", "/slug", { slug })).rejects.toThrow("409");
  for (const slug of ["", "Café", "a/b", "-a"]) await expect(call("PUT", "/slug", { slug })).rejects.toThrow("400");
  await call("PUT", "/slug", { slug: oldSlug });
  expect((await anonymous(url)).status).toBe(200);
});

it("says what to set when an app needs sign-in and Google is not set up", async () => {
  const project = await owner.createProject({ files: capsuleFiles("auth: { requireSignIn: true }") });
  expect(await project.run("deploy")).toMatch(
    /requires sign-in.*GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET.*builder.test\/auth\/google\/callback/,
  );
});
