import { capsuleFiles, movedUp } from "../support/capsules.ts";

const SERVER = `
  name: "Board",
  schema: { cards: table({ text: string(), column: string() }) },
  queries: { cards: query((ctx) => ctx.db.cards.withIndex("by_creation").collect()) },
  mutations: {
    seed: mutation((ctx) => void ctx.db.cards.insert({ text: "Paint the shed", column: "To do" })),
    move: mutation((ctx, id: string, column: string) => void ctx.db.cards.update(id, { column })),
  },
  endpoints: {
    csv: endpoint({ method: "GET", path: "/api/cards.csv" }, () => text("a,b", { headers: { "content-type": "text/csv" } })),
    who: endpoint({ method: "GET", path: "/api/who" }, (ctx) => json({ name: ctx.auth.displayName })),
  },
`;

const CLIENT = `import { createClient, SignInWithGoogle, storage, useAuth } from "lakebed/client";
import { useEffect, useState } from "preact/hooks";
import type app from "../server/index";

const { useQuery, useMutation } = createClient<typeof app>();

function Column({ name }: { name: string }) {
  const cards = useQuery("cards");
  const move = useMutation("move");
  return (
    <section class="h-40 w-40 border" onDragOver={(event) => event.preventDefault()} onDrop={(event) => move(event.dataTransfer!.getData("text"), name)}>
      <h2>{name}</h2>
      {cards?.filter(({ column }) => column === name).map(({ id, text }) => (
        <p key={id} draggable onDragStart={(event) => event.dataTransfer!.setData("text", id)}>{text}</p>
      ))}
    </section>
  );
}

export function App() {
  const { displayName } = useAuth();
  const [said, say] = useState("");
  const [keys, setKeys] = useState("");
  const [seconds, setSeconds] = useState(0);
  const [isCovered, cover] = useState(false);
  useEffect(() => void setInterval(() => setSeconds((count) => count + 1), 1000), []);
  async function upload(file: File) {
    const { key } = await storage.upload(file, { public: true });
    say(file.name + " holds " + (await (await fetch(storage.url(key))).text()));
  }
  return (
    <main>
      <h1>Board of {displayName}</h1>
      <p>Keys: {keys}. Said: {said}. Seconds: {seconds}. Own origin: {String(self.origin === "https://app.test")}</p>
      <div class="flex"><Column name="To do" /><Column name="Done" /></div>
      <div class="w-[600px]">Wide</div><button>Remove Paint the shed</button>
      <form onSubmit={(event) => event.preventDefault()}>
        <label>Title <input required onKeyDown={(event) => setKeys((before) => before + event.key)} /></label>
        <button>Save</button>
      </form>
      <label>Attach <input type="file" class="hidden" onChange={(event) => upload(event.currentTarget.files![0]!)} /></label>
      <a href="/api/cards.csv">Export</a> <a href="/api/who">Who</a> <a href="https://example.com/x">Elsewhere</a>
      <button onClick={() => JSON.parse("{")}>Break</button>
      <button onClick={() => cover(true)}>Cover</button>
      <button onClick={() => { for (;;); }}>Hang</button>
      <SignInWithGoogle />
      <p class="text-stone-300">Faint</p>
      {isCovered && <div class="fixed inset-0">Veil</div>}
    </main>
  );
}
`;

/** What only a browser can do: drag and drop, keys, files and layout. */
export const boardFiles = () =>
  movedUp(capsuleFiles(SERVER, { "client/index.tsx": CLIENT, "notes/Café menu.txt": "soup" }));
