export type Files = Record<string, string>;

export const SIZES = [5, 50];

export const EDITED = "client/title.tsx";

/** Each round has new words and a class that no round before it had. */
export const titleOf = (round: number): string => `export function Title({ count }: { count: number }) {
  return (
    <h1 class="font-bold tracking-tight text-[${20 + round}px]">
      Edit ${round}: {count} notes
    </h1>
  );
}
`;

const SERVER = `import { capsule, mutation, number, query, string, table } from "lakebed/server";
import { checked } from "../shared/checks";

export default capsule({
  name: "Notes",
  schema: { notes: table({ list: string(), text: string(), stars: number() }).index("by_list", ["list"]) },
  queries: {
    newest: query((ctx, list: string) => ctx.db.notes.withIndex("by_list", (q) => q.eq("list", list)).order("desc").take(20)),
    awaited: query(async (ctx, list: string) => await ctx.db.notes.withIndex("by_list", (q) => q.eq("list", list)).order("desc").take(20)),
  },
  mutations: {
    add: mutation(async (ctx, list: string, text: string) => (await ctx.db.notes.insert({ list, text: checked(text), stars: 0 })).id),
  },
});
`;

const CHECKS = `export function checked(text: string): string {
  const trimmed = text.trim();
  if (trimmed === "" || trimmed.length > 200) throw new Error("Write 1 to 200 characters");
  return trimmed;
}
`;

const partOf = (n: number) => `import { useMemo, useState } from "preact/hooks";

interface Part${n}Props {
  items: { id: string; text: string; stars: number }[];
}

export function Part${n}({ items }: Part${n}Props) {
  const [filter, setFilter] = useState("");
  const shown = useMemo(() => items.filter(({ text }) => text.includes(filter)), [items, filter]);
  return (
    <section class="mt-${(n % 8) + 1} rounded-xl border border-slate-200 bg-white p-4 shadow-sm">
      <label class="flex items-center gap-2 text-sm text-slate-600">
        Filter ${n}
        <input class="rounded border px-2 py-1" value={filter} onInput={(event) => setFilter(event.currentTarget.value)} />
      </label>
      <ul class="divide-y divide-slate-100">
        {shown.map((item) => (
          <li key={item.id} class="flex justify-between py-2 hover:bg-slate-50">
            <span>{item.text}</span>
            <span class="text-amber-600">{item.stars + ${n}}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}
`;

/** A capsule of exactly `size` source files. `salt` makes them differ from every other capsule's, so that no cache is shared. */
export function capsuleOf(size: number, salt = ""): Files {
  const parts = Array.from({ length: size - 4 }, (_, n) => n);
  const client = `import { createClient } from "lakebed/client";
import type app from "../server/index";
${parts.map((n) => `import { Part${n} } from "./part-${n}";`).join("\n")}
import { Title } from "./title";

const { useQuery } = createClient<typeof app>();

export function App() {
  const notes = useQuery("newest", "main") ?? [];
  return (
    <main class="mx-auto max-w-xl p-6">
      <Title count={notes.length} />
      ${parts.map((n) => `<Part${n} items={notes} />`).join("\n      ")}
    </main>
  );
}
`;
  const files: Files = {
    "server/index.ts": SERVER,
    "shared/checks.ts": CHECKS,
    "client/index.tsx": client,
    [EDITED]: titleOf(0),
    ...Object.fromEntries(parts.map((n) => [`client/part-${n}.tsx`, partOf(n)])),
  };
  return Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, salt ? `${text}export const salt = "${salt}";\n` : text]),
  );
}

export const inCapsuleDialect = (files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replace('"lakebed/', '"capsule/')]));

const PARTS_PER_FILE = 8;

/** A capsule of about so many lines, in files of 200. */
export function largeCapsuleOf(lines: number): Files {
  const files = capsuleOf(4 + Math.round(lines / PARTS_PER_FILE / partOf(0).split("\n").length));
  const count = Object.keys(files).length - 4;
  for (let file = 0; file < count; file++) {
    for (let part = 1; part < PARTS_PER_FILE; part++)
      files[`client/part-${file}.tsx`] += partOf(part * count + file).replace(/^import .*/, "");
  }
  return files;
}

/** Twenty tests that each write through a mutation and read through a query. `header` defines `guest`. */
export const testsOf = (header: string, round: number): string =>
  `${header}\n${Array.from(
    { length: 20 },
    (_, n) => `
test("note ${n} of round ${round}", async () => {
  const user = guest();
  await user.mutation("add", "main", " Note ${n} ");
  expect((await user.query("newest", "main")).map(({ text }) => text)).toEqual(["Note ${n}"]);
});`,
  ).join("\n")}\n`;
