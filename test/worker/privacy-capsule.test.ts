import { expect, it } from "vitest";
import { BLANK_CLIENT } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

const project = await owner.createProject({ files: { "client/index.tsx": BLANK_CLIENT } });

async function check(body: string) {
  const names =
    "action, boolean, capsule, endpoint, id, job, list, mutation, number, object, oneOf, query, string, table, userId";
  await project.write({
    "server/index.ts": `import { ${names} } from "capsule/server";\nexport default capsule({${body}});`,
  });
  const { exposures, tamperings, untried, unfilled } = JSON.parse(await project.run("privacy --json"));
  return [
    ...exposures.flatMap(({ concern, query, personal }) =>
      concern === "personal" ? `${query} shows ${personal}` : [],
    ),
    ...tamperings.map(({ handler, table }) => `${handler} changes ${table}`),
    ...untried.map(({ name, why }) => `${name}: ${why}`),
    ...unfilled.map(({ table }) => `${table} is empty`),
  ];
}

const NOTES = "schema: { notes: table({ text: string(), ownerId: userId() }) }";
const MINE = `if ((await tx.db.notes.get(id))?.ownerId !== tx.auth.requireIdentity().userId) throw new Error("Not yours");`;

it("sees what actions and action endpoints write, over several transactions and before a failure", async () => {
  expect(
    await check(`${NOTES},
    actions: {
      erase: action((ctx, id: string) => ctx.transaction((tx) => tx.db.notes.delete(id))),
      thenThrow: action(async (ctx, id: string) => {
        await ctx.transaction((tx) => tx.db.notes.update(id, { text: "" }));
        await ctx.transaction((tx) => tx.db.notes.insert({ text: "Done", ownerId: tx.auth.requireIdentity().userId }));
        throw new Error("Too late");
      }),
      guarded: action((ctx, id: string) => ctx.transaction(async (tx) => { ${MINE} await tx.db.notes.delete(id); })),
      refund: action(async (ctx, id: string) => {
        await fetch("https://pay.example/");
        await ctx.transaction((tx) => tx.db.notes.delete(id));
      }),
    },
    endpoints: {
      drop: endpoint({ method: "GET", path: "/drop", action: true }, async (ctx, req) => {
        await ctx.transaction((tx) => tx.db.notes.delete(req.query.get("id")!));
        return new Response("Gone");
      }),
    }`),
  ).toEqual([
    ...["erase", "thenThrow", "drop"].map((name) => `${name} changes notes`),
    expect.stringMatching(/^thenThrow: it refused every call/),
    "refund: it calls another host",
  ]);
});

it("blames a call for what its jobs write, however late and past a fetch", async () => {
  expect(
    await check(`${NOTES},
    mutations: {
      expire: mutation((ctx, id: string) => ctx.jobs.add("tell", [id], { at: Date.now() + 86_400_000 })),
      guarded: mutation(async (tx, id: string) => { ${MINE} await tx.jobs.add("erase", [id]); }),
      lookUp: mutation((ctx, id: string) => ctx.jobs.add("needsAnswer", [id])),
    },
    jobs: {
      tell: job(async (ctx, id: string) => { await fetch("https://mail.example/"); await ctx.jobs.add("erase", [id]); }),
      erase: job((ctx, id: string) => ctx.transaction((tx) => tx.db.notes.delete(id))),
      needsAnswer: job(async (ctx, id: string) => {
        const text = (await (await fetch("https://ai.example/")).json()).choices[0].text;
        await ctx.transaction((tx) => tx.db.notes.update(id, { text }));
      }),
    }`),
  ).toEqual(["expire changes notes", "lookUp: its job needsAnswer calls another host"]);
});

it("reads through search, filter and groups, on rows of every choice that a unique index lets in", async () => {
  expect(
    await check(`schema: {
      clients: table({ name: string(), email: string(), cents: number(), tags: list(string()), userId: userId(),
        state: oneOf("new", "waiting", "done") })
        .unique("one_each", ["userId"]).index("by_state", ["state"]).search("by_name", ["name"]),
    },
    queries: {
      find: query(async (ctx, email: string) =>
        (await ctx.db.clients.search("by_name", email, { state: "waiting" }).take(5)).map((row) => row.email)),
      findMine: query((ctx, words: string) =>
        ctx.db.clients.search("by_name", words, { userId: ctx.auth.requireIdentity().userId }).take(5)),
      tagged: query(async (ctx) =>
        (await ctx.db.clients.withIndex("by_creation").filter((row) => row.tags.includes("vip")).take(5)).map((row) => row.name)),
      perClient: query((ctx) => ctx.db.clients.withIndex("by_creation").groups({ by: "email", sum: "cents" })),
      perState: query((ctx) => ctx.db.clients.withIndex("by_creation").groups({ by: "state", sum: "cents" })),
      total: query((ctx) => ctx.db.clients.withIndex("by_state", (q) => q.eq("state", "waiting")).sum("cents")),
    }`),
  ).toEqual(["find shows email", "tagged shows name", "perClient shows email,cents"]);
});

it("tells the members of an object apart", async () => {
  const rows = `(await ctx.db.pins.withIndex("by_creation").collect())`;
  expect(
    await check(`schema: {
      pins: table({ kind: oneOf("shop", "park"), place: object({ colour: string(), email: string() }),
        stops: list(object({ address: object({ line: string() }) })) }),
    },
    mutations: { add: mutation(async (ctx, kind, place, stops) => void (await ctx.db.pins.insertMany([{ kind, place, stops }]))) },
    queries: {
      colours: query(async (ctx) => ${rows}.map(({ place }) => place.colour)),
      emails: query(async (ctx) => ${rows}.map(({ place }) => place.email)),
      lines: query(async (ctx) => ${rows}.map(({ stops }) => stops[0]?.address.line)),
    }`),
  ).toEqual(["emails shows place.email", "lines shows stops.address.line"]);
});
