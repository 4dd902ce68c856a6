import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeAll, describe, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { applyWrite, deployLedger, type Tags, tagsOf } from "../support/ledger.ts";
import { connect, previewOf, tokenFor } from "../support/socket.ts";
import { asOwner, upload } from "../support/uploads.ts";
import { anonymous, owner } from "../support/worker.ts";

const ROWS = 4000;
/** A few could be answered before the work begins. */
const MANY_ANSWERS = 5;

const sqlOf = (host: string, query: string) =>
  runInDurableObject(env.APP_HOSTS.getByName(host), (_, { storage }) => storage.sql.exec(query).toArray());

describe("a live app", () => {
  let app: Awaited<ReturnType<typeof deployLedger>>;
  beforeAll(async () => {
    app = await deployLedger(owner, anonymous);
  });

  async function filled(name: string, rows = ROWS): Promise<Tags> {
    const tags = tagsOf(name, rows);
    await app.put(new Map());
    await app.rollBack(1);
    await app.put(tags);
    return tags;
  }

  /** Reads and writes, one after the other, until `work` has ended. */
  async function writingDuring<T>(work: Promise<T>, tags: Tags) {
    let isOver = false;
    const ended = work.finally(() => (isOver = true));
    const writes = [];
    while (!isOver) {
      writes.push(await app.write(tags));
      await app.ask("tags");
      // These calls never leave workerd, so without the wait no timer would fire.
      await scheduler.wait(0);
    }
    return { result: await ended, writes };
  }

  /** The list after the first of the writes, up to the last whose row is among `seen`. */
  function upToSeen(before: Tags, writes, seen: Tags) {
    const count = writes.findLastIndex(({ id }) => seen.has(id)) + 1;
    expect(count).toBeGreaterThan(MANY_ANSWERS);
    return { tags: after(before, writes.slice(0, count)), later: writes.slice(count) };
  }

  function after(before: Tags, writes): Tags {
    const tags = new Map(before);
    for (const write of writes) applyWrite(tags, write);
    return tags;
  }

  it("answers during an import and a restore, whose backups have what was written meanwhile", async () => {
    const [old, imported] = [await filled("old", 300), tagsOf("imported", ROWS)];
    const importing = await writingDuring(app.put(imported), old);
    const first = await app.stored(importing.result.backup);
    const { tags, later } = upToSeen(old, importing.writes, first);
    expect(first).toEqual(tags);
    const live = after(imported, later);
    expect(await app.stored()).toEqual(live);

    const { backup } = await app.put(old);
    const restoring = await writingDuring(app.call("POST", `/backups/${backup}/restore`), old);
    const second = await app.stored(restoring.result.backup);
    const until = upToSeen(old, restoring.writes, second);
    expect(second).toEqual(until.tags);
    expect(await app.stored()).toEqual(after(live, until.later));
    await app.expectIndexed(after(live, until.later));
  });

  it("answers while indexes are built, which have what was written meanwhile", async () => {
    const before = await filled("indexed");
    const { writes } = await writingDuring(app.rollBack(2), before);
    expect(writes.length).toBeGreaterThan(MANY_ANSWERS);
    expect(await app.expectIndexed(after(before, writes))).toBe(3);
  });

  it.each([
    ["too long for a new index", { tag: "w".repeat(3000) }, /^400.*index t\.by_tag.* at most 2048 bytes/],
    ["in a table that is being dropped", { tag: "late", spare: true }, /^409.*drop:spare/],
  ])("keeps a row that is written meanwhile and is %s, and stops the switch", async (_, row, refusal) => {
    await filled("stopped");
    const switching = app.rollBack(2).catch((error) => error.message);
    const building = "SELECT 1 FROM app_indexes WHERE built_to > 'stopped 5'";
    while ((await sqlOf(`live:${app.project.id}`, building)).length === 0) await scheduler.wait(0);
    const { id } = await app.ask("write", row);
    expect(await switching).toMatch(refusal);
    expect((await app.ask("tags")).indexes).toEqual([]);
    expect(JSON.stringify(await app.call("GET", "/data"))).toContain(id);
  });

  it("answers during an export and a schema change's backup, which each show one moment", async () => {
    let tags = await filled("copied", 2 * ROWS);
    for (const copy of [async () => app.stored(), () => app.rollBack(3).then(({ backup }) => app.stored(backup))]) {
      const { result, writes } = await writingDuring(copy(), tags);
      const count = writes.findLastIndex(({ id }) => result.has(id)) + 1;
      expect(count).toBeGreaterThan(0);
      expect(result).toEqual(after(tags, writes.slice(0, count)));
      tags = after(tags, writes);
    }
    expect(await app.stored()).toEqual(tags);
  });

  it("keeps an upload that is made during an import", async () => {
    const { url } = (await app.project.detail()).live;
    const headers = await asOwner(app.project);
    await filled("none", 0);
    let isOver = false;
    const importing = app.put(tagsOf("uploaded", ROWS / 4)).finally(() => (isOver = true));
    const urls = [];
    while (!isOver) urls.push((await Promise.all([upload(url, headers, "kept"), scheduler.wait(0)]))[0].url);
    await importing;
    for (const url of urls) expect(await (await anonymous(url)).text()).toBe("kept");
  });

  it("finishes a backup's export though it is deleted, and then stores nothing but what is live", async () => {
    const tags = await filled("deleted");
    const { backup } = await app.put(tagsOf("live", 3));
    const response = await owner.request(`${app.project.path}/live/backups/${backup}`);
    for (const { id } of (await app.call("GET", "/backups")).backups) await app.call("DELETE", `/backups/${id}`);
    expect(app.tagsIn(await response.json())).toEqual(tags);
    const sizes = ["rows", "keys", "spaces", "indexes", "stale"].map(
      (name) => `(SELECT count(*) FROM app_${name}) AS ${name}`,
    );
    await expect
      .poll(() => sqlOf(`live:${app.project.id}`, `SELECT ${sizes}`), { timeout: 60_000 })
      .toEqual([{ rows: 3, keys: 3, spaces: 1, indexes: 2, stale: 0 }]);
  });
});

it("ends the work of an app that is deleted meanwhile, and stores nothing of it", async () => {
  const project = await owner.createProject({
    files: capsuleFiles(`schema: { t: table({ tag: string() }) },
      endpoints: { slow: endpoint({ method: "POST", path: "/slow" }, async (ctx) => {
        console.log("begun");
        await new Promise((resolve) => setTimeout(resolve, 4000));
        console.log("resumed");
        return json(await ctx.db.t.insert({ tag: "late" }));
      }) }`),
  });
  const { url } = JSON.parse(await project.run("deploy --force --json"));
  const host = `live:${project.id}`;
  const writing = anonymous(`${url}slow`, { method: "POST" });
  while ((await sqlOf(host, "SELECT 1 FROM logs WHERE json LIKE '%begun%'")).length === 0) await scheduler.wait(0);
  await owner.request(project.path, { method: "DELETE" });
  // As the next check in the real browser does, whose app has the same name.
  await env.APP_HOSTS.getByName(host).releases();
  expect((await writing).status).toBe(500);
  expect(await sqlOf(host, "SELECT json FROM app_rows UNION ALL SELECT json FROM logs")).toEqual([]);
});

describe("a guest's sign-in", () => {
  const FILES = capsuleFiles(`schema: { t: table({ from: userId(), to: userId().optional() }).index("by_to", ["to"]) },
    queries: {
      all: query(async (ctx) => (await ctx.db.t.withIndex("by_creation").collect()).map(({ from, to }) => [from, to ?? null])),
      mine: query((ctx) => ctx.db.t.withIndex("by_to", (q) => q.eq("to", ctx.auth.userId)).count()),
    },
    mutations: { add: mutation(async (ctx, count: number, from: string | null, to: string | null) => {
      for (let n = 0; n < count; n++) await ctx.db.t.insert({ from: from ?? ctx.auth.userId, to: to ?? ctx.auth.userId });
    }) }`);

  async function withGuest() {
    const { project, url } = await previewOf(FILES);
    const token = await tokenFor(url);
    async function signIn(): Promise<string> {
      const body = JSON.stringify({ name: "Alice", upgrade: true });
      const init = { method: "POST", body, headers: { "x-lakebed-token": token } };
      return (await (await anonymous(`${url}__lakebed/auth/test-user`, init)).json()).auth.userId;
    }
    return { host: `preview:${project.id}`, socket: await connect(url, token), signIn };
  }

  it("moves many rows, and updates open pages", async () => {
    const { socket, signIn } = await withGuest();
    await socket.mutation("add", 300, null, null);
    await socket.mutation("add", 300, "other", null);
    await socket.mutation("add", 1, "x".repeat(3000), null);
    await socket.query("all");
    const alice = await signIn();
    const moved = [...Array(300).fill([alice, alice]), ...Array(300).fill(["other", alice]), ["x".repeat(3000), alice]];
    await expect.poll(() => socket.latest("all")).toEqual(moved);
  });

  it("moves a thousand rows at once, and the rest before it answers", async () => {
    const { socket, signIn } = await withGuest();
    for (const count of [1000, 120]) await socket.mutation("add", count, null, null);
    await socket.query("mine");
    await signIn();
    await expect.poll(() => socket.latest("mine")).toBe(0);
    const between = socket.frames.filter(({ name, data }) => name === "mine" && data > 120 && data < 1120);
    expect(between).toEqual([]);
  });

  it("reads none of other people's rows, even in an app from before there were indexes of users", async () => {
    const { host, socket, signIn } = await withGuest();
    await socket.mutation("add", 500, "other", "other");
    await socket.mutation("add", 1, null, "other");
    await sqlOf(host, `UPDATE app_indexes SET space = '' WHERE signature LIKE '%"by user"%'`);
    await evictDurableObject(env.APP_HOSTS.getByName(host));
    const alice = await signIn();
    expect((await socket.query("all")).at(-1)).toEqual([alice, "other"]);

    await sqlOf(host, "UPDATE app_rows SET json = 'not to be read'");
    expect(await signIn()).toBe(alice);
  });
});
