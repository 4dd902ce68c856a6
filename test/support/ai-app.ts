import { BLANK_CLIENT } from "./capsules.ts";

/** The start of a PNG, which is all that tells its type. */
export const PNG = Buffer.from("89504e470d0a1a0a0000000d494844520000000100000001", "hex");
export const PNG_URL = `data:image/png;base64,${PNG.toString("base64")}`;

/** An app that passes its callers' options to `ctx.ai.generate`, from each kind of handler. `body` adds to it. */
export const aiApp = (body = "") => ({
  "server/index.ts": `import { action, capsule, cron, endpoint, job, json, mutation, query, string, table } from "capsule/server";
import type { JobContext } from "capsule/server";
const ask = (ctx: Pick<JobContext, "ai">, options: object) =>
  ctx.ai.generate(options).then((value) => ({ value }), (error: Error) => ({ error: error.message }));
export default capsule({
  schema: { notes: table({ text: string() }) },
  queries: { notes: query(async (ctx) => (await ctx.db.notes.withIndex("by_creation").collect()).map(({ text }) => JSON.parse(text))) },
  mutations: { later: mutation((ctx, options: object, hops?: number) => ctx.jobs.add("note", [options, hops ?? 0])) },
  actions: {
    ask: action((ctx, options: object) => ask(ctx, options)),
    askLong: action((ctx, bytes: number) => ask(ctx, { prompt: "x".repeat(bytes) })),
    leave: action(async (ctx) => {
      void ask(ctx, { prompt: "Hi" });
      while ((await ctx.db.notes.withIndex("by_creation").count()) === 0) await new Promise((go) => setTimeout(go, 20));
    }),
    env: action((ctx) => ctx.env),
  },
  endpoints: {
    ask: endpoint({ method: "POST", path: "/ask", action: true }, async (ctx, req) => json(await ask(ctx, await req.json()))),
    note: endpoint({ method: "POST", path: "/note" }, async (ctx) => json(await ctx.db.notes.insert({ text: "0" }))),
  },
  jobs: {
    note: job(async (ctx, options: object, hops: number) => {
      if (hops > 0) return ctx.jobs.add("note", [options, hops - 1]);
      const text = JSON.stringify(await ask(ctx, options));
      await ctx.transaction((tx) => tx.db.notes.insert({ text }));
    }),
  },
  crons: { yearly: cron("0 0 1 7 *", (ctx) => ctx.jobs.add("note", [{ prompt: "Hi" }, 0])) },
${body}});
`,
  "client/index.tsx": BLANK_CLIENT,
});
