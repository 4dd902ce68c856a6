import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { connect } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const SCHEMA = `{ t: table({ a: string(), n: number().default(3), o: string().optional() }).index("by_a", ["a"]) }`;

it("gives the row from update and a boolean from delete", async () => {
  const files = capsuleFiles(`schema: ${SCHEMA}, mutations: { all: mutation(async ({ db }) => {
    const { id } = await db.t.insert({ a: "old", o: "set" });
    return [await db.t.update(id, { a: "new", o: null }), await db.t.get(id), await db.t.delete(id), await db.t.delete(id), await db.t.update(id, {})];
  }) }`);
  const project = await owner.createProject({ files });
  await project.run("build");
  const socket = await connect((await project.detail()).previewUrl);
  const [updated, read, ...rest] = await socket.mutation("all");
  expect(updated).toEqual(read);
  expect([updated.a, updated.n, "o" in updated, ...rest]).toEqual(["new", 3, false, true, false, null]);
});

it("types the results, helpers' own table types and the bare hooks", async () => {
  const above = `import type { IndexRange, ServerContext } from "lakebed/server";
const schema = ${SCHEMA};
type Ctx = ServerContext<typeof schema>;
type Scan = { order: (way: "asc" | "desc") => { collect: () => Promise<{ a: string }[]> } };
const byMethod = (t: { withIndex(name: string): Scan }) => t.withIndex("by_a");
const byProperty = (t: { withIndex: (name: string, range?: (q: { eq: (field: string, value: string) => unknown }) => unknown) => Scan }) => t;
const byRange = (t: { withIndex(name: string, range?: (q: IndexRange) => IndexRange): Scan }) => t;
const writer = (t: { delete: (id: string) => Promise<boolean>; update: (id: string, patch: { a?: string }) => Promise<{ a: string } | null> }) => t;
const silent = (t: { delete: (id: string) => Promise<void>; update(id: string, patch: { a?: string }): Promise<void> }) => t;
const drop = (ctx: Ctx): Promise<void> => ctx.db.t.delete("");
async function touch(ctx: ServerContext): Promise<void> { return ctx.db.t.update("", {}); }
const known = <Name extends "by_a" | "by_creation">(ctx: Ctx, name: Name) => ctx.db.t.withIndex(name).first();
async function uses(ctx: Ctx, name: string) {
  byMethod(ctx.db.t); byProperty(ctx.db.t); byRange(ctx.db.t); writer(ctx.db.t); silent(ctx.db.t); touch(ctx);
  const gone: boolean = await ctx.db.t.delete("");
  (await ctx.db.t.update("", { n: 1 }))?.n.toFixed();
  (await ctx.db.t.withIndex(name, (q) => q.eq("a", "")).first())?.n.toFixed();
  // @ts-expect-error
  (await ctx.db.t.update("", {})).n;
  // @ts-expect-error
  const text: string = await ctx.db.t.delete("");
  // @ts-expect-error
  ctx.db.t.withIndex("by_b");
  // @ts-expect-error
  ctx.db.t.withIndex("by_a", (q) => q.eq("n", 1));
  // @ts-expect-error
  ctx.db.t.withIndex("by_creation", (q) => q.eq("a", ""));
}`;
  const client = `import { createClient, usePaginatedQuery, useQuery } from "lakebed/client";
import type app from "../server/index";
export function App() {
  useQuery<number, string>("q", "a")?.toFixed();
  useQuery<number, { id: string } | null>("q", null);
  useQuery<number, [string, boolean]>("q", "a", true);
  useQuery<number, string[]>("q", ["a"]);
  useQuery<number, void>("q");
  useQuery<number>("q", 1, "a");
  useQuery("q", 1, "a");
  usePaginatedQuery<number, { tag: string }>("q", { tag: "" }, { initialNumItems: 1 });
  // @ts-expect-error
  useQuery<number, string>("q", 1);
  createClient<typeof app>().useMutation("set")().then((row) => row?.n.toFixed());
  return <p />;
}`;
  const body = `schema, mutations: { set: mutation((ctx) => ctx.db.t.update("", {})) }`;
  const project = await owner.createProject({ files: capsuleFiles(body, { "client/index.tsx": client }, above) });
  expect((await project.exec("lint")).stdout).toBe("No problems found.\n");
});

it("types a tool's argument from its fields, unless the handler states it", async () => {
  const tool = '{ tool: { description: "", args: { a: string(), n: number().optional() } } }';
  const body = `schema: ${SCHEMA}, mutations: {
    inferred: mutation(async (ctx, args) => {
      // @ts-expect-error
      args.other;
      return (await ctx.db.t.insert({ a: args.a.trim(), n: args.n ?? 1 })).n;
    }, ${tool}),
    stated: mutation((ctx, args: { a: string | null }) => args.a, ${tool}),
    unused: mutation((ctx) => ctx.db.t.delete(""), ${tool}),
  }`;
  const client = `import { createClient } from "lakebed/client";
import type app from "../server/index";
const { useMutation } = createClient<typeof app>();
export function App() {
  useMutation("inferred")({ a: "" }).then((n) => n.toFixed());
  // @ts-expect-error
  useMutation("inferred")({ a: 1 });
  useMutation("stated")({ a: null });
  useMutation("unused")();
  return <p />;
}`;
  const project = await owner.createProject({ files: capsuleFiles(body, { "client/index.tsx": client }) });
  expect((await project.exec("lint")).stdout).toBe("No problems found.\n");
});
