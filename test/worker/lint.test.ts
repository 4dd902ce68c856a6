import { expect, it } from "vitest";
import { capsuleFiles, TODO_CLIENT, todoFiles } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

async function lint(files, target = "builtin") {
  const project = await owner.createProject({ files });
  await owner.json("PUT", `${project.path}/target`, { target });
  const { stdout, exitCode } = await project.exec("lint --json");
  const found = JSON.parse(stdout).diagnostics;
  return { exitCode, found, places: found.map(({ path, line, code }) => `${path}:${line} ${code}`) };
}

it("types handlers from the schema", async () => {
  const { places, exitCode } = await lint(
    capsuleFiles(`schema: { t: table({ a: string(), n: number().default(0), o: boolean().optional(), u: userId() }).index("by_a", ["a", "n"]) },
  queries: {
    good: query(async (ctx, a: string) => (await ctx.db.t.withIndex("by_a", (q) => q.eq("a", a).gt("n", 1)).order("desc").first())?.n.toFixed()),
    table: query((ctx) => ctx.db.other.get("x")),
    index: query((ctx) => ctx.db.t.withIndex("by_b").count()),
    value: query((ctx) => ctx.db.t.withIndex("by_a", (q) => q.eq("a", 1)).count()),
    write: query((ctx) => ctx.db.t.delete("x")),
  },
  mutations: {
    good: mutation(async (ctx) => ctx.db.t.update((await ctx.db.t.insert({ a: "", u: ctx.auth.requireIdentity().userId })).id, { o: null })),
    missing: mutation((ctx) => ctx.db.t.insert({ a: "" })),
    nobody: mutation((ctx) => ctx.db.t.insert({ a: "", u: ctx.auth.userId })),
  },
  endpoints: {
    good: endpoint({ method: "POST", path: "/a" }, async (ctx, req) => json((await ctx.db.t.insert({ a: await req.text(), u: "" })).n.toFixed())),
    read: endpoint({ method: "GET", path: "/a" }, (ctx) => ctx.db.t.delete("x")),
  },`),
  );
  expect(places.map((place) => place.replace(/ .*/, ""))).toEqual(
    [6, 7, 8, 9, 13, 14, 18].map((line) => `server/index.ts:${line}`),
  );
  expect(exitCode).toBe(1);
});

it("types the client's hooks and the tests from the server", async () => {
  const { places } = await lint(
    todoFiles({
      "client/index.tsx": TODO_CLIENT.replace('useQuery("mine")', 'useQuery("mine", 1)')
        .replace("add(text)", "add(1)")
        .replace("todo.text", "todo.title"),
      "tests/a.test.ts": 'it("x", () => __testCtx.db.todos.insert({ text: 1, ownerId: "" }));',
    }),
  );
  expect(places).toEqual([
    "client/index.tsx:8 TS2554",
    "client/index.tsx:14 TS2345",
    "client/index.tsx:21 TS2339",
    "tests/a.test.ts:1 TS2322",
  ]);
});

it("has Lakebed's type exports, and helpers that take any ctx", async () => {
  const above = `import type { AuthContext, DbContext, EndpointDefinition, EndpointHeaders, EndpointRequest, EndpointResponse, EndpointResponseOptions, EndpointRoute, Field, LogContext, MutationArgs, MutationName, MutationResult, QueryArgs, QueryBuilder, QueryName, QueryResult, QueryServerContext, ReadDatabaseOf, ServerContext, TableApi, TableDefinition, WriteDatabase, WriteDatabaseForSchema, WriteDatabaseOf } from "lakebed/server";
import type { IndexRange, PaginationOptions, PaginationResult } from "lakebed/database";
const schema = { t: table({ a: string() }) };
const count = (ctx: QueryServerContext) => ctx.db.t.withIndex("by_creation").count();
const wipe = (ctx: ServerContext, id: string) => ctx.db.t.delete(id);
const first = async (db: ReadDatabaseOf<{ schema: typeof schema }>) => (await db.t.get(""))?.a.length;
const outside = mutation((ctx, id: string) => wipe(ctx, id));`;
  const body = `schema,
  queries: { n: query((ctx) => count(ctx)), f: query((ctx) => first(ctx.db)), page: query((ctx, args: { tag: string; pagination: PaginationOptions }) => ctx.db.t.withIndex("by_creation").paginate(args.pagination)) },
  mutations: { outside, w: mutation((ctx: ServerContext, id: string) => wipe(ctx, id)), n: mutation((ctx) => count(ctx)) }`;
  const client = `import { createClient, useMutation, useQuery } from "lakebed/client";
import { memo } from "preact/compat";
import type app from "../server/index";
const client = createClient<typeof app>();
export const App = memo(() => {
  const { page, loadMore } = client.usePaginatedQuery("page", { tag: "" }, { initialNumItems: 2 });
  const wipe = useMutation<[string], void>("w");
  return <button onClick={() => wipe("").then(loadMore)}>{page[0]?.a.length} {useQuery<number>("n")?.toFixed()}</button>;
});`;
  expect((await lint(capsuleFiles(body, { "client/index.tsx": client }, above))).found).toEqual([]);
});

it("reports a syntax error and a bad import once each", async () => {
  expect(
    (await lint(capsuleFiles("", { "shared/a.ts": "export const a = (1;" }, 'import "../shared/a";'))).places,
  ).toEqual(["shared/a.ts:1 TS1005"]);
  expect((await lint(capsuleFiles("", {}, 'import fs from "fs"; fs;'))).places).toEqual(["server/index.ts:2 import"]);
});

it("predicts Lakebed's scan for that target alone, comments and unused files included", async () => {
  const refused = [
    "// process the order",
    'const a = "globalThis";',
    "while (false);",
    "for (; false; );",
    "eval ('1');",
    "new Function('');",
    "setInterval(() => {});",
    "// fetch it",
    'type M = typeof import("./rules");',
  ];
  const passed = ["const fetchRows = 1, processed = 2;", "for (let i = 0; i < 1; i++);", "Promise.all([]);"];
  const files = capsuleFiles("", {
    "shared/rules.ts": [...refused, ...passed].join("\n"),
    "client/free.ts": refused.join("\n").replace("./rules", "./free"),
  });
  const { places, found, exitCode } = await lint(files, "lakebed");
  expect(places).toEqual(refused.map((_, index) => `shared/rules.ts:${index + 1} deploy`));
  expect(found[0]).toMatchObject({
    column: 4,
    severity: "error",
    message: expect.stringContaining("reads comments too"),
  });
  expect(exitCode).toBe(1);
  expect((await lint({ ...files, "shared/own.ts": "({ limit() {} }).limit();" })).found).toEqual([]);
});

it("names what replaces the old database API", async () => {
  const { found } = await lint(
    capsuleFiles('schema: { t: table({}) }, queries: { q: query((ctx) => ctx.db.t.orderBy("a").all()) }'),
  );
  expect(found.map(({ message }) => message).join("\n")).toMatch(/\.order\("asc" or "desc"\)[\s\S]*\.collect\(\)/);
});

it("sees an edit's effect on the files that depend on it", async () => {
  const project = await owner.createProject({ files: todoFiles() });
  await project.run("lint");
  await project.run("sed -i 's/done: boolean()/ended: boolean()/; s/{ done }/{ ended: done }/' server/index.ts");
  expect((await project.exec("lint")).stdout).toMatch(
    /^client\/index.tsx:21:\d+: Property 'done' does not exist.*\[TS2339\]\n1 error, 0 warnings.\n$/,
  );
});

it("survives a file that overflows the checker's stack", async () => {
  const project = await owner.createProject({
    files: todoFiles({ "shared/deep.ts": `export const a = ${"[".repeat(20_000)}${"]".repeat(20_000)};` }),
  });
  expect((await project.exec("lint")).stdout).toContain("nested too deeply");
  expect(await project.run("rm shared/deep.ts && lint")).toBe("No problems found.\n");
});
