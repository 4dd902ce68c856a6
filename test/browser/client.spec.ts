// `lakebed/client` in a real browser.
import { capsuleFiles } from "../support/capsules.ts";
import { expect, test } from "./fixtures.ts";
import { shipped } from "./places.ts";

const SERVER = `name: "Client",
  schema: { marks: table({ n: number(), ownerId: userId() }).index("by_owner", ["ownerId", "n"]) },
  queries: {
    page: query((ctx, { pagination }: { pagination: { cursor: string | null; numItems: number } }) =>
      ctx.db.marks.withIndex("by_owner", (q) => q.eq("ownerId", ctx.auth.requireIdentity().userId)).paginate(pagination)),
    total: query((ctx) => ctx.db.marks.withIndex("by_owner", (q) => q.eq("ownerId", ctx.auth.requireIdentity().userId)).count()),
    members: query((ctx) => "Welcome, " + ctx.auth.requireSignedIn().displayName),
  },
  mutations: {
    mark: mutation(async (ctx, n: number) => (await ctx.db.marks.insert({ n, ownerId: ctx.auth.requireIdentity().userId })).n),
    weigh: mutation((_ctx, text: string) => new Promise((done) => setTimeout(() => done(text.length), 200))),
  },
  actions: { shout: action((_ctx, word: string) => word.toUpperCase()) }`;

const CLIENT = `import { createClient, ErrorBoundary, SignInWithGoogle, signOut, useAction, useAuth, useQuery } from "lakebed/client";
import { useState } from "preact/hooks";
import type app from "../server/index";

const { useMutation, usePaginatedQuery, storage } = createClient<typeof app>();
const Members = () => <p>{useQuery<string>("members")}</p>;

export function App() {
  const marks = usePaginatedQuery("page", {}, { initialNumItems: 2 });
  const mark = useMutation("mark");
  const weigh = useMutation("weigh");
  const burst = () => Promise.all(Array.from({ length: 20 }, () => weigh("x".repeat(1_500_000))));
  const shout = useAction<[string], string>("shout");
  const [result, setResult] = useState("");
  const [picture, setPicture] = useState<{ key: string; url: string }>();
  const upload = (file: File) => storage.upload(file).then(setPicture, (error) => setResult(error.message));
  return (
    <main class="grid justify-items-start">
      <h1>{useAuth().displayName}</h1>
      <p data-testid="total">{useQuery<number>("total")}</p>
      <p data-testid="marks">{marks.page.map(({ n }) => n).join()}{marks.isDone && "."}</p>
      <output>{result}</output>
      <input aria-label="Mark" onKeyDown={async (event) => event.key === "Enter" && setResult("marked " + await mark(Number(event.currentTarget.value)))} />
      <button onClick={marks.loadMore}>More</button>
      <button onClick={marks.reset}>Fewer</button>
      <button onClick={async () => setResult(await shout("hey"))}>Shout</button>
      <button onClick={() => burst().then(({ length }) => setResult("weighed " + length), (error) => setResult(error.message))}>Burst</button>
      <input aria-label="Picture" type="file" onChange={(event) => upload(event.currentTarget.files![0]!)} />
      {picture && <img alt="Uploaded" src={picture.url} />}
      {picture && <button onClick={() => storage.delete(picture.key).then(() => fetch(picture.url)).then(({ status }) => setResult("gone " + status))}>Delete</button>}
      <SignInWithGoogle />
      <button onClick={() => signOut()}>Sign out</button>
      <ErrorBoundary fallback={(error) => <p role="alert">{error.message}</p>}><Members /></ErrorBoundary>
    </main>
  );
}`;

let client: Awaited<ReturnType<typeof shipped>>;
test.beforeAll(async ({ product }) => {
  client = await shipped(product, capsuleFiles(SERVER, { "client/index.tsx": CLIENT }));
});

const press = (app, name: string) => app.getByRole("button", { name, exact: true }).click();

async function mark(app, n: number) {
  await app.getByLabel("Mark").fill(String(n));
  await app.getByLabel("Mark").press("Enter");
  await expect(app.locator("output")).toHaveText(`marked ${n}`);
}

test("a burst of more calls than the server lets wait all run", { tag: "@slow" }, async ({ page }) => {
  const app = await client.open(page, "a live app");
  await press(app, "Burst");
  await expect(app.locator("output")).toHaveText("weighed 20", { timeout: 60_000 });
});

test("pages load on request and all stay live, and an action answers", async ({ page }) => {
  const app = await client.open(page, "a live app");
  const marks = app.getByTestId("marks");
  for (const n of [10, 20, 30, 40, 50]) await mark(app, n);
  await expect(marks).toHaveText("10,20");
  await press(app, "More");
  await expect(marks).toHaveText("10,20,30,40");
  await mark(app, 5);
  await expect(marks).toHaveText("5,10,20,30");
  await press(app, "More");
  await expect(marks).toHaveText("5,10,20,30,40,50.");
  await press(app, "Fewer");
  await expect(marks).toHaveText("5,10");
  await press(app, "Shout");
  await expect(app.locator("output")).toHaveText("HEY");
});

test("a mutation whose reply is lost with the connection runs once", async ({ page }) => {
  let mutationsSent = 0;
  await page.routeWebSocket(/__lakebed\/ws/, (browser) => {
    const server = browser.connectToServer();
    browser.onMessage((frame) => {
      if (String(frame).includes("mutation.run")) mutationsSent++;
      server.send(frame);
    });
    server.onMessage((frame) =>
      mutationsSent === 1 && String(frame).includes("mutation.result") ? browser.close() : browser.send(frame),
    );
  });
  const app = await client.open(page, "a live app");
  await mark(app, 1);
  expect(mutationsSent).toBe(2);
  await mark(app, 2);
  await expect(app.getByTestId("total")).toHaveText("2");
  await expect(app.getByTestId("marks")).toHaveText("1,2.");
});

test("signing in to Preview keeps the guest's rows and mends a failed query", async ({ page }) => {
  const app = await client.open(page, "Preview");
  const trusted = page.frameLocator('iframe[title="Preview"]');
  await expect(app.getByRole("alert")).toContainText(/sign in/i);
  await mark(app, 7);
  await press(app, "Sign in with Google");
  await trusted.getByLabel("Name").fill("Zoë");
  await press(trusted, "Sign in");
  await expect(app.getByText("Welcome, Zoë")).toBeVisible();
  await expect(app.getByTestId("marks")).toHaveText("7.");
  await press(app, "Sign out");
  await expect(app.getByRole("heading")).toHaveText("Guest");
  await expect(app.getByTestId("total")).toHaveText("0");
});

test("a private upload shows in the page, and can be deleted", async ({ page }) => {
  const buffer = Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64");
  const file = { name: "my dot.gif", mimeType: "image/gif", buffer };
  const app = await client.open(page, "Preview");
  await app.getByLabel("Picture").setInputFiles(file);
  await expect(app.getByAltText("Uploaded")).toHaveJSProperty("naturalWidth", 1);
  await press(app, "Delete");
  await expect(app.locator("output")).toHaveText("gone 404");

  const live = await client.open(page, "a live app");
  await live.getByLabel("Picture").setInputFiles(file);
  await expect(live.locator("output")).toHaveText("Sign in to use this app's storage");
});
