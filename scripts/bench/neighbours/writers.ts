import { setTimeout as sleep } from "node:timers/promises";
import { serveLoopback } from "../../../test/support/loopback.ts";
import { capsuleOf } from "../capsules.ts";
import { median, timed } from "../measure.ts";
import { deploy } from "../rig.ts";
import { connect } from "../socket.ts";
import { type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const FETCH_MS = 3000;

/** Each handler writes before it waits, and after. */
const SLOW_HANDLERS = `
  endpoints: {
    hook: endpoint({ method: "POST", path: "/hook" }, async (ctx, request) => {
      await relay(ctx, await request.text());
      return text("ok");
    }),
  },
  mutations: {
    relay: mutation(relay),`;

const RELAY = `
async function relay(ctx: any, url: string) {
  const { id } = await ctx.db.notes.insert({ list: "main", text: "Sending", stars: 0 });
  await ctx.db.notes.update(id, { text: await (await fetch(url)).text() });
}
`;

const waitingOn = (handler: "mutation" | "endpoint"): Scenario => ({
  name: (scale) => `${scale} of an app's ${handler} calls await a 3 s fetch`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale, cleanUp) {
    const site = await serveLoopback(() => sleep(FETCH_MS, new Response("Sent")), []);
    cleanUp.defer(site.stop);
    const files = capsuleOf(5);
    const server = files["server/index.ts"]?.replace("{ capsule,", "{ capsule, endpoint, text,") ?? "";
    const project = await rig.projectOf({
      ...files,
      "server/index.ts": server.replace("\n  mutations: {", SLOW_HANDLERS) + RELAY,
    });
    await rig.owner.json("PUT", `${project.path}/allowed-hosts`, { hosts: [new URL(site.origin).host] });
    const url = await deploy(project);
    const [writer, reader] = [await connect(url), await connect(url)];
    cleanUp.defer(writer.close);
    cleanUp.defer(reader.close);

    async function read(): Promise<number> {
      await sleep(50);
      return timed(async () => {
        await (await fetch(url)).text();
        await reader.must({ op: "query.subscribe", name: "awaited", args: ["main"] });
      });
    }
    async function call(): Promise<void> {
      if (handler === "mutation")
        return void (await writer.must({ op: "mutation.run", name: "relay", args: [site.origin] }));
      const response = await fetch(`${url}hook`, { method: "POST", body: site.origin });
      if (!response.ok) throw new Error(await response.text());
    }
    const idle: number[] = [];
    while (idle.length < 20) idle.push(await read());

    return async () => {
      let isOver = false;
      const calls = Promise.all(Array.from({ length: scale }, call)).finally(() => {
        isOver = true;
      });
      const busy: number[] = [];
      await Promise.all([
        calls,
        (async () => {
          while (!isOver) busy.push(await read());
        })(),
      ]);
      const shown = (times: number[]) => `${median(times).toFixed(0)} ms, at worst ${Math.max(...times).toFixed(0)}`;
      return `Its own page and query: ${shown(busy)}. Idle: ${shown(idle)}`;
    };
  },
});

const BULKY_HANDLERS = `
  mutations: {
    fill: mutation(async (ctx, count: number) => {
      const ids: string[] = [];
      while (ids.length < count) ids.push((await ctx.db.notes.insert({ list: "large", text: "x".repeat(64_000), stars: 0 })).id);
      return ids;
    }),
    clear: mutation(async (ctx, ids: string[]) => {
      for (const id of ids) await ctx.db.notes.delete(id);
    }),`;

const bulky: Scenario = {
  name: (scale) => `One mutation deletes ${100 * scale} rows of 64 KB`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale, cleanUp) {
    const files = capsuleOf(5);
    const server = files["server/index.ts"]?.replace("\n  mutations: {", BULKY_HANDLERS) ?? "";
    const client = await connect(await deploy(await rig.projectOf({ ...files, "server/index.ts": server })));
    cleanUp.defer(client.close);
    const ids: unknown[] = [];
    while (ids.length < 100 * scale)
      ids.push(...((await client.must({ op: "mutation.run", name: "fill", args: [50] })).result as string[]));
    return async () => void (await client.must({ op: "mutation.run", name: "clear", args: [ids] }));
  },
};

export const scenarios = [waitingOn("mutation"), waitingOn("endpoint"), bulky];
