export const BLANK_CLIENT = "export function App() { return <p>Hello</p>; }";

/** A capsule's files. `body` goes inside `capsule({ ... })`, and `above` before it. */
export const capsuleFiles = (body: string, others: Record<string, string | Uint8Array> = {}, above = "") => ({
  "server/index.ts": `import { action, boolean, capsule, empty, endpoint, id, json, mutation, number, query, redirect, string, table, text, userId } from "lakebed/server";
${above}
export default capsule({${body}});
`,
  "client/index.tsx": BLANK_CLIENT,
  ...others,
});

export const TODO_SERVER = `
  name: "Todos",
  schema: { todos: table({ text: string(), done: boolean().default(false), ownerId: userId() }).index("by_owner", ["ownerId"]) },
  queries: {
    mine: query((ctx) => ctx.db.todos.withIndex("by_owner", (q) => q.eq("ownerId", ctx.auth.requireIdentity().userId)).collect()),
  },
  mutations: {
    add: mutation(async (ctx, text: string) => {
      if (text.trim() === "") throw new Error("Write something first");
      return (await ctx.db.todos.insert({ text, ownerId: ctx.auth.requireIdentity().userId })).id;
    }),
    finish: mutation((ctx, id: string, done: boolean) => ctx.db.todos.update(id, { done })),
  },
  endpoints: {
    count: endpoint({ method: "GET", path: "/api/count" }, async (ctx) => json({ count: await ctx.db.todos.withIndex("by_creation").count() })),
  },
`;
