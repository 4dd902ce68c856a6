// What test/browser/agreement.spec.ts cannot compare with a browser: advice, bounds, and the steps that only tests have.
import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { owner } from "../support/worker.ts";

const SERVER = `schema: { counts: table({ n: number() }) },
  queries: { count: query(async (ctx) => (await ctx.db.counts.withIndex("by_creation").first())?.n ?? 0) },
  mutations: { set: mutation(async (ctx, n: number) => {
    const row = await ctx.db.counts.withIndex("by_creation").first();
    await (row ? ctx.db.counts.update(row.id, { n }) : ctx.db.counts.insert({ n }));
  }) },
  endpoints: {
    loop: endpoint({ method: "GET", path: "/api/loop" }, () => redirect("/api/loop")),
    away: endpoint({ method: "GET", path: "/api/away" }, () => redirect("https://other.test/")),
    page: endpoint({ method: "GET", path: "/api/page" }, () =>
      text("<h1>Report</h1><script>draw()</script>", { headers: { "content-type": "text/html" } })),
  }`;

const CLIENT = `import { useMutation, useQuery } from "lakebed/client";
import { useEffect, useState } from "preact/hooks";
const PAGES = {
  "/": function Form() {
    const [name, setName] = useState("");
    const [keys, setKeys] = useState("");
    return <form onSubmit={(event) => { event.preventDefault(); setKeys("sent"); }}>
      <input aria-label="Name" onChange={(event) => setName(event.currentTarget.value)} onKeyDown={({ key }) => setKeys(keys + key)} />
      <label>Price <input type="number" required /></label><input type="date" aria-label="Day" /><input type="file" aria-label="Photo" />
      <button type="button" disabled={!name}>Greet</button><button>Send</button>
      <output onDblClick={() => setKeys("twice")}>Keys {keys}</output>
    </form>;
  },
  "/interval": function Interval() {
    const set = useMutation("set");
    useEffect(() => { let n = 0; setInterval(() => set(++n), 50); }, []);
    return <p>Count {useQuery("count")}</p>;
  },
  "/calls": function Calls() {
    const [count, set] = [useQuery("count"), useMutation("set")];
    useEffect(() => void set((count ?? 0) + 1), [count]);
    return <p>Calls</p>;
  },
  "/renders": function Renders() {
    const [count, set] = useState(0);
    useEffect(() => set(count + 1));
    return <p>Renders</p>;
  },
  "/reloads": () => location.reload(),
  "/later": function Later() {
    useEffect(() => { setTimeout(() => location.assign("/interval"), 1050); }, []);
    return <p>Later</p>;
  },
};
export function App() { const Page = PAGES[location.pathname]; return <Page />; }`;

const projectWith = (files = {}) =>
  owner.createProject({ files: capsuleFiles(SERVER, { "client/index.tsx": CLIENT, ...files }) });

it("says why a step did nothing, and what to do", async () => {
  const project = await projectWith();
  for (const [steps, advice] of [
    ["fill Photo cat.png", "it is a file input. Use browse --real … upload NAME PATH"],
    ["fill Name Ann click Greet", 'The onChange of "Name" runs only when the field loses the focus'],
    ["click Send", 'the field "Price" is required'],
    ["fill Price 9.99 click Send", 'the field "Price" does not fit its step of 1'],
    ["fill Day 12/31/2030", '"12/31/2030" became "", since a date field takes a value such as 2030-12-31'],
    ["/api/away", /shows no page\s+events:\s+The page went to https:\/\/other.test\/\n$/],
    ["/api/page", /^\/api\/page ""\nheading "Report"\nunchecked.*\s+scripts in an endpoint's page/],
  ])
    expect((await project.exec(`browse ${steps}`)).stdout).toMatch(advice);
});

it("lets an interval call the server, and goes on with a step in the next page", async () => {
  const project = await projectWith();
  expect(await project.run("browse /interval wait 12000")).toContain("Count 241");
  expect(await project.run("browse /later wait 2000")).toContain("Count 21");
  expect((await project.exec("browse /later click Nothing")).stdout).toMatch(/^\/interval[\s\S]*nothing matches/);
});

it("fails on a page that never ends its work", async () => {
  const project = await projectWith();
  for (const [route, message] of [
    ["/calls", "never comes to rest: it keeps calling the server"],
    ["/renders", "never comes to rest: it keeps rendering"],
    ["/reloads", "The page keeps loading itself again"],
    ["/api/loop", "/api/loop redirects too many times"],
  ])
    expect(await project.exec(`browse ${route}`)).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining(message),
    });
});

it("types key by key in a test, and lets it try a form that is not valid", async () => {
  const test = `import { createTestApp, expect, it } from "lakebed/testing";
  it("uses the form", async () => {
    const page = await createTestApp().guest().open();
    await expect(page.getByLabel("Name")).toHaveAttribute("aria-Label", "Name");
    await page.getByLabel("Name").fill("A");
    await page.getByLabel("Name").type("nn");
    await expect(page.getByLabel("Name")).toHaveValue("Ann");
    await page.getByRole("button", { name: "Send" }).click();
    await expect(page.getByRole("button", { name: "Greet" })).toBeEnabled();
    await page.getByText("Keys nn").dblclick();
    await page.getByLabel("Price").submit();
    await expect(page.getByText("Keys twice")).toBeVisible();
    await page.getByLabel("Price").type("12");
    await page.getByLabel("Price").submit();
    await expect(page.getByText("Keys sent")).toBeVisible();
  });`;
  expect(await (await projectWith({ "tests/form.test.ts": test })).run("tests")).toContain("1 passed");
});
