import { beforeAll, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { connect, previewOf, type Socket, tokenFor } from "../support/socket.ts";
import { anonymous, owner } from "../support/worker.ts";

const REFUSED = {
  undeclared: ['t.insert({ a: "", other: 1 })', 't has no field "other"'],
  metadata: ['t.insert({ a: "", id: "mine" })', "t.id is set by the database"],
  required: ["t.insert({})", "t.a is required"],
  kind: ["t.insert({ a: 1 })", "t.a must be a string, not a number"],
  notFinite: ['t.insert({ a: "", n: NaN })', "t.n must be a number, not NaN"],
  clearRequired: ["t.update(row.id, { a: null })", "t.a must be a string, not null"],
  longValue: ['t.insert({ a: "", note: "é".repeat(32769) })', "at most 65536 bytes"],
  longKey: ['t.insert({ a: "x".repeat(3000) })', "at most 2048 bytes"],
  rangeOrder: ['t.withIndex("by_a", (q) => q.eq("n", 1)).first()', "out of order"],
  cursor: ['t.withIndex("by_a").paginate({ cursor: "v1.a.b", numItems: 1 })', "cursor"],
  caught: ["t.insert({}).catch(() => {})", "t.a is required"],
  writes: ['Promise.all(Array.from({ length: 1000 }, () => t.insert({ a: "" })))', "1000 writes"],
  gets: ["Promise.all(Array.from({ length: 1001 }, () => t.get(row.id)))", "1000 get() calls"],
  scans: ['Promise.all(Array.from({ length: 101 }, () => t.withIndex("by_a").first()))', "100 index queries"],
  rows: [
    'Promise.all(Array.from({ length: 500 }, () => t.insert({ a: "" }))).then(async () => [await t.withIndex("by_a").collect(), await t.withIndex("by_a").collect()])',
    "1000 rows returned",
  ],
  bytes: [
    't.update(row.id, { note: "x".repeat(65000) }).then(() => Promise.all(Array.from({ length: 70 }, () => t.get(row.id))))',
    "4194304 bytes read",
  ],
};

const SCHEMA =
  'schema: { t: table({ a: string(), n: number().default(0), note: string().optional() }).index("by_a", ["a", "n"]) }';
const ALL = 'all: query((ctx) => ctx.db.t.withIndex("by_creation").collect())';

let socket: Socket;
beforeAll(async () => {
  const mutations = Object.entries(REFUSED).map(
    ([name, [code]]) =>
      `${name}: mutation(async ({ db: { t } }) => { const row = await t.insert({ a: "" }); await ${code}; })`,
  );
  ({ socket } = await previewOf(
    capsuleFiles(
      `${SCHEMA}, queries: { ${ALL} }, mutations: { ${mutations} }, actions: { write: action((ctx) => ctx.db.t.insert({ a: "" })) }`,
    ),
  ));
});

it.each(Object.keys(REFUSED))("refuses %s, and rolls back", async (name) => {
  await expect(socket.mutation(name)).rejects.toThrow(REFUSED[name][1]);
  expect(await socket.query("all")).toEqual([]);
});

it("lets no action write", () =>
  expect(socket.action("write")).rejects.toThrow("only a mutation or a writing endpoint can write"));

it("gives a reader one snapshot while others write", async () => {
  const { socket } = await previewOf(
    capsuleFiles(`${SCHEMA}, mutations: { add: mutation((ctx) => ctx.db.t.insert({ a: "" })), drop: mutation((ctx, id) => ctx.db.t.delete(id)) },
    actions: { twice: action(async (ctx) => {
      const read = () => Promise.all([ctx.db.t.withIndex("by_a").count(), ctx.db.t.withIndex("by_a").collect()]);
      const before = await read();
      console.log("has read");
      await new Promise((resolve) => setTimeout(resolve, 1500));
      return [before, await read()];
    }) }`),
  );
  const first = await socket.mutation("add");
  const reading = socket.action("twice");
  await Promise.all([socket.mutation("add"), socket.mutation("add"), socket.mutation("drop", first.id)]);
  const [before, after] = await reading;
  expect(after).toEqual(before);
});

it("keeps rows through schema changes, even those of a field that goes and comes back", async () => {
  const add = 'mutations: { add: mutation((ctx) => ctx.db.t.insert({ a: "x", note: "kept" })) }';
  const { project, socket } = await previewOf(capsuleFiles(`${SCHEMA}, ${add}`));
  await socket.mutation("add");
  await project.write(
    capsuleFiles(
      'schema: { t: table({ a: string(), size: number().default(7) }).index("by_size", ["size"]) }, queries: { all: query((ctx) => ctx.db.t.withIndex("by_size", (q) => q.eq("size", 7)).collect()) }',
    ),
  );
  await project.run("build");
  expect((await socket.query("all")).map(({ id, createdAt, updatedAt, ...fields }) => fields)).toEqual([
    { a: "x", size: 7 },
  ]);
  await project.write(capsuleFiles(`${SCHEMA}, queries: { ${ALL} }`));
  await project.run("build");
  expect(await socket.query("all")).toMatchObject([{ a: "x", n: 0, note: "kept" }]);
});

it("seeds an empty Preview, again after a reset, and a first deploy", async () => {
  const body = `${SCHEMA}, queries: { ${ALL} }, mutations: { seed: mutation((ctx) => ctx.db.t.insert({ a: "seeded" })), drop: mutation((ctx, id: string) => ctx.db.t.delete(id)) }`;
  const { project, socket } = await previewOf(capsuleFiles(body));
  await project.run("build");
  const [first, ...others] = await socket.query("all");
  expect([first.a, others]).toEqual(["seeded", []]);
  await owner.json("POST", `${project.path}/preview/reset`);
  await expect.poll(() => socket.latest("all").map(({ a, id }) => [a, id === first.id])).toEqual([["seeded", false]]);

  const live = await connect(JSON.parse(await project.run("deploy --json")).url);
  await live.mutation("drop", (await live.query("all"))[0].id);
  await project.run("echo '// again' >> client/index.tsx && deploy");
  expect(await live.query("all")).toEqual([]);
});

it("moves a guest's rows to the account, after onGuestUpgrade", async () => {
  const { url } = await previewOf(
    capsuleFiles(`schema: { t: table({ owner: userId(), plain: string() }).index("by_owner", ["owner"]) },
    auth: { async onGuestUpgrade(ctx, { guestUserId }) { await ctx.db.t.insert({ owner: guestUserId, plain: "from the hook" }); } },
    queries: { mine: query((ctx) => ctx.db.t.withIndex("by_owner", (q) => q.eq("owner", ctx.auth.userId)).collect()) },
    mutations: { add: mutation((ctx) => ctx.db.t.insert({ owner: ctx.auth.userId, plain: ctx.auth.userId })) }`),
  );
  const token = await tokenFor(url);
  const { plain } = await (await connect(url, token)).mutation("add");
  const body = JSON.stringify({ name: "Alice", upgrade: true });
  const session = await (
    await anonymous(`${url}__lakebed/auth/test-user`, { method: "POST", body, headers: { "x-lakebed-token": token } })
  ).json();
  expect(await (await connect(url, session.token)).query("mine")).toMatchObject([
    { plain },
    { plain: "from the hook" },
  ]);
  expect(await (await connect(url, token)).query("mine")).toEqual([]);
});
