import { expect } from "@playwright/test";
import { capsuleFiles } from "../support/capsules.ts";

const SERVER = `name: "Visitors",
  schema: { marks: table({ ownerId: userId(), text: string() }).index("by_owner", ["ownerId"]) },
  queries: { me: query(async (ctx) => ({
    ...ctx.auth.requireIdentity(), isOwner: ctx.auth.userId === ctx.env.OWNER_USER_ID, greeting: ctx.env.GREETING,
    marks: await ctx.db.marks.withIndex("by_owner", (q) => q.eq("ownerId", ctx.auth.userId!)).count(),
  })) },
  mutations: { mark: mutation((ctx, text: string) => ctx.db.marks.insert({ text, ownerId: ctx.auth.requireIdentity().userId })) },
  endpoints: { who: endpoint({ method: "GET", path: "/who" }, (ctx) => json(ctx.auth.userId)) }`;

/** An app that shows who its visitor is, with their rows and stored values. */
export const visitorFiles = (version = "First version") =>
  capsuleFiles(SERVER, {
    "client/version.ts": `export const version = ${JSON.stringify(version)};`,
    "client/index.tsx": `import { getIdentity, SignInWithGoogle, signOut, storage, useMutation, useQuery } from "lakebed/client";
import { useState } from "preact/hooks";
import dot from "../assets/dot.svg";
import { version } from "./version";

export function App() {
  const mark = useMutation("mark");
  const [text, setText] = useState("");
  const [, redraw] = useState({});
  const me = useQuery<object>("me");
  const stored = { ...localStorage };
  const keep = (name: string, value: string) => { localStorage.setItem(name, value); redraw({}); };
  const upload = async () => keep("upload", (await storage.upload(await (await fetch(dot)).blob())).url);
  return <>
    <h1>{version}</h1>
    <output>{JSON.stringify(me ? { ...me, stored, token: getIdentity().token } : {})}</output>
    <img alt="Dot" src={dot} />
    {stored.upload && <img alt="Uploaded" src={stored.upload} />}
    <input aria-label="Text" value={text} onInput={(event) => setText(event.currentTarget.value)} />
    <button onClick={() => mark(text).then(() => setText(""))}>Mark</button>
    <button onClick={() => { keep(...text.split("=") as [string, string]); setText(""); }}>Store</button>
    <button onClick={() => { localStorage.clear(); redraw({}); }}>Forget</button>
    <button onClick={upload}>Upload</button>
    <SignInWithGoogle /><button onClick={() => signOut()}>Sign out</button>
  </>;
}`,
    "assets/dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"><circle r="3"/></svg>',
  });

// Each of these takes the app: a page, or the frame in it.

export const press = (app, name: string) => app.getByRole("button", { name, exact: true }).click();

const shown = async (app) => JSON.parse(await app.locator("output").textContent({ timeout: 2000 }));

export async function expectUser(app, user: object) {
  await expect(async () => expect(await shown(app)).toMatchObject({ userId: expect.any(String), ...user })).toPass({
    timeout: 30_000,
    intervals: [100],
  });
  return shown(app);
}

export async function store(app, name: string, value: string) {
  await app.getByLabel("Text").fill(`${name}=${value}`);
  await press(app, "Store");
}
