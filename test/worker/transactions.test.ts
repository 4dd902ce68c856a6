import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { jobsOf, notesApp } from "../support/jobs.ts";
import { liveOf } from "../support/socket.ts";
import { anonymous, owner } from "../support/worker.ts";

const FILES = notesApp(`
  mutations: { add: mutation((ctx, text: string) => ctx.db.notes.insert({ text })) },
  actions: {
    relay: action(async (ctx, texts: string[]) => {
      const before = await ctx.db.notes.withIndex("by_creation").count();
      const ids = await Promise.all(texts.map(async (path) => {
        const text = await (await fetch("https://other.test/" + path)).text();
        return ctx.transaction(async (tx) => {
          await new Promise((resolve) => setTimeout(resolve, 3));
          return (await tx.db.notes.insert({ text })).id;
        });
      }));
      return [(await ctx.db.notes.get(ids[0] ?? ""))?.text, (await ctx.db.notes.withIndex("by_creation").count()) - before];
    }),
    half: action(async (ctx) => {
      await ctx.transaction((tx) => tx.db.notes.insert({ text: "kept" }));
      const failure = await ctx.transaction(async (tx) => {
        await tx.db.notes.insert({ text: "undone" });
        throw new Error("No");
      }).catch(String);
      await ctx.transaction((tx) => tx.db.notes.insert({ text: "after " + failure }));
      throw new Error("Late");
    }),
    misuse: action(async (ctx, how: string) => {
      const { db } = ctx;
      const outside = Reflect.get(globalThis, "fet" + "ch") as typeof fetch;
      const slow = how === "await" && new Promise((resolve) => setTimeout(resolve, 50));
      const done = ctx.transaction(async (tx) => {
        await tx.db.notes.insert({ text: "misused" });
        if (how === "fetch") await outside("https://other.test/");
        if (how === "db") await db.notes.get("x");
        if (how === "nested") await ctx.transaction(() => 1);
        if (how === "swallow") await tx.db.notes.insert({ text: 1 as never }).catch(() => {});
        if (how === "leak") throw tx;
        await slow;
      });
      if (how === "leak") await done.catch((tx) => tx.db.notes.insert({ text: "misused" }));
      else if (how !== "forget") await done;
    }),
    hasty: action((ctx) => new Promise<void>((resolve) => {
      void ctx.transaction(async (tx) => {
        await tx.db.notes.insert({ text: "hasty" });
        for (let n = 0; n < 20; n++) void tx.db.notes.insert({ text: "hasty" });
        void (async () => { for (let n = 0; n < 20; n++) await null; resolve(); })();
      });
    })),
    pass: action(() => fetch("https://other.test/")),
    write: action((ctx) => (ctx.db.notes as unknown as { insert(row: object): unknown }).insert({ text: "misused" })),
  },
  endpoints: {
    hook: endpoint({ method: "POST", path: "/hook", action: true }, async (ctx, req) => {
      const answer = await fetch("https://other.test/" + (await req.text()));
      const text = await answer.clone().text();
      await ctx.transaction((tx) => tx.db.notes.insert({ text }));
      return answer;
    }),
    bytes: endpoint({ method: "GET", path: "/bytes" }, () =>
      new Response(new Uint8Array([0, 255, 128]), { status: 201, headers: { "content-type": "image/png" } })),
    away: endpoint({ method: "GET", path: "/away" }, () => Response.redirect("https://other.test/", 303)),
    plain: endpoint({ method: "GET", path: "/plain" }, () => json(1)),
  },`);

let app: Awaited<ReturnType<typeof liveOf>>;
const notes = () => jobsOf(app.project).notes();

beforeAll(async () => {
  // The network is replaced in this isolate. It answers with the path, after as many milliseconds as that is long.
  vi.spyOn(globalThis, "fetch").mockImplementation(async (url) => {
    const text = new URL(url).pathname.slice(1);
    await scheduler.wait(text.length);
    return new Response(text, { status: 202 });
  });
  app = await liveOf(FILES);
  await owner.json("PUT", `${app.project.path}/allowed-hosts`, { hosts: ["other.test"] });
});
afterAll(() => void vi.restoreAllMocks());

it("lets an action's branches fetch and write side by side, and read what they wrote", async () => {
  const texts = Array.from({ length: 15 }, (_, n) => "m".repeat(n + 1));
  await app.socket.query("notes");
  expect(await app.socket.action("relay", texts)).toEqual(["m", 15]);
  await expect.poll(() => app.socket.latest("notes").toSorted()).toEqual(texts);
});

it("undoes only the transaction that throws", async () => {
  await expect(app.socket.action("half")).rejects.toThrow("Late");
  expect((await notes()).slice(-2)).toEqual(["kept", "after Error: No"]);
});

it.each([
  ["fetch", "A transaction cannot fetch"],
  ["db", "use tx.db and not ctx.db"],
  ["nested", "A transaction is open already"],
  ["swallow", "text"],
  ["leak", "This transaction has ended"],
  ["forget", "returned before its transaction ended"],
  ["await", "A transaction took more than 5 s"],
])("refuses a transaction's misuse (%s), writes nothing, and lets others write", async (how, message) => {
  await expect(app.socket.action("misuse", how)).rejects.toThrow(message);
  await app.socket.mutation("add", how);
  expect(await notes()).not.toContain("misused");
});

it("fails an action that returns while its transaction is about to commit", async () => {
  const failure = await app.socket.action("hasty").catch(String);
  expect([failure, (await notes()).includes("hasty")]).toEqual([expect.stringContaining("returned before"), false]);
});

it("refuses a write outside a transaction", async () => {
  await expect(app.socket.action("write")).rejects.toThrow("ctx.transaction");
});

it("sends an endpoint's Response as it is", async () => {
  const hook = await anonymous(`${app.url}hook`, { method: "POST", body: "paid" });
  expect([hook.status, await hook.text(), (await notes()).at(-1)]).toEqual([202, "paid", "paid"]);
  const bytes = await anonymous(`${app.url}bytes`);
  expect([bytes.status, bytes.headers.get("content-type"), [...(await bytes.bytes())]]).toEqual([
    201,
    "image/png",
    [0, 255, 128],
  ]);
  await expect(app.socket.action("pass")).rejects.toThrow("Only an endpoint returns a Response");
  const away = await anonymous(`${app.url}away`);
  expect([away.status, away.headers.get("location")]).toEqual([303, "https://other.test/"]);
  expect(await (await anonymous(`${app.url}plain`)).json()).toBe(1);
});

it("types each handler's ctx, and finds a fetch in a transaction", async () => {
  const project = await owner.createProject({
    files: notesApp(`  actions: { a: action((ctx) => ctx.db.notes.insert({ text: "" })),
    b: action((ctx) => ctx.transaction((tx) => tx.db.notes.insert({ text: 1 }))),
    c: action((ctx) => ctx.transaction(() => fetch("https://other.test/"))) },
  mutations: { a: mutation((ctx) => ctx.transaction(() => 1)) },
  jobs: { a: job(async (ctx, id: string) => [await fetch(ctx.job.key), (await ctx.db.notes.get(id))?.txet]) },
  crons: { a: cron("0 0 * * *", async (ctx) => [await fetch(""), await ctx.transaction((tx) => tx.db.other)]) },
  endpoints: { a: endpoint({ method: "GET", path: "/a" }, (ctx) => ctx.jobs.add("a")),
    b: endpoint({ method: "POST", path: "/a" }, (ctx) => ctx.jobs.add("a").then(() => fetch(""))) },`),
  });
  const { diagnostics } = JSON.parse((await project.exec("lint --json")).stdout);
  expect(diagnostics.map(({ line, code }) => `${line} ${code}`)).toEqual([
    ...["5 TS2339", "6 TS2322", "7 fetch", "8 TS2339", "9 TS2339", "10 TS2339", "11 TS2339", "12 fetch"],
  ]);
});
