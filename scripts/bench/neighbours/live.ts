import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { median, timed } from "../measure.ts";
import { deploy, type Rig } from "../rig.ts";
import { type Client, connect } from "../socket.ts";
import { type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const SUBSCRIPTIONS_PER_SOCKET = 200;
/** An object hibernates 10 s after its last work, which is to save its watches. */
const IDLE_MS = 15_000;
/** A socket that has taken nothing for 20 s is closed. */
const STALL_MS = 22_000;

const FILES = {
  "client/index.tsx": "export const App = () => <h1>Live</h1>;\n",
  "server/index.ts": `import { capsule, mutation, query, string, table } from "lakebed/server";

const newest = (ctx: any, list: string) => ctx.db.notes.withIndex("by_list", (q: any) => q.eq("list", list)).order("desc").take(20);

export default capsule({
  schema: { notes: table({ list: string(), text: string() }).index("by_list", ["list"]) },
  queries: {
    shared: query(async (ctx, list: string) => ({ notes: await newest(ctx, list) })),
    own: query(async (ctx, list: string) => ({ notes: await newest(ctx, list), me: ctx.auth.userId })),
  },
  mutations: {
    add: mutation(async (ctx, list: string, rows: number, length: number) => {
      for (let n = 0; n < rows; n++) await ctx.db.notes.insert({ list, text: "x".repeat(length) });
    }),
  },
});
`,
};

const add = (client: Client, list: string, rows = 1, length = 20) =>
  client.must({ op: "mutation.run", name: "add", args: [list, rows, length] });
const subscribe = (client: Client, name: string, list: string) =>
  client.must({ op: "query.subscribe", name, args: [list] });

async function appOf(rig: Rig, cleanUp: AsyncDisposableStack) {
  const url = await deploy(await rig.projectOf(FILES));
  const pushes = { count: 0, onEach() {} };
  async function open(): Promise<Client> {
    const client = await connect(url);
    client.onPush = (frame) => {
      if (!frame.includes('"query.result"')) return;
      pushes.count++;
      pushes.onEach();
    };
    cleanUp.defer(client.close);
    return client;
  }
  const writer = await open();

  /** Each is a guest of their own. */
  async function crowd(size: number, join: (client: Client, n: number) => Promise<unknown>): Promise<void> {
    for (let from = 0; from < size; from += 25) {
      const some = Array.from({ length: Math.min(25, size - from) }, async (_, n) => join(await open(), from + n));
      await Promise.all(some);
    }
  }

  /** How long one write takes to reach this many subscriptions. */
  function spread(list: string, count: number): Promise<number> {
    const { promise, resolve } = Promise.withResolvers<void>();
    pushes.count = 0;
    pushes.onEach = () => pushes.count === count && resolve();
    return timed(() => Promise.all([add(writer, list), promise]));
  }
  return { url, writer, pushes, crowd, spread };
}

const untouched: Scenario = {
  name: (scale) => `Insert 1,000 rows that none of ${(5000 * scale).toLocaleString("en")} subscriptions reads`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale, cleanUp) {
    const [watched, bare] = [await appOf(rig, cleanUp), await appOf(rig, cleanUp)];
    await watched.crowd((5000 * scale) / SUBSCRIPTIONS_PER_SOCKET, async (client, n) => {
      for (let own = 0; own < SUBSCRIPTIONS_PER_SOCKET; own++) await subscribe(client, "shared", `list ${own}.${n}`);
    });
    async function ratio(rows: number, rounds: number): Promise<string> {
      const times = { watched: [] as number[], bare: [] as number[] };
      // In the midst of the lists that are read.
      for (let round = 0; round < rounds; round++) {
        times.watched.push(await timed(() => add(watched.writer, "list 100 unread", rows)));
        times.bare.push(await timed(() => add(bare.writer, "list 100 unread", rows)));
      }
      return `${(median(times.watched) / median(times.bare)).toFixed(2)}x`;
    }
    return async () => {
      const remark = `Against no subscriptions: ${await ratio(1, 100)} for one row, ${await ratio(1000, 5)} for 1,000`;
      if (watched.pushes.count > 0) throw new Error(`${watched.pushes.count} results were sent`);
      return remark;
    };
  },
};

/** One address may open 2,000 sockets, so a larger crowd is fewer users, each with the query under several arguments. */
function crowdOf(subscriptions: number) {
  const users = Math.min(subscriptions, 1250);
  return { users, copies: Array.from({ length: subscriptions / users }, (_, n) => n) };
}

async function joinAll(client: Client, name: string, list: string, copies: number[]): Promise<void> {
  for (const copy of copies) await client.must({ op: "query.subscribe", name, args: [list, copy] });
}

const perUser: Scenario = {
  name: (scale) => `One write, with ${(500 * scale).toLocaleString("en")} subscriptions to a query that reads ctx.auth`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale, cleanUp) {
    const app = await appOf(rig, cleanUp);
    const { users, copies } = crowdOf(500 * scale);
    for (const name of ["shared", "own"]) await add(app.writer, name, 20);
    await app.crowd(users, async (client) => {
      for (const name of ["shared", "own"]) await joinAll(client, name, name, copies);
    });
    return async () => {
      const times = { shared: [] as number[], own: [] as number[], call: [] as number[] };
      for (let round = 0; round < (scale > 1 ? 2 : 7); round++) {
        times.shared.push(await app.spread("shared", 500 * scale));
        const spreading = app.spread("own", 500 * scale);
        await sleep(20);
        times.call.push(await timed(() => add(app.writer, "other")));
        times.own.push(await spreading);
      }
      const [own, shared, call] = [median(times.own), median(times.shared), Math.max(...times.call)].map(Math.round);
      return `${own} ms, against ${shared} when shared. Its own mutation meanwhile: at worst ${call} ms`;
    };
  },
};

const afterIdle: Scenario = {
  name: (scale) => `An unrelated write after 15 s idle, with ${(500 * scale).toLocaleString("en")} subscriptions`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale, cleanUp) {
    const app = await appOf(rig, cleanUp);
    const { users, copies } = crowdOf(500 * scale);
    await app.crowd(users, (client) => joinAll(client, "own", "own", copies));
    await sleep(IDLE_MS);
    return async () => {
      const ms = await timed(() => add(app.writer, "other"));
      await sleep(1000);
      if (app.pushes.count > 0) throw new Error(`${app.pushes.count} results were sent again`);
      await app.spread("own", 500 * scale);
      return `The write took ${Math.round(ms)} ms, and nothing was sent again`;
    };
  },
};

const stalled: Scenario = {
  name: (scale) => `${5 * scale} subscribers stop reading`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale, cleanUp) {
    const app = await appOf(rig, cleanUp);
    await add(app.writer, "long", 20, 20_000);
    await app.crowd(1, (client) => subscribe(client, "shared", "long"));
    const sockets: WebSocket[] = [];
    while (sockets.length < 5 * scale) {
      const socket = new WebSocket(`${app.url.replace("http", "ws")}__lakebed/ws`, { perMessageDeflate: false });
      cleanUp.defer(() => socket.terminate());
      await once(socket, "message");
      socket.send(JSON.stringify({ op: "query.subscribe", name: "shared", args: ["long"] }));
      await once(socket, "message");
      socket.pause();
      sockets.push(socket);
    }
    return async () => {
      // Each gives a result of 400 KB.
      for (let n = 0; n < 270; n++) await add(app.writer, "long", 1, 20_000);
      await sleep(STALL_MS);
      let bytes = 0;
      const closes = sockets.map((socket) => {
        socket.on("message", (data: Buffer) => {
          bytes += data.length;
        });
        socket.resume();
        return once(socket, "close", { signal: AbortSignal.timeout(10_000) });
      });
      await Promise.all(closes);
      const each = (bytes / sockets.length / 1e6).toFixed(1);
      return `All were closed. Each had ${each} MB of 108 waiting, the system's buffers included`;
    };
  },
};

export const scenarios = [untouched, perUser, afterIdle, stalled];
