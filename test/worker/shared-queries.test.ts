import { evictDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { nameOf } from "../../src/database/changes.ts";
import { Watches } from "../../src/runtime/watches.ts";
import { capsuleFiles } from "../support/capsules.ts";
import { connect, previewOf, tokenFor } from "../support/socket.ts";

/** `board` looks at its caller only while the number of rows is odd. */
const files = capsuleFiles(`schema: { rows: table({}) },
  queries: {
    total: query((ctx) => { console.log("counted"); return ctx.db.rows.withIndex("by_creation").count(); }),
    board: query(async (ctx) => {
      const rows = await ctx.db.rows.withIndex("by_creation").count();
      return rows % 2 === 0 ? String(rows) : rows + " for " + ctx.auth.displayName;
    }),
    lucky: query(() => crypto.randomUUID()),
    echo: query(async (ctx, word: string) => word + await ctx.db.rows.withIndex("by_creation").count()),
  },
  mutations: { add: mutation((ctx) => ctx.db.rows.insert({})) }`);

const NAMES = ["Alice", "Alice", "Bob", "Carol"];
const socketsOf = (url: string) => Promise.all(NAMES.map(async (name) => connect(url, await tokenFor(url, name))));
const evict = (project) => evictDurableObject(env.APP_HOSTS.getByName(`preview:${project.id}`));

it("runs a query once for all users when it does not look at its caller", async () => {
  const { project, url, socket } = await previewOf(files);
  const sockets = await socketsOf(url);
  for (const own of sockets) await own.query("total");
  await socket.mutation("add");
  await expect.poll(() => sockets.map((own) => own.latest("total"))).toEqual([1, 1, 1, 1]);
  expect((await project.run("logs")).match(/counted/g)).toHaveLength(NAMES.length + 1);
});

it("leaves a user's random result alone when another user asks", async () => {
  const [alice, , bob] = await socketsOf((await previewOf(files)).url);
  const hers = await alice.query("lucky");
  expect(await bob.query("lucky")).not.toBe(hers);
  await alice.query("total");
  expect(alice.latest("lucky")).toBe(hers);
});

it("gives each user their own current result, in any order of joins, writes and wakes", async () => {
  const step = fc.record({ kind: fc.constantFrom("join", "join", "leave", "add", "sleep"), who: fc.nat(3) });
  const bursts = await fc.sample(fc.array(step, { minLength: 1, maxLength: 6 }), { seed: 1, numRuns: 60 });
  const { project, url, socket } = await previewOf(files);
  const sockets = await socketsOf(url);
  const { subscriptionId } = await socket.send({ op: "query.subscribe", name: "board" });
  const joined = new Set<number>();
  let rows = 0;
  function take({ kind, who }) {
    if (kind === "sleep") return undefined;
    if (kind === "add") {
      rows++;
      return socket.mutation("add");
    }
    joined[kind === "join" ? "add" : "delete"](who);
    return kind === "join"
      ? sockets[who].query("board")
      : sockets[who].send({ op: "query.unsubscribe", subscriptionId });
  }
  for (const burst of bursts) {
    if (burst[0].kind === "sleep") await evict(project);
    await Promise.all(burst.map(take));
    const expected = [...joined].map((who) => (rows % 2 === 0 ? `${rows}` : `${rows} for ${NAMES[who]}`));
    await expect.poll(() => [...joined].map((who) => sockets[who].latest("board")), { interval: 5 }).toEqual(expected);
  }
  for (const [who, { frames }] of sockets.entries()) {
    const named = frames.flatMap(({ data }) => /for (\w+)/.exec(data)?.[1] ?? []);
    expect(new Set(named)).toEqual(new Set([NAMES[who]]));
  }
});

it("keeps more subscriptions through hibernation than a socket itself can hold", async () => {
  const { project, socket } = await previewOf(files);
  const words = [...Array.from({ length: 40 }, (_, n) => `€${n}-`), "long".repeat(5000)];
  const ids = [];
  for (const word of words)
    ids.push((await socket.send({ op: "query.subscribe", name: "echo", args: [word] })).subscriptionId);
  for (const subscriptionId of [ids[0], ids[30]]) await socket.send({ op: "query.unsubscribe", subscriptionId });
  await evict(project);
  await socket.mutation("add");
  await expect
    .poll(() => socket.frames.flatMap(({ op, id, data }) => (op === "query.result" && !id ? data : [])).sort())
    .toEqual(words.flatMap((word, n) => (n === 0 || n === 30 ? [] : `${word}1`)).sort());
});

// Sockets cannot place a write this exactly.
it.each([0, 1, 2, 3, 4, 5, 6, 7])("notices a write that comes %i microtasks into a query's run", async (delay) => {
  let value = 0;
  const sent = [];
  const watches = new Watches(() => ({ observe: async () => ({ value, reads: { names: [nameOf("rows")] } }) }));
  const client = { identity: { kind: "guest" }, send: (frame) => sent.push(JSON.parse(frame).data) };
  await watches.subscribe(client, { subscriptionId: "s", name: "value", args: [] }, 1);
  function write() {
    value++;
    watches.invalidate([{ table: "rows", id: "1" }]);
  }
  write();
  for (let n = 0; n < delay; n++) await null;
  write();
  await watches.settled();
  expect(sent.at(-1)).toBe(2);
});
