import { createClient } from "lakebed/client";
import type app from "../server/index";
import "./ui/kit.css";
import "./styles.css";

const { useQuery } = createClient<typeof app>();

export function App() {
  const greeting = useQuery("greeting");
  return (
    <main class="grid min-h-dvh place-content-center gap-2 p-6 text-center">
      <div aria-hidden="true" class="mb-6 grid h-44 w-64 grid-cols-3 grid-rows-[1.25rem_1fr_2.5rem] gap-2">
        <div class="col-span-3 rounded-md bg-primary" />
        <div class="row-span-2 rounded-md bg-accent" />
        <div class="col-span-2 rounded-md border border-dashed border-input" />
        <div class="rounded-md bg-accent" />
        <div class="rounded-md bg-accent" />
      </div>
      <h1 class="font-heading text-3xl font-semibold tracking-tight">New app</h1>
      <p class="text-muted-foreground">{greeting ?? "Loading…"}</p>
    </main>
  );
}
