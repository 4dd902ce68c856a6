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

/** The same files, moved up to `capsule/*`. */
export const movedUp = (files: Record<string, string>) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replaceAll('"lakebed/', '"capsule/')]));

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
    finish: mutation(async (ctx, id: string, done: boolean) => {
      const todo = await ctx.db.todos.get(id);
      if (todo && todo.ownerId !== ctx.auth.userId) throw new Error("Not your todo");
      return ctx.db.todos.update(id, { done });
    }),
  },
  endpoints: {
    count: endpoint({ method: "GET", path: "/api/count" }, async (ctx) => json({ count: await ctx.db.todos.withIndex("by_creation").count() })),
  },
`;

export const TODO_CLIENT = `import { createClient, Link, Route, Routes, useAuth } from "lakebed/client";
import { useState } from "preact/hooks";
import type app from "../server/index";

const { useQuery, useMutation } = createClient<typeof app>();

function Todos() {
  const todos = useQuery("mine");
  const add = useMutation("add");
  const finish = useMutation("finish");
  const [text, setText] = useState("");
  return (
    <>
      <form onSubmit={async (event) => { event.preventDefault(); await add(text); setText(""); }}>
        <label>New todo <input value={text} onInput={(event) => setText(event.currentTarget.value)} /></label>
        <button>Add</button>
      </form>
      <ul>
        {todos?.map((todo) => (
          <li key={todo.id}>
            <label><input type="checkbox" checked={todo.done} onChange={(event) => finish(todo.id, event.currentTarget.checked)} /> {todo.text}</label>
          </li>
        ))}
      </ul>
    </>
  );
}

export function App() {
  const { displayName } = useAuth();
  return (
    <main class="bg-emerald-50">
      <h1>Todos of {displayName}</h1>
      <Link to="/about">About</Link>
      <Routes>
        <Route path="/" element={<Todos />} />
        <Route path="/about" element={<p>A small list.</p>} />
      </Routes>
    </main>
  );
}
`;

export const todoFiles = (others = {}) => capsuleFiles(TODO_SERVER, { "client/index.tsx": TODO_CLIENT, ...others });
