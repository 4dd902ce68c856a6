import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { capsuleFiles, todoFiles } from "../support/capsules.ts";
import { connect, previewOf, tokenFor } from "../support/socket.ts";

const rooms = capsuleFiles(`schema: { lines: table({ room: string() }).index("by_room", ["room"]), others: table({}) },
  queries: { room: query((ctx, room: string) => { console.log("ran " + room); return ctx.db.lines.withIndex("by_room", (q) => q.eq("room", room)).take(2); }),
    isEmpty: query(async (ctx) => (await ctx.db.lines.withIndex("by_creation").count()) === 0) },
  mutations: { say: mutation((ctx, room: string) => ctx.db.lines.insert({ room })), other: mutation((ctx) => ctx.db.others.insert({})),
    fill: mutation((ctx) => Promise.all(Array.from({ length: 1000 }, (_, n) => ctx.db.lines.insert({ room: "r" + n })))) }`);

const hostOf = (project) => env.APP_HOSTS.getByName(`preview:${project.id}`);

it("reruns only the subscriptions that a write can affect", async () => {
  const { project, socket } = await previewOf(rooms);
  for (const room of ["a", "b"]) await socket.query("room", room);
  for (const count of [1, 2]) {
    await socket.mutation("say", "a");
    await expect.poll(() => socket.latest("room")).toHaveLength(count);
  }
  // Past the two rows that it takes, another room, and another table.
  await socket.mutation("say", "a");
  await socket.mutation("say", "c");
  await socket.mutation("other");
  await socket.query("room", "last");
  expect((await project.run("logs")).match(/ran \w+/g)).toEqual(["ran a", "ran b", "ran a", "ran a", "ran last"]);
});

it("reads an index through SQLite's own, however many rows there are", async () => {
  const { project, socket } = await previewOf(rooms);
  await socket.mutation("fill");
  const cursors = [];
  await runInDurableObject(hostOf(project), (_, { storage: { sql } }) => {
    const exec = sql.exec.bind(sql);
    sql.exec = (...args) => cursors[cursors.push(exec(...args)) - 1];
  });
  expect(await socket.query("room", "r500")).toHaveLength(1);
  const rowsRead = await runInDurableObject(hostOf(project), () =>
    cursors.reduce((total, cursor) => total + cursor.rowsRead, 0),
  );
  expect(rowsRead).toBeGreaterThan(0);
  expect(rowsRead).toBeLessThan(30);
});

/** A socket with this many subscriptions, all of which read room a. */
async function crowdedRoom(count: number) {
  const app = await previewOf(rooms);
  const watcher = await connect(app.url);
  await Promise.all(Array.from({ length: count }, (_, n) => watcher.query("room", "a", n)));
  return { ...app, pushes: () => watcher.frames.filter(({ id, data }) => data && !id) };
}

it("makes a read once for all the reruns that need it, and anew after each write", async () => {
  const { project, socket, pushes } = await crowdedRoom(60);
  let scans = 0;
  await runInDurableObject(hostOf(project), (_, { storage: { sql } }) => {
    const exec = sql.exec.bind(sql);
    sql.exec = (query, ...values) => {
      if (query.includes("group_concat")) scans++;
      return exec(query, ...values);
    };
  });
  // The second write lands among the reruns of the first.
  for (let n = 0; n < 2; n++) await socket.mutation("say", "a");
  await expect.poll(() => pushes().filter(({ data }) => data.length === 2), { timeout: 30_000 }).toHaveLength(60);
  expect(scans).toBeGreaterThan(1);
  expect(scans).toBeLessThan(30);
});

it("answers other calls between the reruns of one write", async () => {
  const { socket, pushes } = await crowdedRoom(200);
  await socket.mutation("say", "a");
  await socket.query("room", "b");
  expect(pushes().length).toBeLessThan(200);
  await expect.poll(pushes, { timeout: 30_000 }).toHaveLength(200);
});

it("keeps subscriptions and users through hibernation", async () => {
  const { project, url } = await previewOf(todoFiles());
  const token = await tokenFor(url, "Alice");
  const [watcher, writer] = [await connect(url, token), await connect(url, token)];
  await watcher.query("mine");
  await evictDurableObject(hostOf(project));
  await writer.mutation("add", "After waking");
  await expect
    .poll(() => watcher.latest("mine"))
    .toMatchObject([{ text: "After waking", ownerId: "google:usr_alice" }]);
});

it("reruns and resends after a wake only what a write touches", async () => {
  const { project, url, socket } = await previewOf(rooms);
  const watcher = await connect(url);
  // More than a socket itself holds.
  for (let n = 0; n < 30; n++) await watcher.query("room", `r${n}`);
  await socket.mutation("say", "r0");
  const pushes = () => watcher.frames.flatMap(({ id, args, data }) => (args && !id ? `${args}: ${data.length}` : []));
  await expect.poll(pushes).toEqual(["r0: 1"]);
  // Each later line reruns this one, and leaves its result as it was.
  await watcher.query("isEmpty");

  await evictDurableObject(hostOf(project));
  await socket.mutation("other");
  await socket.mutation("say", "elsewhere");
  await socket.mutation("say", "r29");
  await expect.poll(pushes).toEqual(["r0: 1", "r29: 1"]);

  await evictDurableObject(hostOf(project));
  await socket.mutation("say", "r0");
  await expect.poll(pushes).toEqual(["r0: 1", "r29: 1", "r0: 2"]);
  const runs = (await project.run("logs")).match(/ran \w+/g);
  expect(runs.slice(runs.indexOf("ran r29") + 1)).toEqual(["ran r0", "ran r29", "ran r0"]);
});

it("runs a mutation once, however often its key is sent", async () => {
  const { project, url } = await previewOf(todoFiles());
  const token = await tokenFor(url);
  const frame = { op: "mutation.run", name: "add", args: ["Once"], key: "k1" };
  const first = await connect(url, token);
  const replies = await Promise.all([first.send(frame), first.send(frame)]);
  await evictDurableObject(hostOf(project));
  const second = await connect(url, token);
  expect([replies[1].result, (await second.send(frame)).result]).toEqual([replies[0].result, replies[0].result]);
  expect(await second.query("mine")).toHaveLength(1);
  expect((await (await connect(url)).send(frame)).result).not.toBe(replies[0].result);
});

it("speaks Lakebed's protocol, and answers bad frames with errors", async () => {
  const { socket } = await previewOf(todoFiles());
  const subscribed = await socket.send({ op: "query.subscribe", name: "mine", args: [] });
  expect(socket.frames[0]).toMatchObject({ op: "auth.result", ok: true, auth: { isGuest: true, provider: "guest" } });
  expect(subscribed).toEqual({
    op: "query.result",
    id: 1,
    ok: true,
    name: "mine",
    args: [],
    subscriptionId: expect.any(String),
    data: [],
  });
  expect(await socket.send({ op: "query.unsubscribe", subscriptionId: subscribed.subscriptionId })).toMatchObject({
    ok: true,
  });
  await socket.mutation("add", "Unwatched");
  expect(await socket.send({ op: "nonsense" })).toMatchObject({ op: "error", ok: false });
  await expect(socket.query("constructor")).rejects.toThrow('There is no query "constructor"');
  await expect(socket.mutation("add", " ")).rejects.toThrow("Write something first");
  expect(socket.latest("mine")).toEqual([]);
});

it("gives a query's rows as its handler left them, however it treats their promise", async () => {
  const all = 'ctx.db.lines.withIndex("by_creation").collect()';
  const files = capsuleFiles(
    `schema: { lines: table({ text: string() }) },
    queries: {
      plain: query((ctx) => ${all}),
      chained: query((ctx) => { const rows = ${all}; rows.then((found) => found.reverse()); return rows; }),
      awaited: query((ctx) => { const rows = ${all}; (async () => (await rows).pop())(); return rows; }),
      kept: query((ctx) => (kept ??= ${all})),
      keptFirst: query(async (ctx) => (await (kept ??= ${all})).slice(0, 1)),
      wrong: query((ctx, index: string) => ctx.db.lines.withIndex(index).collect()),
    },
    mutations: { add: mutation((ctx, text: string) => ctx.db.lines.insert({ text })) }`,
    {},
    "let kept;",
  );
  const { project, socket } = await previewOf(files);
  for (const text of ["a", "b"]) await socket.mutation("add", text);
  const texts = [];
  for (const name of ["plain", "chained", "awaited", "kept", "keptFirst", "kept", "plain", "kept"])
    texts.push((await socket.query(name)).map(({ text }) => text).join(""));
  expect(texts).toEqual(["ab", "ba", "a", "ab", "a", "ab", "ab", "ab"]);
  await expect(socket.query("wrong", "by_nothing")).rejects.toThrow('no index "by_nothing"');
  expect(await project.run("logs")).toMatch(/server\/index.ts:10:\d+: query wrong failed/);
});
