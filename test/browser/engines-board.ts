// The app of the cross-engine suite: a board that is shared by its link.
import { capsuleFiles } from "../support/capsules.ts";

const SERVER = `name: "Boards",
  schema: { boards: table({ title: string(), ownerId: userId() }).index("by_owner", ["ownerId"]) },
  queries: {
    mine: query((ctx) => ctx.db.boards.withIndex("by_owner", (q) => q.eq("ownerId", ctx.auth.requireIdentity().userId)).collect()),
    board: query((ctx, id: string) => ctx.db.boards.get(id)),
  },
  mutations: {
    create: mutation((ctx, title: string) => ctx.db.boards.insert({ title, ownerId: ctx.auth.requireIdentity().userId })),
  },
  endpoints: {
    invite: endpoint({ method: "GET", path: "/api/invite" }, (ctx, req) => text(new URL("/join/" + req.query.get("id"), req.url).href)),
  }`;

export const BOARD_CLIENT = `import { Link, Route, Routes, SignInWithGoogle, signOut, useAuth, useMutation, useParams, useQuery } from "lakebed/client";
import { useEffect, useRef, useState } from "preact/hooks";

if ("serviceWorker" in navigator) navigator.serviceWorker.register("/sw.js").catch(() => {});

function Home() {
  const boards = useQuery("mine");
  const create = useMutation("create");
  const [title, setTitle] = useState("");
  function submit(event) {
    event.preventDefault();
    localStorage.setItem("last", title);
    create(title);
  }
  return (
    <>
      <form onSubmit={submit}>
        <input class="border" aria-label="Title" value={title} onInput={(event) => setTitle(event.currentTarget.value)} />
      </form>
      {boards?.length === 0 && <p id="empty">No boards yet</p>}
      <ul>{boards?.map((board) => <li><Link to={"/join/" + board.id}>{board.title}</Link></li>)}</ul>
    </>
  );
}

function Board() {
  const { id } = useParams();
  const board = useQuery("board", id);
  const anchor = useRef(null);
  const [links, setLinks] = useState();
  async function share() {
    setLinks({
      "location.origin": \`\${location.origin}/join/\${id}\`,
      "location.href": location.href,
      "new URL": new URL(\`/join/\${id}\`, location.href).href,
      "anchor.href": anchor.current.href,
      "req.url": await (await fetch("/api/invite?id=" + id)).text(),
    });
  }
  useEffect(() => void share(), [id]);
  return (
    <>
      <h2>{board?.title}</h2>
      <a ref={anchor} href={"/join/" + id}>This board</a>
      <output class="block break-all">{JSON.stringify(links)}</output>
    </>
  );
}

export function App() {
  const { userId, displayName, isSignedIn } = useAuth();
  const leave = () => location.assign(new URLSearchParams(location.search).get("checkout"));
  return (
    <main class="grid gap-2 p-4">
      <h1 class="text-2xl">Boards</h1>
      <p id="user">{userId}</p>
      <p id="name">{isSignedIn ? displayName : "A guest"}</p>
      <p id="last">{localStorage.getItem("last")}</p>
      <Routes>
        <Route path="/" element={<Home />} />
        <Route path="/join/:id" element={<Board />} />
      </Routes>
      <nav class="flex gap-4">
        <SignInWithGoogle />
        <button onClick={() => signOut()}>Sign out</button>
        <button onClick={leave}>Pay</button>
        <button onClick={() => { throw new Error("It broke"); }}>Break</button>
      </nav>
    </main>
  );
}
`;

export const BOARD_FILES = capsuleFiles(SERVER, { "client/index.tsx": BOARD_CLIENT });
