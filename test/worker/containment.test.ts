import { abortAllDurableObjects } from "cloudflare:test";
import { beforeAll, describe, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { useFrozenClock } from "../support/frozen-clock/worker.ts";
import { ENDLESS, endlessActions } from "../support/runaways.ts";
import { connect, previewOf, type Socket } from "../support/socket.ts";

useFrozenClock();

const RUNAWAYS = {
  loop: ["for (;;) try { for (;;); } catch {}", /computed for more than/],
  loopInPromises: ["for (;;) new Promise(() => { for (;;); });", /computed for more than/],
  hostCallsInPromises: [
    "for (;;) new Promise(() => { for (;;) try { crypto.randomUUID(); } catch {} });",
    /computed for more than/,
  ],
  logsInPromises: ["for (;;) (async () => { for (;;) console.log(1); })();", /more than 5000 log entries/],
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
  manyPairs: ['new URLSearchParams("a&".repeat(2e6));', /at most 250000 parts/],
  manyFields: [
    'await new Response("a&".repeat(1e6), { headers: { "content-type": "application/x-www-form-urlencoded" } }).formData();',
    /at most 250000 parts/,
  ],
  neverSettles: ["await new Promise(() => {});", /can never settle/],
  waitsTooLong: ["await new Promise((resolve) => setTimeout(resolve, 60_000));", /took more than 5 s/],
  logFlood: ['for (;;) console.log("x".repeat(100));', /more than 5000 log entries/],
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
    keep: action(async (_, megabytes: number, ms: number) => {
      const kept = Array.from({ length: megabytes }, () => new Uint8Array(2 ** 20).fill(1));
      await new Promise((resolve) => setTimeout(resolve, ms));
      return kept.reduce((sum, bytes) => sum + bytes[9], 0);
    }),
    keepLater: action(async (_, megabytes: number, ms: number) => {
      const mark = "kept ".repeat(1000);
      await new Promise((resolve) => setTimeout(resolve, ms));
      return Array.from({ length: megabytes }, () => new Uint8Array(2 ** 20)).length + mark.length;
    }),
    sortTexts: action(() => Array.from({ length: 40 }, (_, n) => (n * 7) % 40 + " word".repeat(10_000)).sort((a, b) => a.localeCompare(b)).length),
    grow: action(async (_, megabytes: number, pieces: number) => {
      await new Promise((resolve) => setTimeout(resolve, 300));
      const kept = Array.from({ length: pieces }, () => new Uint8Array((megabytes / pieces) * 2 ** 20));
      await new Promise((resolve) => setTimeout(resolve, 300));
      return kept.length;
    }),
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

it("runs these tests with a clock that only waiting moves", async () => {
  const { socket } = await previewOf(files);
  // Another event in the isolate, such as the alarm that follows a save, moves the clock too.
  await expect.poll(() => socket.action("time"), { timeout: 30_000 }).toEqual([0, 20]);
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

describe("endless work", () => {
  const ALWAYS = ["stringify", "toISOString", "indexOf", "promises", "backtracking", "pbkdf2AtOnce"];
  let app: Awaited<ReturnType<typeof previewOf>>;
  beforeAll(async () => {
    app = await previewOf(capsuleFiles(endlessActions()));
  });

  for (const name of Object.keys(ENDLESS)) {
    it(`in ${name} ends with its budget`, { tags: ALWAYS.includes(name) ? [] : ["slow"] }, async () => {
      await expect(app.socket.action(name)).rejects.toThrow("computed for more than about 2 s");
    });
  }

  it("is placed at its line, though a built-in took the time", async () => {
    expect(await app.project.run("logs")).toMatch(/server\/index\.ts:\d+.*action stringify failed/);
  });
});

it("does not count the sorting of long texts as endless", async () => {
  expect(await (await previewOf(files)).socket.action("sortTexts")).toBe(40);
});

describe("memory", () => {
  let [first, second]: Socket[] = [];
  beforeAll(async () => {
    [first, second] = [(await previewOf(files)).socket, (await previewOf(files)).socket];
  });

  it("is there in full for a call while another app holds its own", async () => {
    expect(await Promise.all([first.action("keep", 25, 500), second.action("keep", 25, 500)])).toEqual([25, 25]);
  });

  it("is there for a waiting call after another app has run out of it", async () => {
    const waiting = first.action("keepLater", 20, 1000);
    await first.query("count");
    await expect(second.mutation("allocation")).rejects.toThrow("ran out of memory");
    expect(await waiting).toBe(5020);
  });

  it("is taken from the app that holds the most, when there is none left", async () => {
    const hogs = Promise.allSettled(Array.from({ length: 11 }, () => second.action("keep", 5, 1500)));
    await second.query("count");
    expect(await first.action("keep", 10, 0)).toBe(10);
    const refusals = (await hogs).flatMap(({ reason }) => reason?.message ?? []);
    expect(refusals.filter((message) => !message.includes("sandbox is busy"))).toEqual([]);
  });

  it.each([
    ["many calls that each hold less", 11, 6, 6],
    ["calls that ask for much at once", 3, 25, 1],
  ])("is not taken from a waiting call for another app's %s", async (_, calls, megabytes, pieces) => {
    const waiting = first.action("keep", 10, 2000);
    await first.query("count");
    await Promise.allSettled(Array.from({ length: calls }, () => second.action("grow", megabytes, pieces)));
    expect(await waiting).toBe(10);
  });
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
