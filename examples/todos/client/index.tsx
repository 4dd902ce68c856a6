import { ErrorBoundary } from "lakebed/client";
import { useQuery } from "./api";
import { List } from "./list";
import { Toaster } from "./ui/toast";
import "./styles.css";

const MAX_STROKES = 25;

/** A stroke for each todo, in fives, and in ink once it is done. */
function Tally() {
  const todos = useQuery("todos") ?? [];
  const finished = todos.filter((todo) => todo.done).length;
  const strokes = Math.min(todos.length, MAX_STROKES);
  const inked = Math.floor((finished * strokes) / (todos.length || 1));
  return (
    <div class="flex items-center justify-between gap-3 border-t border-input/40 pt-3 lg:flex-col lg:items-start lg:pt-5">
      <span role="status" class="w-32 shrink-0 font-heading text-2xl whitespace-nowrap lg:text-3xl">
        {todos.length > 0 ? `${finished} of ${todos.length} done` : "A clean page"}
      </span>
      <svg
        aria-hidden="true"
        viewBox="0 0 240 32"
        preserveAspectRatio="xMinYMid"
        class="h-8 w-full min-w-0 stroke-[2.5] lg:h-10"
      >
        {Array.from({ length: strokes }, (_, at) => {
          const x = 6 + Math.floor(at / 5) * 48 + (at % 5) * 8;
          const d = at % 5 === 4 ? `M${x - 36} 24l33-15` : `M${x} ${3 + (at % 2)}l${(at % 3) - 1} 25`;
          return (
            <path key={at} d={d} stroke-linecap="round" class={at < inked ? "stroke-primary" : "stroke-input/50"} />
          );
        })}
      </svg>
    </div>
  );
}

export function App() {
  return (
    <main class="mx-auto grid max-w-xl grid-cols-1 gap-x-20 gap-y-5 px-4 py-8 lg:max-w-5xl lg:grid-cols-[19rem_minmax(0,1fr)] lg:py-20">
      <header class="grid grid-cols-1 content-start gap-4 px-1 lg:gap-6">
        <h1 class="font-heading text-7xl/none tracking-tight lg:text-9xl/none">
          Todos
          <span aria-hidden="true" class="text-primary">
            .
          </span>
        </h1>
        <p class="text-muted-foreground lg:text-lg">
          One page for everything on your mind. Only you can see it, and it keeps up in every tab.
        </p>
        <ErrorBoundary fallback={() => null}>
          <Tally />
        </ErrorBoundary>
      </header>
      <div class="relative self-start rounded-lg bg-card shadow-[0_1px_2px_#0002,0_6px_0_-3px_var(--card),0_7px_2px_-3px_#0002,0_24px_40px_-20px_#0004] before:pointer-events-none before:absolute before:inset-y-0 before:left-13 before:w-px before:bg-primary/40">
        <ErrorBoundary>
          <List />
        </ErrorBoundary>
      </div>
      <Toaster />
    </main>
  );
}
