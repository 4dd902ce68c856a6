import { evictDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { liveOf, previewOf } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const FILES = capsuleFiles(
  `schema: { notes: table({ text: string() }) },
  mutations: {
    add: mutation((ctx, text: string) => ctx.db.notes.insert({ text })),
    say: mutation(() => console.log("Hello")),
    fail: mutation((ctx) => {
      console.error("Caught", broken());
      ctx.log.error("Again", { error: broken() });
      ctx.log.warn("Direct", broken());
      console.error("No error");
    }),
  }`,
  { "server/broken.ts": 'type Unused = 1;\n\nexport const broken = () => new TypeError("Boom");' },
  'import { broken } from "./broken";',
);

async function watch(project: { path: string }, app: string, headers = {}) {
  const { webSocket } = await owner.request(`${project.path}/apps/${app}/events`, {
    headers: { upgrade: "websocket", ...headers },
  });
  webSocket.accept();
  const heard = (event: string) => new Promise((resolve) => webSocket.addEventListener(event, resolve, { once: true }));
  return {
    closed: heard("close"),
    async after(change: () => Promise<unknown>) {
      const [{ data }] = await Promise.all([heard("message"), change()]);
      return JSON.parse(data).type;
    },
  };
}

it.each([
  ["preview", previewOf],
  ["live", liveOf],
])("tells a watcher of %s about writes and log entries, also after hibernation", async (app, open) => {
  const { project, socket } = await open(FILES);
  const watcher = await watch(project, app);
  expect(await watcher.after(() => socket.mutation("say"))).toBe("log");
  expect(await watcher.after(() => socket.mutation("add", "One"))).toBe("rows");
  await evictDurableObject(env.APP_HOSTS.getByName(`${app}:${project.id}`));
  expect(await watcher.after(() => socket.mutation("add", "Two"))).toBe("rows");
  const replace = async () =>
    app === "preview"
      ? owner.json("POST", `${project.path}/preview/reset`)
      : owner.json("PUT", `${project.path}/live/data`, await owner.json("GET", `${project.path}/live/data`));
  expect(await watcher.after(replace)).toBe("rows");
});

it("closes a watcher's socket with its key, and with its project", async () => {
  const { project } = await liveOf(FILES);
  const { id, key } = await owner.json("POST", "/v1/me/api-keys", { name: "Script" });
  const [revoked, kept] = [
    await watch(project, "live", { authorization: `Bearer ${key}` }),
    await watch(project, "live"),
  ];
  await owner.json("DELETE", `/v1/me/api-keys/${id}`);
  expect(await revoked.closed).toMatchObject({ code: 1008 });
  await owner.json("DELETE", project.path);
  expect(await kept.closed).toMatchObject({ code: 1008 });
});

it("refuses to watch without a socket, or an app that was never deployed", async () => {
  const path = `${(await owner.createProject()).path}/apps/live/events`;
  const replies = [await owner.request(path), await owner.request(path, { headers: { upgrade: "websocket" } })];
  expect(replies.map(({ status }) => status)).toEqual([400, 404]);
});

it("says how many rows come before a page, as newer ones arrive", async () => {
  const { project, socket } = await previewOf(FILES);
  const read = (cursor = "") => owner.json("GET", `${project.path}/apps/preview/tables/notes?limit=1&cursor=${cursor}`);
  for (const text of ["One", "Two"]) await socket.mutation("add", text);
  const { next } = await read();
  await socket.mutation("add", "Three");
  expect(await read(encodeURIComponent(next))).toMatchObject({ rows: [{ text: "One" }], newer: 2 });
});

it("logs an error with the place where it was made", async () => {
  const { project, socket } = await previewOf(FILES);
  await socket.mutation("fail");
  const { entries } = await owner.json("GET", `${project.path}/apps/preview/logs`);
  expect(entries.map(({ message, data }) => [message.replace(/(?<=:3):\d+/, ""), data])).toEqual([
    ["server/broken.ts:3: Caught TypeError: Boom", undefined],
    ["server/broken.ts:3: Again", '{"error":"TypeError: Boom"}'],
    ["server/broken.ts:3: Direct", '"TypeError: Boom"'],
    ["No error", undefined],
  ]);
});
