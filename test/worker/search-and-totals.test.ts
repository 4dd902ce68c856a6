import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { richFiles } from "../support/rich-capsules.ts";
import { connect, liveOf, previewOf } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

/** `run` is a query and `write` a mutation, and each does what the entry of `steps` with that name does. */
const appWith = (table: string, steps: Record<string, string>) =>
  richFiles(
    `schema: { t: ${table} }, queries: { run: query(perform) }, mutations: { write: mutation(perform) }`,
    {},
    `const STEPS = { ${Object.entries(steps).map(([name, code]) => `${name}: async (t, all, arg) => ${code}`)} };
    const perform = ({ db: { t } }, name, arg) => STEPS[name](t, t.withIndex("by_creation"), arg);`,
  );
const WRITES = { add: "(await t.insertMany(arg)).map((row) => row.id)", change: "t.update(...arg)" };

describe("a search", () => {
  const files = appWith(
    'table({ title: string(), body: string().default(""), who: string().default("") }).search("text", ["title", "body"])',
    {
      ...WRITES,
      find: '(await t.search("text", arg).collect()).map((row) => row.title)',
      runs: '[Math.random(), await t.search("text", "red ap", { who: "" }).count()]',
      unset: 't.search("text", "a", { who: undefined }).first()',
      uncalled: 't.search("text", "a", { who: () => "me" }).first()',
      unawaited: 't.search("text", "a", Promise.resolve({ who: "me" })).first()',
      mapped: 't.search("text", "a", new Map([["who", "me"]])).first()',
      unknown: 't.search("text", "a", { whom: "" }).first()',
      ordered: 't.search("text", "a").order("desc").first()',
      noWords: 't.search("text").first()',
      noSearch: 't.search("by_creation", "a").first()',
      noIndex: 't.withIndex("text").first()',
      noSum: 'all.filter(() => true).sum("title")',
      noBy: "all.groups({})",
      noCount: "all.filter(() => true).take(-1)",
      habit: 't.withSearchIndex("text")',
    },
  );
  let app: Awaited<ReturnType<typeof previewOf>>;
  beforeAll(async () => {
    app = await previewOf(files);
  });
  const add = (...rows) => app.socket.mutation("write", "add", rows);
  const find = (words: string) => app.socket.query("run", "find", words);

  it("puts a whole word before a longer one, a title before a body, and the newer of two alike first", async () => {
    const long = "Yoga and a great many other things that one might do on a day off";
    const titles = ["Yoga!", long, "Yogalates", "Yoga?"];
    await add(...titles.map((title) => ({ title })), { title: "Body", body: `${long} ${long}` });
    expect(await find("yoga")).toEqual(["Yoga?", "Yoga!", long, "Yogalates", "Body"]);
  });

  it("folds case and accents in any script, and takes no word for syntax", async () => {
    const titles = ["Łódź", "ΟΔΌΣ", "東京タワー", "हिन्दी", "İstanbul", "ﬁne", "this OR that"];
    await add(...titles.map((title) => ({ title })));
    const sought = ["lodz", "οδοσ", "東京", "हिन्", "istanbul", "fine", '"or" -this* (th'];
    expect(await Promise.all(sought.map(find))).toEqual(titles.map((title) => [title]));
    for (const words of ["", " %_*' \0\ud800", "lodz OR fine", "x".repeat(50_000)])
      expect(await find(words)).toEqual([]);
  });

  it("reruns only for a row that it finds or found", async () => {
    const socket = await connect(app.url);
    await socket.query("run", "runs");
    const counts = () => socket.frames.filter(({ name }) => name === "run").map(({ data }) => data[1]);
    const [id] = await add({ title: "red apple", who: "other" }, { title: "green apple" }, { title: "reddish apple" });
    await app.socket.mutation("write", "change", [id, { who: "" }]);
    await expect.poll(counts).toEqual([0, 1]);
    await add({ title: "red pear" });
    await app.socket.mutation("write", "change", [id, { title: "pear" }]);
    await expect.poll(counts).toEqual([0, 1, 0]);
  });

  it.each([
    ["unset", "t.who must be a string, not undefined. To take any value, leave the field out"],
    ["uncalled", "t.who must be a string, not a function"],
    ["unawaited", "Give fields and their values"],
    ["mapped", "Give fields and their values"],
    ["unknown", 't has no field "whom"'],
    ["ordered", "best match first"],
    ["noWords", "Give the words as one string"],
    ["noSearch", 't has no search "by_creation". It has text'],
    ["noIndex", "t.text is a search"],
    ["noSum", "t.title is not a number()"],
    ["noBy", "Name a field"],
    ["noCount", "count"],
    ["habit", 'Declare .search("by_text", ["field"])'],
  ])("explains %s", (name, message) => expect(app.socket.query("run", name)).rejects.toThrow(message));
});

it("reads a row that lacks a field, or has one of an earlier kind, as `get` does", async () => {
  const { project, socket } = await previewOf(
    appWith("table({ n: boolean().optional(), s: string().optional(), m: number().optional() })", WRITES),
  );
  const ids = await socket.mutation("write", "add", [{ n: true, s: "gone" }, { s: "b", m: 1 }, {}]);
  await socket.mutation("write", "change", [ids[2], { m: null }]);
  const fields = `n: number().default(5), s: oneOf("a", "b"), m: number().default(10).optional(), title: string().default("New")`;
  await project.write(
    appWith(`table({ ${fields} }).search("text", ["title"])`, {
      read: '[await all.sum("n"), await all.groups({ by: "s", sum: "m" }), await t.search("text", "ne", { s: "a", n: 5 }).count()]',
    }),
  );
  await project.run("build");
  const groups = [
    { key: "a", count: 2, sum: 10 },
    { key: "b", count: 1, sum: 1 },
  ];
  expect(await socket.query("run", "read")).toEqual([15, groups, 2]);
});

describe("over more rows than a call may read", () => {
  const ROWS = 10_001;
  const FIELDS = "n: number(), cents: number(), week: string(), note: string(), other: string()";
  const STEPS = {
    ...WRITES,
    totals: 'Promise.all([all.sum("cents"), all.groups({ by: "week", sum: "cents" })])',
    found: `Promise.all(["yoga", "cla", "yoga cl"].flatMap((words) => [t.search("text", words).count(), t.search("text", words).sum("cents")]))`,
    page: 't.search("text", "yoga cla", { week: "w1" }).paginate({ cursor: arg, numItems: 1500 })',
    move: `Promise.all([t.update(\`r\${arg}\`, { cents: 0, note: "yoga classic" }), t.update(\`r\${10_000 - arg}\`, { cents: 200, note: "yoga class" }),
      t.delete(\`r\${4000 + arg}\`).then(() => t.insert({ n: -1, cents: 100, week: "w0", note: "yoga classy", other: "" }))]).then(() => {})`,
    take: "(await all.take(arg)).length",
    seek: "(await all.filter((row) => row.n === arg).first()).n",
    groups: '(await t.withIndex("by_n", (q) => q.lt("n", arg)).groups({ by: "n" })).length',
    admin:
      "(await Promise.all((await all.take(arg)).map(async (row) => ({ ...row, with: (await t.get(row.other)).week }))))",
    burst: `Promise.all([...Array.from({ length: arg }, (_, n) => t.get(n % 2 ? "none" : "r3000")),
      t.update("r3000", { other: "r1" }), t.get("r3000"), t.update("r3000", { other: "r0" })]).then((rows) => rows.map((row) => row?.other ?? null))`,
    many: '(await t.insertMany(Array.from({ length: arg }, (_, n) => ({ n, cents: n < 9 ? 0 : arg === 10 ? "" : 0, week: "", note: "", other: "" })))).length',
  };
  const rowAt = (n: number) => ({
    id: `r${n}`,
    createdAt: new Date(1e12 + n).toISOString(),
    ...{ n, cents: 100, week: `w${n % 3}`, note: `Yoga class${"abc"[n % 2]} number ${n}`, other: "r0" },
  });
  let app: Awaited<ReturnType<typeof liveOf>>;
  const once = async (name: string, arg?: unknown) => {
    const socket = await connect(app.url);
    return socket.query("run", name, arg).finally(socket.close);
  };
  const untyped = (table: string) => {
    const files = appWith(table, STEPS);
    return { ...files, "server/index.ts": `// @ts-nocheck\n${files["server/index.ts"]}` };
  };
  beforeAll(async () => {
    app = await liveOf(untyped(`table({ ${FIELDS} })`));
    await app.call("PUT", "/data", { format: 1, tables: { t: Array.from({ length: ROWS }, (_, n) => rowAt(n)) } });
    await app.redeploy(untyped(`table({ ${FIELDS} }).index("by_n", ["n"]).search("text", ["note"])`));
  });

  it("allows 10,000 rows, read or tested, and as many groups", async () => {
    expect([await once("take", 10_000), await once("seek", 9999), await once("groups", 10_000)]).toEqual([
      10_000, 9999, 10_000,
    ]);
    await expect(once("take", ROWS)).rejects.toThrow("limited to 10000 rows read");
    await expect(once("seek", 10_000)).rejects.toThrow("filter() on t.by_creation passed it");
    await expect(once("groups", ROWS)).rejects.toThrow("at most 10000 groups");
  });

  it("gives an admin's page 5,000 rows, each with another", async () =>
    expect((await once("admin", 5000)).filter((row) => row.with === "w0")).toHaveLength(5000));

  it("answers 10,000 gets at once, in order with the writes among them", async () => {
    const before = Array.from({ length: 9999 }, (_, n) => (n % 2 ? null : "r0"));
    expect(await app.socket.mutation("write", "burst", 9999)).toEqual([...before, "r1", "r1", "r0"]);
    await expect(app.socket.mutation("write", "burst", 10_000)).rejects.toThrow("10000 get() calls");
  });

  it("pages through a search that was built over them", async () => {
    const numbers = [];
    for (let cursor = null, isDone = false; !isDone; ) {
      const found = await once("page", cursor);
      numbers.push(...found.page.map(({ n }) => n));
      ({ continueCursor: cursor, isDone } = found);
    }
    expect(numbers).toEqual(Array.from({ length: 3334 }, (_, at) => 10_000 - 3 * at));
  });

  it("adds up one snapshot, while writes move rows across it", async () => {
    let moves = 0;
    let isReading = true;
    const writing = (async () => {
      while (isReading) {
        await app.socket.mutation("write", "move", ++moves);
        // These calls never leave workerd, so without the wait no timer would fire.
        await scheduler.wait(0);
      }
    })();
    onTestFinished(() => {
      isReading = false;
    });
    for (let round = 0; round < 5; round++) {
      const [sum, groups] = await once("totals");
      const inGroups = (name: string) => groups.reduce((total, group) => total + group[name], 0);
      expect([sum, inGroups("sum"), inGroups("count")]).toEqual([100 * ROWS, 100 * ROWS, ROWS]);
      expect(await once("found")).toEqual([1, 2, 3].flatMap(() => [ROWS, 100 * ROWS]));
    }
    isReading = false;
    await writing;
    expect(moves).toBeGreaterThan(5);
  });

  it("inserts 5,000 rows at once, or none", async () => {
    await expect(app.socket.mutation("write", "many", 5001)).rejects.toThrow("5000 writes");
    await expect(app.socket.mutation("write", "many", 10)).rejects.toThrow("rows[9]: t.cents must be a number");
    expect(await app.socket.mutation("write", "many", 5000)).toBe(5000);
    expect((await once("totals"))[1][0]).toEqual({ key: "", count: 5000, sum: 0 });
  });
});

it("finds a match among large rows without reading far past it, and after an import and a restore", async () => {
  const files = appWith('table({ a: string(), b: string() }).search("text", ["a"])', {
    first: '(await all.filter((row) => row.a === "n40").first()).a',
    find: '(await t.search("text", "n40").collect()).length',
  });
  const { socket, call } = await liveOf({ ...files, "server/index.ts": `// @ts-nocheck\n${files["server/index.ts"]}` });
  const t = Array.from({ length: 120 }, (_, n) => ({ a: `n${n}`, b: "x".repeat(65_000) }));
  await call("PUT", "/data", { format: 1, tables: { t } });
  expect([await socket.query("run", "first"), await socket.query("run", "find")]).toEqual(["n40", 1]);
  const { backup } = await call("PUT", "/data", { format: 1, tables: { t: [] } });
  expect(await socket.query("run", "find")).toBe(0);
  await call("POST", `/backups/${backup}/restore`, {});
  expect(await socket.query("run", "find")).toBe(1);
});

it("is typed, and `lint` gives each dialect its own advice", async () => {
  const project = await owner.createProject({
    files: richFiles(
      `schema: { t: table({ who: userId(), state: oneOf("a", "b").optional(), cents: number(), tags: list(string()) })
        .unique("one", ["who"]).search("text", ["tags"]) },
      mutations: { run: mutation(async (ctx) => {
        const { t } = ctx.db;
        const [row] = await t.insertMany([{ who: "", cents: 1, tags: [] }]);
        const mine = t.withIndex("one", (q) => q.eq("who", row.who)).filter((row) => row.cents > 0).order("desc");
        const groups: { key: "a" | "b" | null; sum: number }[] = await mine.groups({ by: "state", sum: "cents" });
        const found: string[] | undefined = (await t.search("text", "a", { state: null, who: ctx.auth.userId }).filter(Boolean).first())?.tags;
        // @ts-expect-error
        mine.sum("who");
        // @ts-expect-error
        mine.groups({ by: "tags" });
        // @ts-expect-error
        t.search("one", "a");
        // @ts-expect-error
        t.withIndex("text");
        // @ts-expect-error
        t.search("text", "a", { state: "c" });
        return [groups, found, await untyped(ctx), await ctx.db.t.withIndex("one").filter(Boolean).sum("cents")];
      }) }`,
      {},
      `import type { ServerContext } from "capsule/server";
      const untyped = (ctx: ServerContext) => ctx.db.t.search("text", "a").groups({ by: "state", sum: "cents" });`,
    ),
  });
  expect(await project.run("lint")).not.toContain("warning");

  const body = `schema: { t: table({ a: number() }) }, queries: { a: query((ctx) => ctx.db.t.aggregate()),
    b: query((ctx) => ctx.db.t.withIndex("by_creation").sum("a")) }`;
  await project.write(richFiles(body));
  await expect(project.run("lint")).rejects.toThrow(
    'no aggregate. Use await ctx.db.<table>.withIndex("by_creation").sum(',
  );
  await project.write(capsuleFiles(body));
  await expect(project.run("lint")).rejects.toThrow("Only an app that imports from capsule/server has sum()");
  await expect(project.run("build")).rejects.toThrow("Only an app that imports from capsule/server has sum()");
});
