import { setTimeout as sleep } from "node:timers/promises";
import { BLANK_CLIENT } from "../../test/support/capsules.ts";
import { serveLoopback } from "../../test/support/loopback.ts";
import { compare, timed } from "./measure.ts";
import { deploy, type Rig } from "./rig.ts";
import { connect } from "./socket.ts";

const JOBS = Number(process.env.JOBS ?? 10_000);
const POLL_MS = 25;

const SERVER = `import { capsule, job, mutation, query, string, table } from "capsule/server";
export default capsule({
  schema: { notes: table({ text: string() }) },
  queries: { count: query((ctx) => ctx.db.notes.withIndex("by_creation").count()) },
  mutations: {
    queue: mutation(async (ctx, site: string) => {
      for (let n = 0; n < 1000; n++) await ctx.jobs.add("note", [n, site]);
    }),
  },
  jobs: {
    note: job(async (ctx, n: number, site: string) => {
      const text = site ? await (await fetch(site, { method: "POST", body: ctx.job.key })).text() : "Job " + n;
      await ctx.transaction((tx) => tx.db.notes.insert({ text }));
    }),
  },
});`;

/** From the moment that a full queue may start, until its last job has committed. */
export async function queuedJobs(rig: Rig): Promise<void> {
  const site = await serveLoopback(() => new Response("Sent"), []);
  const project = await rig.projectOf({ "server/index.ts": SERVER, "client/index.tsx": BLANK_CLIENT });
  await rig.owner.json("PUT", `${project.path}/allowed-hosts`, { hosts: [new URL(site.origin).host] });
  const client = await connect(await deploy(project));
  const jobs = `${project.path}/apps/live/jobs`;
  const rows = async () => (await rig.owner.json("GET", `${project.path}/apps/live/tables`)).tables[0].rows;
  const bare = `${rig.origin}/bare-jobs/queue`;

  const kinds = { "call a server and write a row": site.origin, "only write a row": "" };
  for (const [work, url] of Object.entries(kinds)) {
    async function ours(): Promise<number> {
      await rig.owner.json("POST", `${jobs}/pause`);
      const wanted = (await rows()) + JOBS;
      for (let n = 0; n < JOBS; n += 1000) await client.must({ op: "mutation.run", name: "queue", args: [url] });
      return timed(async () => {
        await rig.owner.json("POST", `${jobs}/resume`);
        while ((await rows()) < wanted) await sleep(POLL_MS);
      });
    }
    async function baseline(): Promise<number> {
      await fetch(bare, { method: "POST", body: JSON.stringify({ count: JOBS, site: url }) });
      return timed(async () => {
        await fetch(bare, { method: "PUT", body: JSON.stringify({ count: 0 }) });
        while (await (await fetch(bare)).json()) await sleep(POLL_MS);
      });
    }
    const name = `${JOBS.toLocaleString("en-US")} queued jobs that ${work}`;
    await compare({ work: name, target: 3, rounds: 3, warmUps: 0, ours, baseline });
  }
  client.close();
  site.stop();
}
