import { once } from "node:events";
import { afterAll, expect, it, vi } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { startProduct } from "../support/product.ts";

const product = await startProduct({ APP_REQUESTS_PER_MINUTE: "60", APP_MAX_SOCKETS: "4", APP_MAX_DATA_MB: "0.1" });
afterAll(product.stop);

const FILES = capsuleFiles(`schema: { t: table({ a: string() }) },
  mutations: {
    add: mutation(async (ctx, size: number) => (await ctx.db.t.insert({ a: "é".repeat(size / 2) })).id),
    drop: mutation((ctx, id: string) => ctx.db.t.delete(id)),
  }`);

async function deployed() {
  const project = await product.owner.createProject({ files: FILES });
  return { project, url: JSON.parse(await project.run("deploy --json")).url };
}

/** Cloudflare sets this header itself. Locally, a caller can. */
const from = (visitor: number) => ({ headers: { "cf-connecting-ip": `visitor-${visitor}` } });

async function open(url: string, visitor = 1) {
  const socket = new WebSocket(`${url.replace("http", "ws")}__lakebed/ws`, from(visitor));
  const [{ type }] = await Promise.race([once(socket, "message"), once(socket, "error")]);
  if (type === "error") return undefined;
  async function send(frame: object) {
    socket.send(JSON.stringify({ ...frame, id: 1 }));
    return JSON.parse((await once(socket, "message"))[0].data);
  }
  return {
    send,
    run: (name: string, ...args) => send({ op: "mutation.run", name, args }),
    close: () => socket.close(),
  };
}

it("limits one address's requests and messages before it limits everyone's, and no other app's", async () => {
  const [{ url }, other] = [await deployed(), await deployed()];
  const socket = await open(url);
  const statuses = async (visitor: number) =>
    (await Promise.all(Array.from({ length: 29 }, () => fetch(url, from(visitor))))).map(({ status }) => status);
  expect(new Set(await statuses(1))).toEqual(new Set([200]));
  expect(await socket.send({ op: "auth.get" })).toMatchObject({
    id: 1,
    ok: false,
    error: expect.stringContaining("30 from one address"),
  });
  const refused = await fetch(url, from(1));
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "60"]);
  expect(new Set([...(await statuses(2)), (await fetch(url, from(2))).status])).toEqual(new Set([200]));
  expect([(await fetch(url, from(3))).status, (await fetch(other.url, from(1))).status]).toEqual([429, 200]);
});

it("deploys an app that is at its limits", async () => {
  const { project, url } = await deployed();
  await Promise.all([1, 1, 2, 2].map((visitor) => open(url, visitor)));
  await Promise.all(Array.from({ length: 90 }, (_, n) => fetch(url, from(n))));
  await project.run("echo '// edited' >> server/index.ts && deploy");
});

it("limits sockets, and frees a place when one closes", async () => {
  const { url } = await deployed();
  const first = await vi.waitUntil(() => open(url, 1));
  const opened = [];
  for (const visitor of [1, 1, 2, 2, 3]) opened.push(Boolean(await open(url, visitor)));
  expect(opened).toEqual([true, false, true, true, false]);
  first.close();
  await vi.waitUntil(() => open(url, 3), { timeout: 10_000, interval: 200 });
});

it("limits data, in writes and in imports, and frees room when a row goes", async () => {
  const { project, url } = await deployed();
  const socket = await open(url);
  const { result: id } = await socket.run("add", 60_000);
  expect((await socket.run("add", 60_000)).error).toBe("This app's database is full: it holds at most 0.1 MB");
  await socket.run("drop", id);
  expect(await socket.run("add", 60_000)).toMatchObject({ ok: true });
  const imported = (rows: number) =>
    product.owner.json("PUT", `${project.path}/live/data`, {
      format: 1,
      tables: { t: Array(rows).fill({ a: "x".repeat(30_000) }) },
    });
  await expect(imported(4)).rejects.toThrow("database is full");
  await imported(1);
  expect([(await socket.run("add", 60_000)).ok, (await socket.run("add", 20_000)).ok]).toEqual([true, false]);
});
