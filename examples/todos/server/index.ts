import { boolean, capsule, mutation, type QueryServerContext, query, string, table, userId } from "lakebed/server";
import { MAX_TEXT_LENGTH, MAX_TODOS } from "../shared/limits";
import { checkedText } from "./checks";

const schema = {
  todos: table({ text: string(), done: boolean().default(false), ownerId: userId() }).index("by_owner", ["ownerId"]),
};

type Context = QueryServerContext<typeof schema>;

function myTodos(ctx: Context) {
  const me = ctx.auth.requireIdentity().userId;
  return ctx.db.todos.withIndex("by_owner", (q) => q.eq("ownerId", me));
}

/** Someone else's todo gets the same answer as one that does not exist. */
async function myTodo(ctx: Context, id: unknown) {
  const todo = typeof id === "string" ? await ctx.db.todos.get(id) : null;
  if (todo?.ownerId !== ctx.auth.requireIdentity().userId) throw new Error("There is no such todo");
  return todo;
}

export default capsule({
  name: "Todos",
  schema,
  queries: {
    todos: query((ctx) => myTodos(ctx).take(MAX_TODOS)),
  },
  mutations: {
    add: mutation(async (ctx, input: string) => {
      const text = checkedText(input, "A todo", MAX_TEXT_LENGTH);
      if ((await myTodos(ctx).take(MAX_TODOS)).length >= MAX_TODOS)
        throw new Error(`A list holds at most ${MAX_TODOS} todos`);
      const todo = await ctx.db.todos.insert({ text, ownerId: ctx.auth.requireIdentity().userId });
      return todo.id;
    }),
    setDone: mutation(async (ctx, id: string, done: boolean) => {
      if (typeof done !== "boolean") throw new Error("Done is true or false");
      await ctx.db.todos.update((await myTodo(ctx, id)).id, { done });
    }),
    remove: mutation(async (ctx, id: string) => {
      await ctx.db.todos.delete((await myTodo(ctx, id)).id);
    }),
    clearDone: mutation(async (ctx) => {
      for (const todo of await myTodos(ctx).collect()) {
        if (todo.done) await ctx.db.todos.delete(todo.id);
      }
    }),
  },
});
