import { capsuleFiles, movedUp } from "./capsules.ts";

const SERVER = `
  name: "Field notes",
  schema: {
    posts: table({ slug: string(), title: string() }).index("by_slug", ["slug"]),
    notes: table({ text: string(), ownerId: userId() }),
  },
  queries: {
    posts: query((ctx) => ctx.db.posts.withIndex("by_creation").collect()),
    post: query((ctx, slug: string) => ctx.db.posts.withIndex("by_slug", (q) => q.eq("slug", slug)).first()),
    // A caller with no session is no guest.
    notes: query((ctx) => (ctx.auth.isGuest ? [] : ctx.db.notes.withIndex("by_creation").collect())),
  },
  mutations: {
    seed: mutation(async (ctx) => {
      await ctx.db.posts.insert({ slug: "moss", title: "Moss" });
      await ctx.db.notes.insert({ text: "A private note", ownerId: ctx.auth.requireIdentity().userId });
    }),
    add: mutation((ctx, slug: string, title: string) => ctx.db.posts.insert({ slug, title })),
  },
  endpoints: {
    add: endpoint({ method: "POST", path: "/api/posts" }, async (ctx, req) => ctx.db.posts.insert(await req.json())),
  },
`;

const CLIENT = `import { Head, Link, NotFound, Route, Routes, useMutation, useParams, useQuery } from "capsule/client";
import { useState } from "preact/hooks";

function Home() {
  const posts = useQuery("posts");
  const notes = useQuery("notes");
  const first = useQuery("post", posts?.[0]?.slug ?? "");
  const add = useMutation("add");
  const [title, setTitle] = useState("");
  const [count, setCount] = useState(0);
  const [isPinned, setPinned] = useState(false);
  const [sort, setSort] = useState("new");
  const isDark = localStorage.getItem("theme") === "dark";
  return (
    <main class={isDark ? "dark" : undefined} id={isDark ? undefined : "light"} style={{ order: isDark ? 1 : 2 }}>
      <p>What grows on the north wall.</p>
      {isDark || <button disabled title="Light">Too bright</button>}
      <button onClick={() => setCount(count + 1)}>Clicked {count}</button>
      <form onSubmit={(event) => { event.preventDefault(); add(title.toLowerCase(), title); setTitle(""); }}>
        <label>Title <input name="title" value={title} onChange={(event) => setTitle(event.currentTarget.value)} /></label>
        <button>Add</button>
      </form>
      <label><input type="checkbox" checked={isPinned} onChange={(event) => setPinned(event.currentTarget.checked)} /> Pinned</label>
      <select aria-label="Sort" value={sort} onChange={(event) => setSort(event.currentTarget.value)}><option>new</option><option>old</option></select>
      <output>{sort} {String(isPinned)}</output>
      <ul>{posts?.map((post) => <li key={post.id}><Link to={"/posts/" + post.slug}>{post.title}</Link></li>) ?? "Loading posts"}</ul>
      <h2>First: {first?.title}</h2>
      <aside>{notes ? notes.length + " notes " + notes.map(({ text }) => text) : "Loading notes"}</aside>
    </main>
  );
}

function Post() {
  const post = useQuery("post", useParams().slug);
  if (post === null) return <NotFound />;
  return post ? (
    <article data-draw={Math.random()}>
      <Head lang="pt">
        <title>{post.title}</title>
        <meta name="description" content={post.title} />
        <script type="application/ld+json">{JSON.stringify({ headline: post.title })}</script>
      </Head>
      <h1>{post.title}</h1>
      <Link to="/">Home</Link>
    </article>
  ) : null;
}

function Raw() {
  const html = '<a href="javascript:go()">Run</a><a href="https://other.test/" style="top:0" onclick="go()">Out</a><form action="/v1/x"><button>Send</button></form><style>p{top:0}</style><script>go()</script><img src="x" onerror="go()"><meta http-equiv="refresh" content="0">';
  return (
    <>
      <Head>
        <meta httpEquiv="refresh" content="0" />
        <meta name="google-site-verification" content="mine" />
        <link rel="stylesheet" href="https://other.test/a.css" />
        <link rel="canonical" href="javascript:go()" />
      </Head>
      <div dangerouslySetInnerHTML={{ __html: html }} />
    </>
  );
}

function Spin() {
  for (;;);
}

const Throws = () => <p>{document.querySelector("#app").id}</p>;
const Large = () => <p>{"x".repeat(1_100_000)}</p>;

export function App() {
  return (
    <>
      <Routes>
        <Route path="/" element={<Home />} />
        <Route path="/posts/:slug" element={<Post />} />
        <Route path="/raw" element={<Raw />} />
        <Route path="/throws" element={<Throws />} />
        <Route path="/spin" element={<Spin />} />
        <Route path="/large" element={<Large />} />
      </Routes>
      <Head><title>Notes from the field</title></Head>
    </>
  );
}
`;

/** A small blog. `more` goes into its server. */
export const blogFiles = (more = "") => movedUp(capsuleFiles(SERVER + more, { "client/index.tsx": CLIENT }));
