import { expect, it } from "vitest";
import { capsuleFiles, todoFiles } from "../support/capsules.ts";
import { connect, previewOf } from "../support/socket.ts";
import { anonymous, owner } from "../support/worker.ts";

it("builds a new project by itself", async () => {
  const project = await owner.createProject();
  await expect.poll(async () => (await project.detail()).build, { timeout: 30_000 }).toMatchObject({ ok: true });
  expect(await (await connect((await project.detail()).previewUrl)).query("greeting")).toBe(
    "Your app will appear here.",
  );
});

it("reports tables, handlers, console output and each query", async () => {
  const files = capsuleFiles(
    `name: "Notes", auth: { requireSignIn: true }, schema: { notes: table({ body: string() }) },
    queries: {
      all: query(async (ctx) => (await ctx.db.notes.withIndex("by_creation").collect()).map((note) => note.body)),
      one: query((ctx, id: string) => ctx.db.notes.get(id)),
      me: query((ctx) => { ctx.log.warn("asked", { n: 1 }); return ctx.auth.requireSignedIn().displayName; }),
      staff: query(() => { throw new Error("Admins only"); }),
    },
    mutations: { seed: mutation((ctx) => ctx.db.notes.insert({ body: "First" })) },
    actions: { ping: action(() => 1) },
    endpoints: { hook: endpoint({ method: "post", path: "/hook" }, () => empty()) },`,
    {},
    'console.log("loading", [1]);',
  );
  const { stdout } = await (await owner.createProject({ files })).exec("build");
  expect(stdout).toBe(`tables: notes
queries: all, one, me, staff
mutations: seed
actions: ping
endpoints: POST /hook
queries on scratch data:
  all: ok, ["First"]
  one: skipped, needs arguments
  me: ok, "Owner"
  staff: skipped, Admins only
console:
  [info] loading [1]
  [warn] asked {"n":1}
Built "Notes". Preview is up to date.
`);
});

it.each([
  'query(() => { throw Object.assign(new Error("Please sign in"), { name: "AuthError" }); })',
  'query(({ auth }) => { if (auth.userId !== "me") throw new Error("Create your profile first"); })',
  'query((ctx) => { if (!ctx.env.API_KEY) throw new Error("Set API_KEY"); })',
  "query((ctx, ...args: [string]) => args[0].trim())",
])("skips %s", async (query) => {
  const project = await owner.createProject({ files: capsuleFiles(`queries: { q: ${query} }`) });
  expect(await project.run("build")).toContain("q: skipped");
});

it.each([
  'query((ctx) => ctx.db.members.withIndex("by_admin_permission", (q) => q.eq("id", ctx.auth.userId)).collect())',
  'query(() => { throw new Error("Cannot load members list"); })',
  "query((ctx) => ctx.auth.denied.permission)",
])("fails on %s", async (query) => {
  const files = capsuleFiles(`schema: { members: table({}) }, queries: { q: ${query} }`);
  const project = await owner.createProject({ files });
  expect(await project.exec("build")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("q: failed") });
});

const client = (text: string) => ({ "client/index.tsx": text });
const APP = "\nexport const App = () => <p />;";

it.each([
  ["a syntax error", capsuleFiles("", {}, "const a: number = ;"), /^server\/index.ts:2:19: /m],
  [
    "a throw while loading",
    capsuleFiles("", { "server/a.ts": "type T = 1;\nconst n: T = 1; missing(n);" }, 'import "./a";'),
    /^server\/a.ts:2:\d+: ReferenceError: 'missing' is not defined/m,
  ],
  [
    "a query that throws",
    capsuleFiles('queries: { bad: query((ctx): void => {\n  const x: string = "boom"; throw new Error(x); }) }'),
    /^server\/index.ts:4:(?:3[5-9]|4\d): query bad failed: boom/m,
  ],
  [
    "an unknown index",
    capsuleFiles('schema: { t: table({}) }, queries: { q: query((ctx) =>\n ctx.db.t.withIndex("by_x").collect()) }'),
    /^server\/index.ts:4:\d+: query q failed: t has no index "by_x"/m,
  ],
  [
    "the old database API",
    capsuleFiles('schema: { t: table({}) }, queries: { q: query((ctx) => ctx.db.t.where("a", 1).all()) }'),
    /\.where\(\) belongs to Lakebed's old database API: declare an index/,
  ],
  [
    "a seed that fails",
    capsuleFiles("schema: { t: table({ a: string() }) }, mutations: { seed: mutation((ctx) => ctx.db.t.insert({})) }"),
    /mutation seed failed: t.a is required/,
  ],
  [
    "a wrong schema",
    capsuleFiles('schema: { t: table({\n  owner: id("people") }) }'),
    /^server\/index.ts:4:3: schema.t.owner: id\("people"\) names no table/m,
  ],
  [
    "a reserved path",
    capsuleFiles('endpoints: { e: endpoint({ method: "GET", path: "/storage/x" }, () => 1) }'),
    /This path is reserved/,
  ],
  [
    "a package",
    capsuleFiles("", {}, 'import x from "lodash"; x();'),
    /^server\/index.ts:2:15: The package "lodash" is not installed. Run `npm install lodash`/m,
  ],
  [
    "a missing file",
    capsuleFiles("", client(`import "./gone";${APP}`)),
    /^client\/index.tsx:1:8: Cannot find ".\/gone"/m,
  ],
  [
    "a missing export",
    capsuleFiles("", { ...client(`\nimport { b } from "./a"; b();${APP}`), "client/a.ts": "export const a = 1;" }),
    /^client\/index.tsx:2:10: client\/a.ts has no export named "b"/m,
  ],
  [
    "a missing SDK export",
    capsuleFiles("", client(`import { useThing } from "lakebed/client"; useThing();${APP}`)),
    /^client\/index.tsx:1:10: lakebed\/client has no export named "useThing"/m,
  ],
  ["no App", capsuleFiles("", client("export default () => <p />;")), /client\/index.tsx has no export named "App"/],
  [
    "an export of nothing",
    capsuleFiles("", client(`${APP}\nexport { nope };`)),
    /^client\/index.tsx:3:10: "nope" is exported/m,
  ],
  ["a name declared twice", capsuleFiles("", client(`let a;\nlet a;${APP}`)), /^client\/index.tsx:2:\d+: SyntaxError/m],
  ["UTF-16", capsuleFiles("", { "client/index.tsx": Buffer.from(`\ufeff${APP}`, "utf16le") }), /not UTF-8/],
])("names the place of %s", async (_, files, message) => {
  const { stdout, exitCode } = await (await owner.createProject({ files })).exec("build");
  expect(stdout).toMatch(message);
  expect(exitCode).toBe(1);
});

it("leaves the last good Preview running, and tells open pages of the next one", async () => {
  const { project, socket } = await previewOf(todoFiles());
  await socket.mutation("add", "Milk");
  const { serving } = (await project.detail()).build;
  await project.write({ "client/index.tsx": "export const App = () => <p>" });
  expect((await project.exec("build")).exitCode).toBe(1);
  expect((await project.detail()).build).toEqual({
    ok: false,
    serving,
    error: expect.stringContaining("client/index.tsx:1:"),
  });
  expect(await socket.query("mine")).toHaveLength(1);
  expect(socket.frames).not.toContainEqual({ op: "refresh" });

  await project.write({ "client/index.tsx": "export const App = () => <p />;" });
  await project.run("build");
  await expect.poll(() => socket.frames).toContainEqual({ op: "refresh" });
  expect(await socket.query("mine")).toHaveLength(1);
});

it("gives the same build for a capsule in a subfolder, saved with CRLF and a BOM", async () => {
  const saved = Object.entries(
    todoFiles({
      "client/index.tsx": 'export { App } from "./Écran principal";',
      "client/Écran principal.tsx": 'export const App = () => <p class="text-rose-700">Café</p>;',
    }),
  );
  const files = Object.fromEntries(
    saved.map(([path, text]) => [`apps/my app/${path}`, `\ufeff${text.replaceAll("\n", "\r\n")}`]),
  );
  const { project, url } = await previewOf(files);
  expect(await project.run("lint")).toBe("No problems found.\n");
  expect(await project.run("browse")).toContain("Café");
  expect((await (await anonymous(`${url}__lakebed/client/any`)).json()).css).toContain(".text-rose-700");
});

it("says why a project that is no capsule cannot be built", async () => {
  const project = await owner.createProject({ files: { "notes.txt": "Hello" } });
  expect((await project.exec("build")).stderr).toContain("holds no capsule");
});

it.each(["build", "lint", "tests", "browse", "deploy", "logs", "db"])("%s has --help and --json", async (name) => {
  const project = await owner.createProject();
  expect(await project.run(`${name} --help`)).toMatch(new RegExp(`^Usage: ${name} `));
  expect(await project.run(`${name} --json | jq .ok`)).toBe("true\n");
  expect((await project.exec(`${name} --wrong`)).stderr).toContain("--wrong");
});

it("judges each small edit afresh, although the rest is as it was in a good build", async () => {
  const part = (body: string, exported = "label") => `export const ${exported} = "Hi";\n${body}`;
  const index = (name: string) => `import { ${name} as text } from "./part"; export const App = () => <p>{text}</p>;`;
  const server = 'queries: { q: query((ctx) => { console.log("asked"); return ctx.env.MODE ? null.field : 1; }) }';
  const good = { "client/index.tsx": index("label"), "client/part.ts": part("") };
  const project = await owner.createProject({ files: capsuleFiles(server, good) });
  const report = await project.run("build");
  for (const [edit, cause] of [
    [{ "client/part.ts": part("let twice; let twice;") }, "client/part.ts:2"],
    [{ "client/part.ts": part("const pattern = /(/;") }, "client/part.ts"],
    [{ "client/part.ts": part("", "renamed") }, "label"],
    [{ "client/index.tsx": index("missing") }, "missing"],
  ]) {
    await project.write(edit);
    // Twice, since a failure must not be remembered as a success.
    for (const _ of [1, 2])
      expect(await project.exec("build")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(cause) });
    await project.write(good);
  }
  await project.write({ "client/part.ts": part("let once;") });
  expect(await project.run("build")).toBe(report);
  await project.write({ ".env.lakebed.server": "MODE=strict" });
  expect((await project.exec("build")).stdout).toContain("query q failed");
});

it("does not take a module for sound because a build passed that only imported it lazily", async () => {
  const eager = { "client/index.tsx": 'import { a } from "./lazy"; export const App = () => <p>{a}</p>;' };
  const lazy = { "client/index.tsx": 'export function App() { import("./lazy"); return <p />; }' };
  const files = capsuleFiles("queries: {}", { ...eager, "client/lazy.ts": "export const a = 1;" });
  const project = await owner.createProject({ files });
  await project.run("build");
  await project.write({ ...lazy, "client/lazy.ts": "export const a = 1; const pattern = /(/;" });
  await project.exec("build");
  await project.write(eager);
  expect(await project.exec("build")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("client/lazy.ts") });
});
