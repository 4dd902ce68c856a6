import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterEach, beforeAll, expect, it, vi } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { GAME } from "../support/channel-game.ts";
import { connect, previewOf, type Socket, tokenFor } from "../support/socket.ts";
import { anonymous } from "../support/worker.ts";

let app: Awaited<ReturnType<typeof previewOf>>;
beforeAll(async () => {
  app = await previewOf(GAME);
});

const open: Socket[] = [];
afterEach(async () => {
  vi.restoreAllMocks();
  for (const socket of open.splice(0)) socket.close();
  await app.socket.mutation("pardon");
});

const host = () => env.APP_HOSTS.getByName(`preview:${app.project.id}`);

async function visitor(token?: string) {
  const socket = await connect(app.url, token);
  open.push(socket);
  return socket;
}

/** A page's side of one room. It resolves once the join has been answered. */
async function join(socket: Socket, room: string, { state = null, name = "game", page = crypto.randomUUID() } = {}) {
  const from = socket.frames.length;
  const events = (op = "") =>
    socket.frames.slice(from).filter((frame) => frame.room === room && frame.op.startsWith(`channel.${op}`));
  const tell = (op: string, fields = {}) => void socket.send({ op: `channel.${op}`, name, room, ...fields });
  tell("join", { state, page });
  await expect.poll(() => events().length, { interval: 2 }).toBeGreaterThan(0);
  function peers() {
    let known = new Map();
    for (const { op, peers = [], changed = [], gone = [] } of events()) {
      if (op === "channel.joined" || op === "channel.refused") known = new Map();
      for (const peer of [...peers, ...changed]) known.set(peer.id, peer);
      for (const id of [...gone, events("joined")[0]?.self.id]) known.delete(id);
    }
    return [...known.values()];
  }
  return {
    socket,
    events,
    tell,
    peers,
    states: () => peers().map((peer) => peer.state),
    messages: () => events("message").map((frame) => frame.message),
    refusal: () => events("refused").at(-1)?.error,
    /** Resolves once all that the host sent before now has arrived. */
    caughtUp: () => socket.send({ op: "auth.get" }),
  };
}

const joinAs = async (user: string | undefined, room: string, options = {}) =>
  join(await visitor(await tokenFor(app.url, user)), room, options);

function stopTheClock(aheadMs = 0): void {
  vi.restoreAllMocks();
  const now = Date.now() + aheadMs;
  vi.spyOn(Date, "now").mockReturnValue(now);
}

it("shows peers their states and messages under an identity that the host gives, and no address", async () => {
  const alice = await joinAs("Alice", "meet", { state: { userId: "forged", x: 1 } });
  const bob = await joinAs("bob@home.example", "meet", { state: 2 });
  const elsewhere = await joinAs(undefined, "other");
  const identity = { id: expect.any(String), userId: "google:usr_alice", displayName: "Alice", isGuest: false };
  expect(bob.peers()).toEqual([{ ...identity, state: { userId: "forged", x: 1 } }]);
  await expect.poll(alice.peers).toMatchObject([{ displayName: "Someone", state: 2 }]);

  alice.tell("send", { message: "hello", from: { userId: "forged" } });
  await expect.poll(() => bob.events("message")).toMatchObject([{ message: "hello", from: identity }]);
  alice.tell("leave");
  await expect.poll(bob.peers).toEqual([]);
  expect([alice.messages(), elsewhere.messages(), elsewhere.peers()]).toEqual([[], [], []]);
  expect(JSON.stringify([alice.events(), bob.events()])).not.toContain("@");
});

it("runs no handler and no SQL for states and messages, and sends only the last of quick states", async () => {
  const [first, second] = [await joinAs("Alice", "quick"), await joinAs("Bob", "quick")];
  const statements: string[] = [];
  await runInDurableObject(host(), (_, { storage: { sql } }) => {
    const exec = sql.exec.bind(sql);
    vi.spyOn(sql, "exec").mockImplementation((query, ...values) => {
      // What the rules read is saved once, for hibernation.
      if (!query.includes("watches")) statements.push(query);
      return exec(query, ...values);
    });
  });
  for (let n = 1; n <= 150; n++) {
    first.tell("state", { state: n });
    first.tell("send", { message: n });
  }
  await expect.poll(second.states).toEqual([150]);
  await expect.poll(second.messages).toEqual(Array.from({ length: 150 }, (_, n) => n + 1));
  expect(second.events("peers").length).toBeLessThan(100);
  expect(statements).toEqual([]);
  expect((await app.project.run("logs")).match(/asked about quick/g)).toHaveLength(2);
});

it("keeps out whom the rule refuses, takes out who loses permission, and lets them back in", async () => {
  expect((await joinAs("Alice", "closed")).refusal()).toBe("This table is closed");
  expect((await joinAs("Alice", "x", { name: "toString" })).refusal()).toBe('There is no channel "toString"');
  const [alice, bob] = [await joinAs("Alice", "rule"), await joinAs("Bob", "rule", { state: "here" })];
  await alice.socket.mutation("ban", "Bob");
  await expect.poll(bob.refusal).toBe('You may not join the channel "game"');
  await expect.poll(alice.peers).toEqual([]);
  alice.tell("send", { message: "secret" });
  bob.tell("send", { message: "noise" });
  await Promise.all([alice.caughtUp(), bob.caughtUp()]);

  await alice.socket.mutation("pardon");
  await expect.poll(alice.states).toEqual(["here"]);
  await expect.poll(bob.peers).toHaveLength(1);
  expect([alice.messages(), bob.messages()]).toEqual([[], []]);
});

it("takes out a peer who signs out, and one whose channel a new build drops", async () => {
  const token = await tokenFor(app.url, "Bob");
  const [alice] = [
    await joinAs("Alice", "out", { name: "lobby" }),
    await join(await visitor(token), "out", { name: "lobby" }),
  ];
  await expect.poll(alice.peers).toHaveLength(1);
  const headers = { "x-lakebed-token": token };
  await (await anonymous(`${app.url}__lakebed/auth/sign-out`, { method: "POST", headers, body: "{}" })).text();
  await expect.poll(alice.peers).toEqual([]);

  await app.project.write({ "server/index.ts": GAME["server/index.ts"].replace("lobby:", "hall:") });
  await app.project.run("build");
  await expect.poll(alice.refusal).toBe('There is no channel "lobby"');
  await app.project.write(GAME);
  await app.project.run("build");
});

// A socket holds a short id itself, and storage has the rest.
it.each(["short", "é".repeat(200)])("keeps rooms and their rules through hibernation (%#)", async (room) => {
  const [alice, bob] = [await joinAs("Alice", `${room.slice(1)}.`), await joinAs("Bob", `${room.slice(1)}.`)];
  for (const digit of "123") await join(bob.socket, room.slice(1) + digit);
  const [first, second] = [await join(alice.socket, room, { state: "a" }), await join(bob.socket, room)];
  await app.socket.mutation("ban", "Carol");
  const refused = await joinAs("Carol", room);
  await evictDurableObject(host());

  first.tell("send", { message: "awake?" });
  await expect.poll(second.messages).toEqual(["awake?"]);
  const late = await joinAs("Dan", room);
  await expect.poll(() => first.events("ask")).toHaveLength(1);
  first.tell("state", { state: "a" });
  await expect.poll(late.states).toEqual(["a"]);
  await app.socket.mutation("ban", "Bob");
  await expect.poll(second.refusal).toContain("may not join");
  expect(refused.messages()).toEqual([]);
});

it.each([0, 7])("tells of peers whose leaving wakes the app, with %i other rooms on their sockets", async (others) => {
  const room = `${"z".repeat(100)} ${others}`;
  const [alice, leaving] = [await joinAs("Alice", room), [await visitor(), await visitor()]];
  for (const socket of leaving) {
    for (let n = 0; n < others; n++) await join(socket, `${room} ${n}`);
    await join(socket, room);
  }
  await expect.poll(alice.peers).toHaveLength(2);
  await evictDurableObject(host());
  for (const socket of leaving) socket.close();
  await expect.poll(alice.peers).toEqual([]);
});

it("has a page that connects again take its own place, which another user cannot take", async () => {
  const watcher = await joinAs("Alice", "again");
  await joinAs("Bob", "again", { page: "tab", state: "old" });
  await joinAs("Bob", "again", { page: "tab", state: "new" });
  await joinAs("Eve", "again", { page: "tab", state: "other" });
  await expect.poll(watcher.states).toEqual(["new", "other"]);
});

it("takes out a peer who has been silent for too long", async () => {
  const [alice, bob] = [await joinAs("Alice", "silent"), await joinAs("Bob", "silent")];
  stopTheClock(60_000);
  alice.tell("check");
  await alice.caughtUp();
  alice.tell("send", { message: "still there?" });
  await expect.poll(bob.messages).toHaveLength(1);
  stopTheClock(80_000);
  alice.tell("check");
  await bob.socket.closed;
  await expect.poll(alice.peers).toEqual([]);
});

it("keeps a peer who only pings, also through hibernation", async () => {
  stopTheClock(-100_000);
  const [alice, bob] = [await joinAs("Alice", "pings"), await joinAs("Bob", "pings")];
  vi.restoreAllMocks();
  bob.socket.ping();
  await expect.poll(() => bob.socket.frames.at(-1).op).toBe("pong");
  await evictDurableObject(host());
  alice.tell("check");
  alice.tell("send", { message: "still there?" });
  await expect.poll(bob.messages).toHaveLength(1);
});

it("holds states and messages to their sizes, and a page to its rate", async () => {
  const text = (bytes: number) => "x".repeat(bytes - 2);
  expect((await joinAs("Alice", "size", { state: text(2001) })).refusal()).toContain("at most 2000 bytes");
  const [alice, bob] = [await joinAs("Alice", "size", { state: text(2000) }), await joinAs("Bob", "size")];
  stopTheClock(2000);
  for (const bytes of [16_001, 16_000]) alice.tell("send", { message: text(bytes) });
  await expect.poll(bob.messages).toEqual([text(16_000)]);
  expect(alice.events("dropped")).toMatchObject([{ error: expect.stringContaining("at most 16000 bytes") }]);

  for (let n = 1; n <= 250; n++) bob.tell("send", { message: n });
  await bob.caughtUp();
  await alice.caughtUp();
  expect(alice.messages()).toHaveLength(200);
  expect(bob.events("dropped")).toMatchObject([{ error: expect.stringContaining("200 messages a second") }]);
  stopTheClock(4000);
  bob.tell("send", { message: "later" });
  await expect.poll(() => alice.messages().at(-1)).toBe("later");
  expect(await bob.socket.send({ op: "channel.send", name: "game" })).toMatchObject({ code: "bad_request" });
});

it("holds a page to eight channels, a room to 100 peers, and an address to its share of deliveries", async () => {
  const socket = await visitor();
  for (let n = 0; n < 8; n++) expect((await join(socket, `room ${n}`)).refusal()).toBeUndefined();
  expect((await join(socket, "ninth")).refusal()).toContain("at most 8 channels");

  const crowd = [];
  while (crowd.length < 101) crowd.push(await join(await visitor(), "crowd", { name: "lobby" }));
  expect(crowd[99].peers()).toHaveLength(99);
  expect(crowd[100].events()).toMatchObject([{ error: expect.stringContaining("at most 100 peers"), retry: true }]);
  stopTheClock(2000);
  // Each counts as 4 deliveries to each of 99 peers.
  for (let n = 0; n < 40; n++) crowd[0].tell("send", { message: "x".repeat(12_000) });
  await expect.poll(() => crowd[0].events("dropped")[0]?.error).toContain("deliveries a second");
  await expect.poll(() => crowd[1].messages().length).toBe(26);
});

it("works between two users' simulated pages, and in browse", async () => {
  await app.project.write({
    "tests/game.test.ts": `import { createTestApp, expect, test } from "capsule/testing";
      import type app from "../server/index";
      test("two players", async () => {
        const game = createTestApp<typeof app>();
        const [ann, ben] = [await game.user("Ann").open("/"), await game.user("Ben").open("/")];
        await expect(ann.getByText("Ben is at 0")).toBeVisible();
        await ann.getByRole("button", { name: "Play" }).click();
        await ann.wait(2100);
        await expect(ben.getByText("Ann is at 80")).toBeVisible();
        await expect(ben.getByText("Shots: 80 in order")).toBeVisible();
        await game.user("Ann").mutation("ban", "Ben");
        await expect(ann.getByText("Others: 0")).toBeVisible();
        await expect(ben.getByText("You may not join")).toBeVisible();
      });
      test("signing in and out", async () => {
        const game = createTestApp<typeof app>();
        const [ann, guest] = [await game.user("Ann").open("/"), await game.guest().open("/")];
        await guest.getByRole("button", { name: "Sign in with Google" }).click();
        await expect(ann.getByText("Tester is at 0")).toBeVisible();
        await guest.getByRole("button", { name: "Sign out" }).click();
        await expect(ann.getByText("Guest is at 0")).toBeVisible();
        await expect(ann.getByText("Others: 1")).toBeVisible();
      });`,
  });
  await app.project.run("tests");
  expect(await app.project.run("browse")).toContain("At the table");
});

it("types the names of channels, and has none in a lakebed/* app", async () => {
  await app.project.write({ "client/index.tsx": GAME["client/index.tsx"].replace('"game"', '"gaem"') });
  const { stdout, stderr } = await app.project.exec("lint");
  expect(stdout + stderr).toMatch(/^client\/index.tsx:.*"gaem".*"game" \| "lobby".*\n1 error/);
  const { socket } = await previewOf(capsuleFiles("channels: { game: () => true }"));
  const reply = await socket.send({ op: "channel.join", name: "game", room: "one", page: "" });
  expect(reply).toMatchObject({ ok: false, code: "bad_request" });
});
