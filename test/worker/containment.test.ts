import { abortAllDurableObjects } from "cloudflare:test";
import { describe, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { useFrozenClock } from "../support/frozen-clock/worker.ts";
import { connect, previewOf } from "../support/socket.ts";

const RUNAWAYS = {
  loop: ["for (;;) try { for (;;); } catch {}", /computed for more than/],
  loopInPromises: ["for (;;) new Promise(() => { for (;;); });", /computed for more than/],
  promiseChain: ["for (;;) await null;", /computed for more than/],
  allocation: [
    'const kept = []; for (;;) kept.push("x".repeat(1e6) + kept.length, new Uint8Array(1e6));',
    /ran out of memory/,
  ],
  smallObjects: ["const kept = []; for (;;) kept.push({ a: [kept.length] });", /ran out of memory/],
  endlessBody: [
    "await new Response(new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(1e5)) })).text();",
    /ran out of memory/,
  ],
  recursion: ["const down = (): number => down() + 1; down();", /recurses too deeply/],
  recursionInCallbacks: ["const down = (): unknown => [1].map(down); down();", /recurses too deeply/],
  neverSettles: ["await new Promise(() => {});", /can never settle/],
  waitsTooLong: ["await new Promise((resolve) => setTimeout(resolve, 60_000));", /took more than 5 s/],
  logFlood: ['for (;;) console.log("x".repeat(100));', /more than 5000 log entries/],
  regex: ['/^(a+)+$/.test("a".repeat(60) + "b");', /computed for more than/],
};

const files = capsuleFiles(
  `schema: { rows: table({}) },
  queries: { count: query((ctx) => ctx.db.rows.withIndex("by_creation").count()) },
  actions: {
    time: action(async () => {
      const start = Date.now();
      for (let round = 0; round < 1e6; round++);
      const computed = Date.now();
      await new Promise((resolve) => setTimeout(resolve, 20));
      return [computed - start, Date.now() - computed];
    }),
    remember: action((_, value: string) => { const before = Object(Object.prototype).mark ?? null; Object(Object.prototype).mark = value; return before; }),
    wait: action(() => new Promise((resolve) => setTimeout(() => resolve("waited"), 3000))),
  },
  mutations: {
    add: mutation((ctx) => ctx.db.rows.insert({})),
    hold: mutation(async (ctx) => { await ctx.db.rows.insert({}); await new Promise((resolve) => setTimeout(resolve, 4000)); }),
    ${Object.entries(RUNAWAYS)
      .map(([name, [code]]) => `${name}: mutation(async (ctx) => { await ctx.db.rows.insert({}); ${code} })`)
      .join(",\n")}
  }`,
);

describe("a frozen clock", () => {
  useFrozenClock();

  it("moves only with waiting", async () => {
    const { socket } = await previewOf(files);
    expect(await socket.action("time")).toEqual([0, 20]);
  });
});

describe("runaway code", () => {
  it.each(Object.keys(RUNAWAYS))(
    "%s ends in a clear error, rolls back, and leaves the next call working",
    async (name) => {
      const { socket } = await previewOf(files);
      await expect(socket.mutation(name)).rejects.toThrow(RUNAWAYS[name][1]);
      await socket.mutation("add");
      expect(await socket.query("count")).toBe(1);
    },
  );
});

it("passes no state between projects that have the same code", async () => {
  const [first, second] = [await previewOf(files), await previewOf(files)];
  await first.socket.action("remember", "first");
  expect(await second.socket.action("remember", "second")).toBe(null);
});

it("answers queries while many actions only wait", async () => {
  const { socket } = await previewOf(files);
  const waiting = Promise.all(Array.from({ length: 10 }, () => socket.action("wait")));
  expect(await Promise.race([socket.query("count"), waiting])).toBe(0);
  expect(await waiting).toHaveLength(10);
});

it("blocks nobody when objects are reset while they hold guests", async () => {
  const apps = [await previewOf(files), await previewOf(files), await previewOf(files)];
  for (const { socket } of apps) {
    for (let call = 0; call < 10; call++) socket.action("wait");
    await socket.query("count");
    socket.mutation("hold");
  }
  await abortAllDurableObjects();
  for (const { url } of apps) {
    const socket = await connect(url);
    await socket.mutation("add");
    expect(await socket.query("count")).toBe(1);
  }
});
