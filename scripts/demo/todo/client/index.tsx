import { createClient } from "lakebed/client";
import { useState } from "preact/hooks";
import type app from "../server/index";
import { Alert } from "./ui/alert";
import { AppShell } from "./ui/app-shell";
import { Button } from "./ui/button";
import { EmptyState } from "./ui/empty-state";
import { Checkbox, Input } from "./ui/field";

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
    <AppShell
      brand={<h1 class="text-3xl font-bold tracking-tight">Todos</h1>}
      actions={
        <p class="text-sm text-muted-foreground">
          {todos ? `${todos.filter(({ done }) => !done).length} left` : "Loading…"}
        </p>
      }
      class="grid content-start gap-5"
    >
      <form class="flex gap-2" onSubmit={submit}>
        <Input
          aria-label="New todo"
          placeholder="What needs doing?"
          value={title}
          onInput={(event) => setTitle(event.currentTarget.value)}
        />
        <Button type="submit">Add</Button>
      </form>
      <Alert>{error}</Alert>
      {todos?.length === 0 && <EmptyState title="Nothing to do yet." description="Only you will see what you add." />}
      <ul class="divide-y">
        {todos?.map((todo) => (
          <li key={todo.id} class="flex items-center gap-3 py-2">
            <Checkbox
              label={todo.title}
              checked={todo.done}
              onChange={() => attempt(toggle(todo.id))}
              class="flex-1 has-checked:text-muted-foreground has-checked:line-through"
            />
            <Button variant="ghost" size="sm" onClick={() => attempt(remove(todo.id))}>
              Delete
            </Button>
          </li>
        ))}
      </ul>
    </AppShell>
  );
}
