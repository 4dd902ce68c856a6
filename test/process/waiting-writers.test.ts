import { afterAll, expect, it } from "vitest";
import { connect } from "../../scripts/bench/socket.ts";
import { warmBuilder } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { serveLoopback } from "../support/loopback.ts";

/** The site answers a request only once the test has given it a reply. */
let arrived = Promise.withResolvers();
let asked = 0;
const site = await serveLoopback(() => {
  asked++;
  return new Promise((reply) => arrived.resolve((text) => reply(new Response(text))));
}, []);
afterAll(site.stop);

const { product } = await warmBuilder();
const project = await product.owner.createProject({
  files: capsuleFiles(
    `schema: { notes: table({ text: string(), more: string().default("") }).index("by_text", ["text"]) },
    queries: { texts: query(texts), count: query((ctx) => ctx.db.notes.withIndex("by_creation").count()),
      bulkies: query(async (ctx) => (await ctx.db.notes.withIndex("by_text", (q) => q.eq("text", "bulky")).collect()).length) },
    actions: {
      late: action(async (ctx) => {
        await fetch("${site.origin}");
        return (await ctx.db.notes.withIndex("by_creation").order("desc").first())?.more.length;
      }),
    },
    mutations: {
      clear: mutation(async (ctx, ids) => { for (const id of ids) await ctx.db.notes.delete(id); }),
      relay: mutation(relay),
      add: mutation(async (ctx, text) => { await ctx.db.notes.insert({ text }); return texts(ctx); }),
      bulky: mutation(async (ctx, fails) => {
        for (let n = 0; n < 150; n++) await ctx.db.notes.insert({ text: "bulky", more: "x".repeat(60_000) });
        if (fails) throw new Error("Undone");
        return ctx.db.notes.withIndex("by_creation").count();
      }),
      bulkyBetween: mutation(async (ctx) => {
        const early = fetch("${site.origin}");
        const ids = [];
        for (let n = 0; n < 220; n++) ids.push((await ctx.db.notes.insert({ text: "bulky", more: "x".repeat(60_000) })).id);
        await Promise.all([early, fetch("${site.origin}")]);
        await ctx.db.notes.delete(ids[219]);
        await ctx.db.notes.update(ids[218], { text: "changed" });
        const last = await ctx.db.notes.withIndex("by_creation").order("desc").take(2);
        return [...last, await ctx.db.notes.get(ids[217]), await ctx.db.notes.get(ids[219])].map((row) => row && [row.text, row.more.length]);
      }),
      brief: mutation(async (ctx) => {
        for (let n = 0; n < 100; n++) await ctx.db.notes.insert({ text: "short" });
        return (await ctx.db.notes.withIndex("by_creation").order("desc").take(100)).length;
      }),
      renameBrief: mutation(async (ctx) => {
        for (const { id } of await ctx.db.notes.withIndex("by_text", (q) => q.eq("text", "short")).collect())
          await ctx.db.notes.update(id, { text: "shorter" });
        return (await ctx.db.notes.withIndex("by_text").first())?.text;
      }),
    },
    endpoints: { hook: endpoint({ method: "POST", path: "/hook" }, async (ctx, req) => json(await relay(ctx, await req.text()))) }`,
    {},
    `const texts = async (ctx: any) => (await ctx.db.notes.withIndex("by_creation").collect()).map((note: any) => note.text);
    async function relay(ctx: any, text: any) {
      await ctx.db.notes.insert({ text });
      const answer = await (await fetch("${site.origin}")).text();
      if (answer === "fail") throw new Error("Undone");
      await ctx.db.notes.insert({ text: answer });
      return texts(ctx);
    }`,
  ),
});
await product.owner.json("PUT", `${project.path}/allowed-hosts`, { hosts: [new URL(site.origin).host] });
const { url } = JSON.parse(await project.run("deploy --force --json"));

async function fresh() {
  await product.owner.json("PUT", `${project.path}/live/data`, { format: 1, tables: { notes: [{ text: "old" }] } });
  arrived = Promise.withResolvers();
  const socket = await connect(url);
  return {
    query: async (name) => (await socket.must({ op: "query.subscribe", name })).data,
    mutation: async (name, ...args) => (await socket.must({ op: "mutation.run", name, args })).result,
    socket,
    [Symbol.dispose]: socket.close,
  };
}

const CALLS = {
  mutation: (app) => app.mutation("relay", "first"),
  endpoint: async () => (await fetch(`${url}hook`, { method: "POST", body: "first" })).json(),
};

it.for(Object.keys(CALLS))(
  "serves pages and queries while its %s waits, and shows none of its writes",
  async (kind) => {
    using app = await fresh();
    const relayed = CALLS[kind](app);
    const reply = await arrived.promise;
    const added = app.mutation("add", "queued");

    expect((await fetch(url)).status).toBe(200);
    expect(await app.query("texts")).toEqual(["old"]);
    expect(await project.run("db --live notes")).not.toContain("first");

    reply("second");
    expect(await relayed).toEqual(["old", "first", "second"]);
    expect(await added).toEqual(["old", "first", "second", "queued"]);
  },
);

it("keeps nothing of a mutation that fails after its wait", async () => {
  using app = await fresh();
  const relayed = app.mutation("relay", "first");
  (await arrived.promise)("fail");
  await expect(relayed).rejects.toThrow("Undone");
  expect(await app.query("texts")).toEqual(["old"]);
});

it("fetches nothing after a write that cannot be stored", async () => {
  using app = await fresh();
  const before = asked;
  await expect(app.mutation("relay", "x".repeat(3000))).rejects.toThrow("The fields of the index notes.by_text");
  expect(asked).toBe(before);
});

it("loses no write of a mutation that was waiting when an import began", async () => {
  using app = await fresh();
  const relayed = app.mutation("relay", "first");
  const reply = await arrived.promise;
  const imported = product.owner.json("PUT", `${project.path}/live/data`, {
    format: 1,
    tables: { notes: [{ text: "new" }] },
  });
  await app.query("texts");
  await new Promise((resolve) => setTimeout(resolve, 200));
  reply("second");
  expect(await relayed).toEqual(["old", "first", "second"]);
  const { backup } = await imported;
  expect(await app.query("texts")).toEqual(["new"]);
  const { backups } = await product.owner.json("GET", `${project.path}/live/backups`);
  expect(backups.find(({ id }) => id === backup).rows).toBe(3);
});

it("commits or undoes as one the writes that are too large to hold", async () => {
  using app = await fresh();
  await expect(app.mutation("bulky", true)).rejects.toThrow("Undone");
  expect(await app.query("count")).toBe(1);
  expect(await app.mutation("bulky", false)).toBe(151);
  expect(await app.query("count")).toBe(151);
});

it("serves others and hears an earlier fetch after writes that are too large to hold, and reads those whole", async () => {
  using app = await fresh();
  const written = app.mutation("bulkyBetween");
  const replyToEarly = await arrived.promise;
  arrived = Promise.withResolvers();
  const replyToLate = await arrived.promise;
  const counted = app.query("count");
  await Promise.race([counted, written]);
  for (const reply of [replyToEarly, replyToLate]) reply("go on");
  expect(await counted).toBe(1);
  expect(await written).toEqual([["changed", 60_000], ["bulky", 60_000], ["bulky", 60_000], null]);
  const { tables } = await product.owner.json("GET", `${project.path}/live/data`);
  expect(tables.notes.filter(({ more }) => more.length === 60_000)).toHaveLength(219);
  expect(tables.notes.filter(({ text }) => text === "changed")).toHaveLength(1);
});

it.for([
  ["brief", 100],
  ["renameBrief", "bulky"],
])("charges the mutation %s for no large row that it is not given", async ([name, result]) => {
  using app = await fresh();
  if (name === "renameBrief") await app.mutation("brief");
  await app.mutation("bulky", false);
  expect(await app.mutation(name)).toBe(result);
});

it("tells live queries of more large rows than it keeps, and shows a reader none of them cut short", async () => {
  using app = await fresh();
  for (const fails of [false, false]) await app.mutation("bulky", fails);
  await expect(app.query("bulkies")).rejects.toThrow("bytes read");
  const pushed = [];
  app.socket.onPush = (frame) => pushed.push(JSON.parse(frame).data);
  const { tables } = await product.owner.json("GET", `${project.path}/live/data`);

  const late = app.socket.ask({ op: "action.run", name: "late" });
  const reply = await arrived.promise;
  await app.mutation(
    "clear",
    tables.notes
      .toSorted((a, b) => a.createdAt.localeCompare(b.createdAt))
      .slice(3)
      .map(({ id }) => id),
  );
  reply("go on");
  expect(await late).toMatchObject({ ok: false, error: expect.stringContaining("Too many large rows") });
  await expect.poll(() => pushed).toEqual([2]);
});
