import type { createClient } from "./client.ts";

export const INVITATION = `BEGIN:VCALENDAR
VERSION:2.0
PRODID:-//Studio//EN
METHOD:REQUEST
BEGIN:VEVENT
UID:1@example.com
DTSTAMP:20310101T090000Z
DTSTART:20310501T090000Z
SUMMARY:Yoga com João
END:VEVENT
END:VCALENDAR
`;

/** An app that sends whatever it is given, from each kind of handler. It declares no job unless `more` does. */
export const mailFiles = (more = "", name = "Studio") => ({
  "server/index.ts": `import { action, capsule, type EmailMessage, endpoint, job, json, mutation, query, string, table } from "capsule/server";

export default capsule({
  name: ${JSON.stringify(name)},
  schema: { notes: table({ text: string() }) },
  queries: { notes: query((ctx) => ctx.db.notes.withIndex("by_creation").take(100)) },
  mutations: {
    send: mutation(async (ctx, ...messages: EmailMessage[]) => {
      await ctx.db.notes.insert({ text: "sent" });
      for (const message of messages) await ctx.email.send(message);
    }),
    regret: mutation(async (ctx, message: EmailMessage) => {
      await ctx.email.send(message);
      throw new Error("On second thoughts");
    }),
    many: mutation(async (ctx, count: number) => {
      for (let sent = 0; sent < count; sent += 50) {
        const to = Array.from({ length: Math.min(50, count - sent) }, (_, index) => \`p\${sent + index}@example.com\`);
        await ctx.email.send({ to, subject: "News", text: "News" });
      }
    }),
    later: mutation((ctx, job: string, ...args: unknown[]) => ctx.jobs.add(job, args)),
    attach: mutation((ctx, to: string, size: number) => {
      const content = size > 1000 ? new Uint8Array(size).fill(7) : new Uint8Array(size).map((_, index) => index);
      return ctx.email.send({ to, subject: "Bytes", text: "See the file", attachments: [{ filename: "a.bin", content }] });
    }),
  },
  actions: {
    each: action((ctx, ...messages: EmailMessage[]) => Promise.all(messages.map((message) => ctx.email.send(message)))),
    relay: action(async (ctx, to: string) => {
      await ctx.email.send({ to, subject: "From an action", text: "Hello" });
      await ctx.transaction((tx) => tx.email.send({ to, subject: "From tx", text: "Hello" }));
      await ctx.transaction(async (tx) => {
        await tx.email.send({ to, subject: "Rolled back", text: "Hello" });
        throw new Error("No");
      });
    }),
  },
${more}});
`,
  "client/index.tsx": `import { createClient } from "capsule/client";
import type app from "../server/index";

const { useMutation } = createClient<typeof app>();

export function App() {
  const send = useMutation("send");
  const greet = () => send({ to: "ann@example.com", subject: "Welcome", text: "Hello, Ann" });
  return <button type="button" onClick={greet}>Greet</button>;
}
`,
});

/** The mail of a project's app, as the workbench sees it. */
export function mailOf(
  owner: ReturnType<typeof createClient>,
  project: { path: string },
  app: "live" | "preview" = "live",
) {
  const path = `${project.path}/apps/${app}/mail`;
  const call = (method: string, route: string, body?: unknown) => owner.json(method, path + route, body);
  return { path, call, list: (query = "") => call("GET", query), read: (id: number) => call("GET", `/${id}`) };
}
