// A public page with data, for the benchmarks of a first visit.
import type { Files } from "./capsules.ts";

export const BOOKS = Array.from({ length: 20 }, (_, n) => ({
  id: `book-${n}`,
  title: `Field notes, volume ${n + 1}`,
  blurb: `What the ${n + 1} seasons taught about soil, water and patience, with ${n * 3 + 7} drawings.`,
  cents: 900 + n * 150,
}));

const SERVER = `import { capsule, endpoint, json, number, query, string, table } from "capsule/server";

export default capsule({
  name: "Catalogue",
  schema: { books: table({ title: string(), blurb: string(), cents: number() }) },
  queries: { books: query((ctx) => ctx.db.books.withIndex("by_creation").take(20)) },
  endpoints: {
    // public: the benchmark fills the shelf
    add: endpoint({ method: "POST", path: "/api/books" }, async (ctx, request) => {
      const { title, blurb, cents } = await request.json<{ title: string; blurb: string; cents: number }>();
      return json(await ctx.db.books.insert({ title, blurb, cents }));
    }),
  },
});
`;

const CLIENT = `import { createClient } from "capsule/client";
import { useState } from "preact/hooks";
import type app from "../server/index";

const { useQuery } = createClient<typeof app>();

export function App() {
  const books = useQuery("books");
  const [isOpen, setOpen] = useState(false);
  return (
    <main class="mx-auto grid max-w-2xl gap-6 p-6 text-stone-900">
      <header class="flex items-center justify-between">
        <h1 class="text-3xl font-semibold tracking-tight">Catalogue</h1>
        <button type="button" class="rounded-lg bg-teal-700 px-4 py-2 text-white hover:bg-teal-800" onClick={() => setOpen(true)}>
          Basket
        </button>
      </header>
      {isOpen && <aside class="rounded-xl bg-stone-100 p-4">The basket is empty.</aside>}
      <ul class="grid gap-4 sm:grid-cols-2">
        {books?.map((book) => (
          <li key={book.id} class="rounded-xl border border-stone-200 p-4 shadow-sm">
            <h2 class="font-medium" {...{ elementtiming: "data" }}>{book.title}</h2>
            <p class="mt-1 text-sm text-stone-600">{book.blurb}</p>
            <p class="mt-3 tabular-nums">{(book.cents / 100).toFixed(2)}</p>
          </li>
        ))}
      </ul>
    </main>
  );
}
`;

export const CATALOGUE: Files = { "server/index.ts": SERVER, "client/index.tsx": CLIENT };

/** In place of the SDK. It asks for the rows as soon as it loads. */
export const STATIC_CLIENT = `import { useEffect, useState } from "preact/hooks";
const books = fetch("/books.json").then((response) => response.json());
export const createClient = () => ({
  useQuery() {
    const [value, setValue] = useState();
    useEffect(() => void books.then(setValue), []);
    return value;
  },
});`;
