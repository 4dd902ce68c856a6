import { createClient } from "lakebed/client";
import { useState } from "preact/hooks";
import type app from "../server/index";

const { useQuery, useMutation } = createClient<typeof app>();

export function App() {
  const todos = useQuery("todos");
  const add = useMutation("add");
  const toggle = useMutation("toggle");
  const remove = useMutation("remove");
  const [title, setTitle] = useState("");
  const [error, setError] = useState("");

  function attempt(change: Promise<unknown>) {
    setError("");
    change.catch((failure: Error) => setError(failure.message));
  }

  function submit(event: Event) {
    event.preventDefault();
    attempt(add(title));
    setTitle("");
  }

  return (
    <main class="min-h-screen bg-indigo-50 px-4 py-12 text-slate-900">
      <div class="mx-auto grid max-w-md gap-5 rounded-2xl bg-white p-6 shadow-sm">
        <header class="flex items-baseline justify-between">
          <h1 class="text-3xl font-bold tracking-tight">Todos</h1>
          <p class="text-sm text-slate-600">
            {todos ? `${todos.filter(({ done }) => !done).length} left` : "Loading…"}
          </p>
        </header>
        <form class="flex gap-2" onSubmit={submit}>
          <input
            aria-label="New todo"
            placeholder="What needs doing?"
            class="min-w-0 flex-1 rounded-lg border border-slate-300 px-3 py-2 focus:outline-indigo-600"
            value={title}
            onInput={(event) => setTitle(event.currentTarget.value)}
          />
          <button type="submit" class="rounded-lg bg-indigo-600 px-4 font-medium text-white hover:bg-indigo-700">
            Add
          </button>
        </form>
        {error && (
          <p role="alert" class="text-sm text-red-700">
            {error}
          </p>
        )}
        {todos?.length === 0 && <p class="py-6 text-center text-slate-600">Nothing to do yet.</p>}
        <ul class="divide-y divide-slate-100">
          {todos?.map((todo) => (
            <li key={todo.id} class="flex items-center gap-3 py-3">
              <label class="flex min-w-0 flex-1 items-center gap-3">
                <input
                  type="checkbox"
                  class="size-5 accent-indigo-600"
                  checked={todo.done}
                  onChange={() => attempt(toggle(todo.id))}
                />
                <span class={todo.done ? "text-slate-500 line-through" : ""}>{todo.title}</span>
              </label>
              <button
                type="button"
                class="text-sm text-slate-600 hover:text-red-700"
                onClick={() => attempt(remove(todo.id))}
              >
                Delete
              </button>
            </li>
          ))}
        </ul>
      </div>
    </main>
  );
}
