import { createClient } from "lakebed/client";
import type app from "../server/index";

const { useQuery } = createClient<typeof app>();

export function App() {
  const greeting = useQuery("greeting");
  return (
    <main class="grid min-h-screen place-content-center gap-2 bg-stone-50 p-6 text-center">
      <h1 class="text-2xl font-semibold tracking-tight text-stone-900">New app</h1>
      <p class="text-stone-600">{greeting ?? "Loading…"}</p>
    </main>
  );
}
