import { setTimeout as sleep } from "node:timers/promises";
import { BLANK_CLIENT } from "../../../test/support/capsules.ts";
import { deploy } from "../rig.ts";
import { connect } from "../socket.ts";
import { type Scenario, SHORT_WAIT_MS } from "./scenario.ts";

const SERVER = `import { capsule, job, mutation, string, table } from "capsule/server";
export default capsule({
  schema: { notes: table({ text: string() }) },
  mutations: {
    queue: mutation(async (ctx, at?: number) => {
      for (let n = 0; n < 1000; n++) await ctx.jobs.add("note", [n], { at });
    }),
  },
  jobs: { note: job((ctx, n: number) => ctx.transaction((tx) => tx.db.notes.insert({ text: "Job " + n }))) },
});`;

const IN_A_YEAR = Date.now() + 365 * 24 * 60 * 60 * 1000;

const queued = (what: "run" | "listed and cancelled", thousands: number): Scenario => ({
  name: (scale) => `${(thousands * scale * 1000).toLocaleString("en-US")} queued jobs are ${what}`,
  maxWaitMs: SHORT_WAIT_MS,
  async prepare(rig, scale, cleanUp) {
    const project = await rig.projectOf({ "server/index.ts": SERVER, "client/index.tsx": BLANK_CLIENT });
    const client = await connect(await deploy(project));
    cleanUp.defer(client.close);
    const call = (method: string, route: string, body?: object) =>
      rig.owner.json(method, `${project.path}/apps/live/jobs${route}`, body);
    await call("POST", "/pause");
    for (let n = 0; n < thousands * scale; n++)
      await client.must({ op: "mutation.run", name: "queue", args: what === "run" ? [] : [IN_A_YEAR] });
    return async () => {
      await call("POST", "/resume");
      await call("GET", "");
      if (what !== "run") await call("POST", "/cancel", { state: "queued" });
      while ((await call("GET", "")).jobs.length > 0) await sleep(200);
      return undefined;
    };
  },
});

export const scenarios = [queued("run", 1), queued("listed and cancelled", 10)];
