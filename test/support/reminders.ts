/** A booking app with jobs and a cron, whose mail goes to mail.example. */
const SERVER = `import { action, boolean, capsule, cron, job, mutation, number, query, string, table } from "capsule/server";
export default capsule({
  name: "Studio",
  schema: {
    bookings: table({ name: string(), startsAt: number(), isReminded: boolean().default(false) }),
    digests: table({ at: string() }),
  },
  queries: {
    now: query(() => new Date().toISOString()),
    // public: the list is on the studio's wall
    bookings: query((ctx) => ctx.db.bookings.withIndex("by_creation").collect()),
  },
  mutations: {
    book: mutation(async (ctx, name: string) => {
      const { id, startsAt } = await ctx.db.bookings.insert({ name, startsAt: Date.now() + 7_200_000 });
      await ctx.jobs.add("remind", [id], { at: startsAt - 3_600_000 });
    }),
    start: mutation((ctx, name: string) => ctx.jobs.add(name)),
  },
  actions: { key: action((ctx) => ctx.env.MAIL_KEY ?? "none") },
  jobs: {
    remind: job(async (ctx, id: string) => {
      const booking = await ctx.db.bookings.get(id);
      const body = JSON.stringify({ to: booking?.name, at: new Date().toISOString() });
      const response = await fetch("https://mail.example/send", { method: "POST", body, headers: { "Idempotency-Key": ctx.job.key } });
      if (!response.ok) throw new Error("The mail service answered " + response.status);
      await ctx.transaction((tx) => tx.db.bookings.update(id, { isReminded: true }));
    }, { tries: 3 }),
    walkIn: job((ctx) => ctx.transaction((tx) => tx.db.bookings.insert({ name: "Walk-in", startsAt: 0 }))),
    crash: job(() => { throw new Error("No such teacher"); }, { tries: 1 }),
  },
  crons: {
    evening: cron("0 18 * * *", { timeZone: "Europe/Lisbon" }, (ctx) =>
      ctx.transaction((tx) => tx.db.digests.insert({ at: new Date().toISOString() }))),
  },
});
`;

const CLIENT = `import { createClient } from "capsule/client";
import type app from "../server/index";
const { useQuery, useMutation } = createClient<typeof app>();
export function App() {
  const [now, bookings] = [useQuery("now"), useQuery("bookings")];
  const [book, start] = [useMutation("book"), useMutation("start")];
  return <main>
    <p>Server {now}</p>
    {now && <p>Page {new Date().toISOString().slice(0, 16)}</p>}
    {bookings?.map(({ id, name, isReminded }) => <p key={id}>{name} {isReminded ? "is reminded" : "waits"}</p>)}
    <button onClick={() => book("Ann")}>Book</button>
    {["walkIn", "crash"].map((name) => <button onClick={() => start(name)}>{name}</button>)}
  </main>;
}
`;

export const PAGE_TEST = `it("reminds an hour before, on an open page", async () => {
  await app.clock.set("2031-03-01T09:00:00Z");
  const mail = app.fakeFetch("https://mail.example/send", { id: 1 });
  const page = await ann.open();
  await expect(page.getByText("Page 2031-03-01T09:00")).toBeVisible();
  await page.getByRole("button", { name: "Book" }).click();
  const [{ id, at }] = await app.jobs.queued();
  expect(at).toBe(Date.now() + 3_600_000);
  await app.clock.advance(3_599_999);
  expect(mail.calls).toEqual([]);
  await app.clock.advance("30m");
  expect(mail.calls).toMatchObject([{ headers: { "idempotency-key": id }, json: { to: "Ann", at: "2031-03-01T10:00:00.000Z" } }]);
  for (const text of ["Ann is reminded", "Server 2031-03-01T10:29:59.999Z", "Page 2031-03-01T10:29"])
    await expect(page.getByText(text)).toBeVisible();
  expect(await ann.query("bookings")).toMatchObject([{ createdAt: "2031-03-01T09:00:00.000Z", updatedAt: "2031-03-01T10:00:00.000Z" }]);
  await ann.mutation("book", "Left over");
});
it("starts afresh", async () => {
  const page = await ann.open();
  await expect(page.getByText(/^Server (?!2031-03-01)/)).toBeVisible();
  expect([await app.jobs.queued(), new Date().toISOString().startsWith("2031-03-01")]).toEqual([[], false]);
});`;

export const reminderFiles = (tests?: string): Record<string, string> => ({
  "server/index.ts": SERVER,
  "client/index.tsx": CLIENT,
  ...(tests && {
    "tests/a.test.ts": `import { beforeAll, createTestApp, describe, expect, it } from "capsule/testing";
import type server from "../server/index";
const app = createTestApp<typeof server>();
const ann = app.user("Ann");
${tests}`,
  }),
});
