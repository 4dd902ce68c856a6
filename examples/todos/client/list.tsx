import { useState } from "preact/hooks";
import { MAX_TEXT_LENGTH } from "../shared/limits";
import { useMutation, useQuery } from "./api";
import { Button } from "./ui/button";
import { EmptyState, Skeleton } from "./ui/empty-state";
import { Checkbox, Input } from "./ui/field";
import { CROSS, Icon } from "./ui/icon";
import { Tabs } from "./ui/tabs";
import { toast } from "./ui/toast";

const FILTERS = ["All", "Open", "Done"] as const;

const WHEN_EMPTY = {
  All: { title: "Nothing to do yet", description: "Write the first thing on the line above." },
  Open: { title: "All done", description: "The rest of the day is yours." },
  Done: { title: "Nothing ticked off", description: "Start with the smallest one." },
};

const report = (failure: Error) => toast.error(failure.message);

function NewTodo() {
  const add = useMutation("add");
  const [text, setText] = useState("");

  function submit(event: Event) {
    event.preventDefault();
    // Cleared at once, so that the next todo can be typed during the round trip.
    setText("");
    add(text).catch((failure) => {
      setText((typed) => typed || text);
      report(failure);
    });
  }

  return (
    <form onSubmit={submit} class="flex h-12 items-center gap-2 pr-3">
      <Icon d="M12 5v14M5 12h14" class="mr-3 ml-4 size-5 text-primary" />
      <Input
        aria-label="New todo"
        placeholder="What needs doing?"
        maxLength={MAX_TEXT_LENGTH}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        class="border-0 bg-transparent px-3"
      />
      <Button type="submit" size="sm" class="rounded-full px-4">
        Add
      </Button>
    </form>
  );
}

export function List() {
  const todos = useQuery("todos");
  const setDone = useMutation("setDone");
  const remove = useMutation("remove");
  const clearDone = useMutation("clearDone");
  const [filter, setFilter] = useState<(typeof FILTERS)[number]>("All");
  const shown = todos?.filter((todo) => filter === "All" || todo.done === (filter === "Done"));

  const clear = todos?.some((todo) => todo.done) && (
    <Button variant="ghost" size="sm" class="text-muted-foreground" onClick={() => clearDone().catch(report)}>
      Clear done
    </Button>
  );

  return (
    <Tabs label="Show" tabs={FILTERS} value={filter} onChange={setFilter} actions={clear} class="gap-0 pb-8">
      <div class="ruled min-h-96 lg:min-h-132">
        <NewTodo />
        {!shown && <Skeleton class="mt-4 mr-24 ml-17 auto-rows-[1rem] gap-8" />}
        {shown?.length === 0 && (
          <EmptyState
            {...WHEN_EMPTY[todos?.length ? filter : "All"]}
            class="items-start gap-0 pt-12 pr-2 pl-17 text-left *:leading-12"
          />
        )}
        <ul>
          {shown?.map((todo) => (
            <li key={todo.id} class="group flex items-start pr-3">
              <Checkbox
                label={todo.text}
                checked={todo.done}
                onChange={() => setDone(todo.id, !todo.done).catch(report)}
                class="flex-1 grid-cols-[3.25rem_1fr] items-start gap-x-4 leading-12 decoration-primary decoration-[1.5px] *:first:mt-3 has-checked:text-muted-foreground has-checked:line-through"
              />
              <Button
                variant="ghost"
                size="icon"
                aria-label={`Delete ${todo.text}`}
                onClick={() => remove(todo.id).catch(report)}
                class="mt-1.5 text-input group-hover:text-foreground"
              >
                <Icon d={CROSS} />
              </Button>
            </li>
          ))}
        </ul>
      </div>
    </Tabs>
  );
}
