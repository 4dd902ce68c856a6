import * as fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { connect } from "../../../scripts/bench/socket.ts";
import { startBuilder, until } from "../../support/agent.ts";
import { BLANK_CLIENT } from "../../support/capsules.ts";
import { serveLoopback } from "../../support/loopback.ts";
import { seed, sized } from "./size.ts";

const KILLS = sized(2, 15);
const PER_ROUND = 60;

/** The keys that each order was sent with. */
const sent = new Map<string, Set<string>>();
const faults = [];
const site = await serveLoopback(async (request) => {
  const [order, key] = await request.json();
  sent.set(order, (sent.get(order) ?? new Set()).add(key));
  return new Response();
}, faults);
afterAll(site.stop);

const { product, owner } = await startBuilder();
const project = await owner.createProject({
  files: {
    "client/index.tsx": BLANK_CLIENT,
    "server/index.ts": `import { capsule, job, mutation, query, string, table } from "capsule/server";
export default capsule({
  schema: { steps: table({ order: string(), step: string() }) },
  queries: { steps: query(async (ctx) => (await ctx.db.steps.withIndex("by_creation").collect()).map((row) => row.order + " " + row.step)) },
  mutations: {
    order: mutation(async (ctx, order: string, at?: number) => {
      await ctx.db.steps.insert({ order, step: "placed" });
      await ctx.jobs.add("ship", [order], { at });
    }),
  },
  jobs: {
    ship: job(async (ctx, order: string) => {
      await ctx.transaction((tx) => tx.db.steps.insert({ order, step: "packed" }), { once: "pack" });
      await fetch("${site.origin}", { method: "POST", body: JSON.stringify([order, ctx.job.key]) });
      await ctx.transaction(async (tx) => {
        await tx.db.steps.insert({ order, step: "sent" });
        await tx.jobs.add("bill", [order]);
      });
    }),
    bill: job((ctx, order: string) => ctx.transaction((tx) => tx.db.steps.insert({ order, step: "billed" }))),
  },
});`,
  },
});
await owner.json("PUT", `${project.path}/allowed-hosts`, { hosts: [new URL(site.origin).host] });
const { url } = JSON.parse(await project.run("deploy --force --json"));

it("loses no job to a kill, and applies no transaction twice", async () => {
  const answered: string[] = [];
  const counts = await fc.sample(fc.noBias(fc.integer({ min: 1, max: PER_ROUND / 2 })), { seed, numRuns: KILLS });
  for (const [round, count] of counts.entries()) {
    const client = await connect(url);
    const before = sent.size;
    for (let n = 0; n < PER_ROUND; n++) {
      const order = `${round}-${n}`;
      client.must({ op: "mutation.run", name: "order", args: [order] }).then(
        () => answered.push(order),
        () => {},
      );
    }
    while (sent.size < before + count) await new Promise(setImmediate);
    await product.crashAndRestart();
  }

  await until(async () => expect((await owner.json("GET", `${project.path}/apps/live/jobs`)).jobs).toEqual([]));
  const client = await connect(url);
  const steps: string[] = (await client.must({ op: "query.subscribe", name: "steps", args: [] })).data;
  client.close();
  const placed = steps.flatMap((step) => (step.endsWith(" placed") ? step.split(" ")[0] : []));
  expect(placed).toEqual(expect.arrayContaining(answered));
  const expected = [...new Set(placed)].flatMap((order) =>
    ["placed", "packed", "sent", "billed"].map((step) => `${order} ${step}`),
  );
  expect(steps.toSorted()).toEqual(expected.toSorted());
  expect([...sent].map(([order, keys]) => [order, keys.size]).toSorted()).toEqual(
    placed.map((order) => [order, 1]).toSorted(),
  );
  expect(faults).toEqual([]);
});

it("runs a job that fell due while it was down, with no visitor", async () => {
  const client = await connect(url);
  const at = Date.now() + 1500;
  await client.must({ op: "mutation.run", name: "order", args: ["unvisited", at] });
  await product.crashAndRestart({}, () => until(() => expect(Date.now()).toBeGreaterThan(at)));
  await until(() => expect(sent.has("unvisited")).toBe(true));
});

it("keeps a Preview private when its alarm alone has woken it", async () => {
  await project.run("build");
  const previewUrl = new URL((await project.detail()).previewUrl, url).href;
  const at = Date.now() + 1500;
  await (await connect(previewUrl)).must({ op: "mutation.run", name: "order", args: ["previewed", at] });
  await product.crashAndRestart({}, () => until(() => expect(Date.now()).toBeGreaterThan(at)));
  await until(() => expect(sent.has("previewed")).toBe(true));
  const statusAt = async (url: string) => (await fetch(`${url}__lakebed/auth/session`, { method: "POST" })).status;
  expect([await statusAt(previewUrl), await statusAt(previewUrl.replace(/.\/$/, "_/"))]).toEqual([200, 404]);
});

it("runs a cron on the real alarm after a kill, with no visitor", { tags: ["slow"] }, async () => {
  const server = await project.read("server/index.ts");
  const tick = `fetch("${site.origin}", { method: "POST", body: JSON.stringify(["cron", ctx.job.key]) })`;
  const crons = `crons: { tick: cron("* * * * *", (ctx) => ${tick}) }, jobs: {`;
  await project.write({
    "server/index.ts": server.replace("capsule, job", "capsule, cron, job").replace("jobs: {", crons),
  });
  await project.run("deploy --force");
  await product.crashAndRestart();
  sent.delete("cron");
  await until(() => expect(sent.has("cron")).toBe(true));
});
