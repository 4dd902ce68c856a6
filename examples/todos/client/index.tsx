import { createClient } from "lakebed/client";
import { useState } from "preact/hooks";
import type app from "../server/index";
import { MAX_TEXT_LENGTH } from "../shared/limits";
import { useAttempt } from "./use-attempt";

const { useQuery, useMutation } = createClient<typeof app>();

const FILTERS = ["All", "Open", "Done"] as const;

function NewTodo() {
  const add = useMutation("add");
  const { attempt, error } = useAttempt();
  const [text, setText] = useState("");

  function submit(event: Event) {
    event.preventDefault();
    // Cleared at once, so that the next todo can be typed during the round trip.
    setText("");
    attempt(() =>
      add(text).catch((failure) => {
        setText((typed) => typed || text);
        throw failure;
      }),
    );
  }

  return (
    <form onSubmit={submit}>
      <div class="flex gap-2 rounded-2xl bg-white p-2 shadow-sm ring-1 ring-slate-200 focus-within:ring-2 focus-within:ring-indigo-500">
        <input
          aria-label="New todo"
          placeholder="What needs doing?"
          maxLength={MAX_TEXT_LENGTH}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          class="min-w-0 flex-1 px-3 outline-none placeholder:text-slate-500"
        />
        <button
          type="submit"
          class="cursor-pointer rounded-xl bg-indigo-600 px-5 py-2.5 font-medium text-white hover:bg-indigo-700"
        >
          Add
        </button>
      </div>
      {error && (
        <p role="alert" class="mt-2 px-2 text-sm text-red-700">
          {error}
        </p>
      )}
    </form>
  );
}

export function App() {
  const todos = useQuery("todos");
  const setDone = useMutation("setDone");
  const remove = useMutation("remove");
  const clearDone = useMutation("clearDone");
  const { attempt, error } = useAttempt();
  const [filter, setFilter] = useState<(typeof FILTERS)[number]>("All");

  const total = todos?.length ?? 0;
  const finished = todos?.filter((todo) => todo.done).length ?? 0;
  const shown = todos?.filter((todo) => filter === "All" || todo.done === (filter === "Done"));

  return (
    <div class="min-h-screen bg-linear-to-b from-indigo-50 to-slate-50 to-40% text-slate-900">
      <main class="mx-auto flex max-w-xl flex-col gap-5 px-5 py-12 sm:py-16">
        <header>
          <div class="flex items-baseline justify-between">
            <h1 class="text-4xl font-bold tracking-tight">Todos</h1>
            <p class="text-sm text-slate-600">
              {total > 0 ? `${finished} of ${total} done` : "Only you see this list"}
            </p>
          </div>
          <div class="mt-4 h-1.5 overflow-hidden rounded-full bg-indigo-100">
            <div
              class="h-full bg-indigo-600 transition-[width]"
              style={{ width: `${(100 * finished) / (total || 1)}%` }}
            />
          </div>
        </header>

        <NewTodo />

        <section class="overflow-hidden rounded-2xl bg-white shadow-sm ring-1 ring-slate-200">
          <div class="flex items-center gap-1 border-b border-slate-100 p-2 text-sm">
            {FILTERS.map((name) => (
              <button
                key={name}
                type="button"
                aria-pressed={name === filter}
                onClick={() => setFilter(name)}
                class="cursor-pointer rounded-lg px-3 py-1.5 font-medium text-slate-600 hover:bg-slate-100 aria-pressed:bg-indigo-50 aria-pressed:text-indigo-700"
              >
                {name}
              </button>
            ))}
            {finished > 0 && (
              <button
                type="button"
                onClick={() => attempt(() => clearDone())}
                class="ml-auto cursor-pointer px-3 py-1.5 text-slate-600 hover:text-slate-900"
              >
                Clear done
              </button>
            )}
          </div>
          <ul class="divide-y divide-slate-100">
            {shown?.map((todo) => (
              <li key={todo.id} class="flex items-center pr-2 hover:bg-slate-50">
                <label class="flex min-w-0 flex-1 cursor-pointer items-center gap-3 px-5 py-3.5">
                  <input
                    type="checkbox"
                    checked={todo.done}
                    onChange={() => attempt(() => setDone(todo.id, !todo.done))}
                    class="size-4.5 shrink-0 accent-indigo-600"
                  />
                  <span class={`wrap-anywhere ${todo.done ? "text-slate-500 line-through" : ""}`}>{todo.text}</span>
                </label>
                <button
                  type="button"
                  aria-label={`Delete ${todo.text}`}
                  onClick={() => attempt(() => remove(todo.id))}
                  class="size-9 cursor-pointer rounded-lg text-xl text-slate-400 hover:bg-red-50 hover:text-red-700"
                >
                  ×
                </button>
              </li>
            ))}
          </ul>
          {!shown?.length && (
            <p class="px-5 py-12 text-center text-slate-500">
              {!shown ? "Loading…" : total === 0 ? "Nothing to do yet. Add your first todo." : "Nothing here."}
            </p>
          )}
        </section>
        {error && (
          <p role="alert" class="px-2 text-sm text-red-700">
            {error}
          </p>
        )}
      </main>
    </div>
  );
}
