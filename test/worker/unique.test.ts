import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { richFiles, valuesOf } from "../support/rich-capsules.ts";
import { connect, liveOf, previewOf, tokenFor } from "../support/socket.ts";
import { anonymous, owner } from "../support/worker.ts";

const withIndex = (index: string) =>
  richFiles(`schema: { t: table({ email: string().optional(), seat: number().default(0) })${index} },
  queries: { all: query((ctx) => ctx.db.t.withIndex("by_creation").collect()) },
  mutations: {
    add: mutation((ctx, email?: string) => ctx.db.t.insert({ email })),
    drop: mutation((ctx, id: string) => ctx.db.t.delete(id)),
    swap: mutation(async ({ db: { t } }) => {
      const [a, b] = await t.withIndex("by_creation").take(2);
      await t.update(a.id, { email: b.email });
      await t.update(b.id, { email: a.email });
    }),
    renew: mutation(async ({ db: { t } }, id: string, email: string) => [await t.delete(id), await t.insert({ email, seat: 1 })]),
  },
  actions: { add: action((ctx, email: string) => ctx.transaction((tx) => tx.db.t.insert({ email })).catch((error) => \`Caught: \${error.message}\`)) }`);
const PLAIN = withIndex("");
const UNIQUE = withIndex('.unique("by_email", ["email"])');
const TAKEN = "There is already an entry with this email";
const emailsOf = (rows) => rows.map(({ email }) => email);

it("lets one of many racing writes through, on every path", async () => {
  const { project, url, socket, call } = await liveOf(UNIQUE);
  const sockets = await Promise.all(Array.from({ length: 6 }, () => connect(url)));
  const raced = await Promise.allSettled(sockets.map((each) => each.mutation("add", "a")));
  expect(raced.map(({ reason }) => reason?.message).sort()).toEqual([...Array(5).fill(TAKEN), undefined]);
  expect(await socket.action("add", "a")).toBe(`Caught: ${TAKEN}`);

  const { id } = await socket.action("add", "b");
  const edit = await owner.requestJson("PATCH", `${project.path}/apps/live/tables/t/${id}`, { values: { email: "a" } });
  expect([edit.status, await edit.text()]).toEqual([409, expect.stringContaining(TAKEN)]);
  const twice = ["x", "y"].map((id) => ({ id, email: "c" }));
  await expect(call("PUT", "/data", { format: 1, tables: { t: twice } })).rejects.toThrow("is in the rows x, y");

  await socket.mutation("swap");
  await socket.mutation("renew", id, "a");
  await socket.mutation("add");
  await socket.mutation("add");
  expect(valuesOf(await socket.query("all"))).toEqual([
    { email: "b", seat: 0 },
    { email: "a", seat: 1 },
    { seat: 0 },
    { seat: 0 },
  ]);
});

it("refuses a deploy over duplicates, names a few, and takes it once they are gone", async () => {
  const { project, socket, call, redeploy } = await liveOf(PLAIN);
  const t = [..."aaaaaaabbccddeeffgg"].map((email, at) => ({ id: `r${at}`, email }));
  await call("PUT", "/data", { format: 1, tables: { t } });
  await project.write(UNIQUE);
  const { stderr, stdout, exitCode } = await project.exec("deploy");
  expect(exitCode).toBe(1);
  for (const part of [
    "t.by_email is unique, and some rows have the same email",
    'email: "a" is in the rows r0, r1, r2, r3, r4 and more',
    'email: "b" is in the rows r7, r8\n',
    "and 2 more values",
  ])
    expect(stdout + stderr).toContain(part);
  await socket.mutation("add", "a");

  await call("PUT", "/data", { format: 1, tables: { t: t.slice(6, 8) } });
  expect(await redeploy(UNIQUE)).toMatchObject({ ok: true });
  await expect(socket.mutation("add", "a")).rejects.toThrow(TAKEN);
  // This backup has the duplicates.
  const { id } = (await call("GET", "/backups")).backups.find(({ rows }) => rows > t.length);
  await expect(call("POST", `/backups/${id}/restore`, {})).rejects.toThrow("t.by_email is unique");
  expect(emailsOf(await socket.query("all"))).toEqual(["a", "b"]);
});

it("keeps a duplicate that is written while the index is built, and refuses the deploy", async () => {
  const { project, socket, call, redeploy } = await liveOf(PLAIN);
  const t = Array.from({ length: 4000 }, (_, at) => ({ id: `r${1000 + at}`, email: `e${at}` }));
  await call("PUT", "/data", { format: 1, tables: { t } });
  const deploying = redeploy(UNIQUE);
  const isUnderWay = () =>
    runInDurableObject(
      env.APP_HOSTS.getByName(`live:${project.id}`),
      (_, { storage }) => storage.sql.exec("SELECT 1 FROM app_indexes WHERE built_to > ''").toArray().length > 0,
    );
  while (!(await isUnderWay())) await scheduler.wait(1);
  // The build has passed this row, and the new row's id sorts before those that it has yet to reach.
  const { id } = await socket.mutation("add", "e0");
  expect(JSON.stringify(await deploying)).toContain(`is in the rows r1000, ${id}`);
  await socket.mutation("drop", id);
  expect(await redeploy(UNIQUE)).toMatchObject({ ok: true });
});

it("judges a migration by the rows that it ends with", async () => {
  const { socket, call, redeploy } = await liveOf(UNIQUE);
  await call("PUT", "/data", { format: 1, tables: { t: ["A", "a"].map((email) => ({ email })) } });
  async function migrate(email: string) {
    const server = UNIQUE["server/index.ts"]
      .replace("{ list,", "{ migration, list,")
      .replace("queries:", `migrations: { m: migration("t", (old) => ({ email: ${email} })) }, queries:`);
    const report = await redeploy({ "server/index.ts": server });
    const confirm = report.confirmations?.map(({ id }) => id) ?? [];
    return confirm.length > 0 ? redeploy({}, { confirm }) : report;
  }
  expect(JSON.stringify(await migrate("String(old.email).toLowerCase()"))).toContain("t.by_email is unique");
  expect(await migrate('old.email === "A" ? "a" : "A"')).toMatchObject({ ok: true });
  expect(emailsOf(await socket.query("all"))).toEqual(["a", "A"]);
});

it("says the same in `build`, where rows that lack a field have its default", async () => {
  const { project, socket } = await previewOf(PLAIN);
  const [{ id }] = [await socket.mutation("add", "a"), await socket.mutation("add", "b")];
  await project.write(
    richFiles(`schema: { t: table({ room: number().default(7) }).unique("by_room", ["room"], { message: "That room is taken" }) },
    mutations: { add: mutation((ctx) => ctx.db.t.insert({})) }`),
  );
  await expect(project.run("build")).rejects.toThrow(/room: 7 is in the rows .*Data tab/s);
  await socket.mutation("drop", id);
  await project.run("build");
  await expect(socket.mutation("add")).rejects.toThrow(/^That room is taken$/);
});

it("signs a guest in, and leaves them the rows whose like the account has", async () => {
  const { url, socket } = await previewOf(
    richFiles(`schema: { t: table({ who: userId(), seat: number() }).unique("one_each", ["seat", "who"]) },
    queries: { seats: query(async (ctx, who) => (await ctx.db.t.withIndex("one_each").filter((row) => row.who === who).collect()).map((row) => row.seat)) },
    mutations: { book: mutation(async (ctx, seats) => (await ctx.db.t.insertMany(seats.map((seat) => ({ who: ctx.auth.userId, seat }))))[0].who) }`),
  );
  const seats = (from: number, to: number) => Array.from({ length: to - from }, (_, at) => from + at);
  const account = await (await connect(url, await tokenFor(url, "Alice"))).mutation("book", seats(0, 1100));
  const token = await tokenFor(url);
  // More stay behind than one transaction of a sign-in looks at.
  const guest = await (await connect(url, token)).mutation("book", seats(5, 1110));
  const body = JSON.stringify({ name: "Alice", upgrade: true });
  const headers = { "x-lakebed-token": token };
  expect((await anonymous(`${url}__lakebed/auth/test-user`, { method: "POST", body, headers })).status).toBe(200);
  expect(await socket.query("seats", account)).toEqual(seats(0, 1110));
  expect(await socket.query("seats", guest)).toEqual(seats(5, 1100));
});

it("tells a lakebed/* app that it has neither unique nor search", async () => {
  const files = capsuleFiles('schema: { t: table({ a: string() }).unique("u", ["a"]).search("s", ["a"]) }');
  await expect((await owner.createProject({ files })).run("build")).rejects.toThrow(
    /\.unique\(\) is for apps that import from capsule\/server.*\.search\(\) is for/s,
  );
});
