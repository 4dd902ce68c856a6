import { runDurableObjectAlarm } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, vi } from "vitest";
import { appHostName } from "../../src/protocol/objects.ts";
import { BLANK_CLIENT } from "./capsules.ts";
import { owner } from "./worker.ts";

/** A `capsule/*` app with a table `notes`, which the query `notes` lists. `body` goes inside `capsule({ ... })`. */
export const notesApp = (body: string, fields = "") => ({
  "server/index.ts": `import { action, capsule, cron, endpoint, job, json, mutation, number, query, string, table } from "capsule/server";
export default capsule({
  schema: { notes: table({ text: string(), ${fields} }) },
  queries: { notes: query(async (ctx) => (await ctx.db.notes.withIndex("by_creation").collect()).map(({ text }) => text)) },
${body}});
`,
  "client/index.tsx": BLANK_CLIENT,
});

/** The jobs of a project's app, as the workbench sees them. */
export function jobsOf(project, app: "live" | "preview" = "live") {
  const path = `${project.path}/apps/${app}`;
  const call = (method: string, route: string, body?: unknown) => owner.json(method, path + route, body);
  const list = () => call("GET", "/jobs");
  /** Waits until no job is running or due. */
  async function settled() {
    const isBusy = ({ state, at }) => state === "running" || (state === "queued" && Date.parse(at) <= Date.now());
    const isDone = ({ pausedBy, jobs }) => pausedBy !== undefined || !jobs.some(isBusy);
    for (let polls = 0; !isDone(await list()); polls++) {
      expect(polls).toBeLessThan(3000);
      await scheduler.wait(10);
    }
    return list();
  }
  return {
    call,
    list,
    settled,
    notes: async () => (await call("GET", "/tables/notes?limit=100")).rows.map(({ text }) => text).reverse(),
    /** Sets the isolate's clock, and rings the app's alarm if it is set. Its real time is years away. */
    async ringAt(time: string | number) {
      vi.setSystemTime(time);
      await runDurableObjectAlarm(env.APP_HOSTS.getByName(appHostName(project.id, app)));
      return settled();
    },
  };
}
