// Only a real connection can stop reading.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { warmBuilder } from "../support/agent.ts";
import { capsuleFiles } from "../support/capsules.ts";

const { product } = await warmBuilder();

const FILES = capsuleFiles(`schema: { rows: table({}) },
  queries: {
    long: query(async (ctx, length: number) => ({ rows: await ctx.db.rows.withIndex("by_creation").count(), filler: "x".repeat(length) })),
  },
  mutations: {
    add: mutation(async (ctx) => void (await ctx.db.rows.insert({}))),
    addAndTell: mutation(async (ctx, length: number) => (await ctx.db.rows.insert({})) && "x".repeat(length)),
    wait: mutation(() => new Promise((done) => setTimeout(done, 3000))),
  }`);
const project = await product.owner.createProject({ files: FILES });
await project.run("build");
const url = new URL(`${(await project.detail()).previewUrl}__lakebed/ws`, product.origin.replace("http", "ws"));

const PATIENTLY = { timeout: 60_000 };

/** A client that acknowledges nothing. `seen` has the number of rows in each result. */
async function open() {
  const socket = new WebSocket(url, { perMessageDeflate: false });
  onTestFinished(() => socket.terminate());
  await once(socket, "message");
  const seen: number[] = [];
  const waiting = new Map();
  socket.on("message", (text) => {
    const { id, data, ok, code, error } = JSON.parse(String(text));
    if (data) seen.push(data.rows);
    waiting.get(id)?.({ ok, code, error });
  });
  function ask(op: string, name: string, ...args: unknown[]) {
    const id = waiting.size + 1;
    socket.send(JSON.stringify({ op, id, name, args }));
    return new Promise((resolve) => waiting.set(id, resolve));
  }
  return { socket, seen, run: ask.bind(null, "mutation.run"), watch: ask.bind(null, "query.subscribe", "long") };
}

async function stalled(length: number) {
  const client = await open();
  await client.watch(length);
  client.socket.pause();
  return client;
}

it("holds results back from a client that stops reading, then gives it the current one, and keeps none from another", async () => {
  const [slow, healthy] = [await stalled(500_000), await open()];
  await healthy.watch(500_000);
  const [first] = healthy.seen;
  for (let added = 1; added <= 50; added++) {
    await healthy.run("add");
    await expect.poll(() => healthy.seen.length, { ...PATIENTLY, interval: 2 }).toBe(added + 1);
  }
  slow.socket.resume();
  await expect.poll(() => slow.seen.at(-1), PATIENTLY).toBe(first + 50);
  // The system's own buffers take a few.
  expect(slow.seen.length).toBeLessThan(30);
});

it("gives every reader a result that is more than the app may have unsent for all of them", async () => {
  const clients = await Promise.all(Array.from({ length: 40 }, open));
  await Promise.all(clients.map(({ watch }) => watch(1_000_000)));
  await clients[0].run("add");
  const [first] = clients[0].seen;
  await expect.poll(() => clients.map(({ seen }) => seen), PATIENTLY).toEqual(clients.map(() => [first, first + 1]));
});

it("runs no more of a client's mutations while it does not read their replies, and loses none", async () => {
  const [slow, other] = [await open(), await open()];
  await other.watch(0);
  const [first] = other.seen;
  slow.socket.pause();
  const replies = Array.from({ length: 50 }, () => slow.run("addAndTell", 500_000));
  // Each of these takes its turn after one of the other's, if that may run.
  for (let n = 0; n < 50; n++) await other.run("add");
  await other.watch(0);
  expect(other.seen.at(-1) - first - 50).toBeLessThan(30);
  slow.socket.resume();
  expect((await Promise.all(replies)).filter(({ ok }) => ok)).toHaveLength(50);
});

it("refuses calls past what may wait for a reply, and runs just the others", async () => {
  const client = await open();
  await client.watch(0);
  const [first] = client.seen;
  void client.run("wait");
  const replies = await Promise.all(Array.from({ length: 12 }, () => client.run("add", "x".repeat(1_900_000))));
  const refused = replies.filter(({ ok }) => !ok);
  expect(refused[0]).toMatchObject({ code: "rate_limited", error: expect.stringContaining("16 MB from one page") });
  expect(replies.slice(0, 8).every(({ ok }) => ok)).toBe(true);
  await client.watch(0);
  expect(client.seen.at(-1)).toBe(first + replies.length - refused.length);
  expect(await client.run("add", "x".repeat(1_900_000))).toMatchObject({ ok: true });
});

it("closes a client that has read nothing for long", { tags: ["slow"] }, async () => {
  const [slow, writer] = [await stalled(1_000_000), await open()];
  for (let n = 0; n < 30; n++) await writer.run("add");
  await sleep(22_000);
  slow.socket.resume();
  const [code, reason] = await once(slow.socket, "close");
  expect([code, String(reason)]).toEqual([1013, "This connection fell behind. Connect again"]);
  expect(await writer.run("add")).toMatchObject({ ok: true });
});

it("starts the app anew once closed sockets hold all that it may have unsent", { tags: ["slow"] }, async () => {
  for (let n = 0; n < 20; n++) await stalled(2_000_000);
  const healthy = await open();
  const closed = once(healthy.socket, "close");
  await healthy.watch(2_000_000);
  for (let n = 0; n < 10; n++) await Promise.race([healthy.run("add").then(() => sleep(300)), closed]);
  await closed;
  const again = await open();
  await again.watch(2_000_000);
  expect(again.seen[0]).toBeGreaterThan(healthy.seen[0]);
});
