import { boolean, capsule, endpoint, json, mutation, query, string, table, userId } from "lakebed/server";

export default capsule({
  name: "Todos",
  schema: {
    todos: table({ title: string(), done: boolean().default(false), ownerId: userId() }).index("by_owner", ["ownerId"]),
  },
  queries: {
    todos: query((ctx) => {
      const me = ctx.auth.requireIdentity().userId;
      return ctx.db.todos.withIndex("by_owner", (q) => q.eq("ownerId", me)).take(200);
    }),
  },
  mutations: {
    add: mutation(async (ctx, title: string) => {
      if (typeof title !== "string" || !title.trim() || title.length > 200)
        throw new Error("Write 1 to 200 characters.");
      return ctx.db.todos.insert({ title: title.trim(), ownerId: ctx.auth.requireIdentity().userId });
    }),
    toggle: mutation(async (ctx, id: string) => {
      const todo = await ctx.db.todos.get(id);
      if (!todo || todo.ownerId !== ctx.auth.requireIdentity().userId) throw new Error("No such todo.");
      await ctx.db.todos.update(id, { done: !todo.done });
    }),
    remove: mutation(async (ctx, id: string) => {
      const todo = await ctx.db.todos.get(id);
      if (!todo || todo.ownerId !== ctx.auth.requireIdentity().userId) throw new Error("No such todo.");
      await ctx.db.todos.delete(id);
    }),
  },
  endpoints: {
    stats: endpoint({ method: "GET", path: "/api/stats" }, async (ctx) =>
      json({ todos: await ctx.db.todos.withIndex("by_creation").count() }),
    ),
  },
});
