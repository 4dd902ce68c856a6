import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { connect, liveOf, previewOf, tokenFor } from "../support/socket.ts";
import { asOwner, upload } from "../support/uploads.ts";
import { anonymous, owner } from "../support/worker.ts";

const withSchema = (schema: string, more = "") =>
  capsuleFiles(
    `schema: { ${schema} }, queries: { all: query((ctx) => ctx.db.t.withIndex("by_creation").collect()) }, ${more}`,
  );
const NARROW = withSchema("t: table({ a: string() })");
const WIDE = withSchema("t: table({ a: string(), note: string() }), spare: table({ b: string() })");
const DROPS = { confirm: ["drop:t.note", "drop:spare"] };
const WIDE_ROWS = { t: [{ a: "one", note: "kept" }], spare: [{ b: "x" }, { b: "y" }] };

async function appOf(files: Record<string, string>, tables?: object) {
  const app = await liveOf(files);
  const put = (tables: object, query = "") => app.call("PUT", `/data${query}`, { format: 1, tables });
  if (tables) await put(tables);
  return {
    ...app,
    put,
    backups: async () => (await app.call("GET", "/backups")).backups,
    everything: () => app.call("GET", "/data?format=2"),
    /** The confirmations of a request that must wait for some. */
    async asked(method: string, route: string, body?: object) {
      const response = await owner.requestJson(method, `${app.project.path}/live${route}`, body);
      expect(response.status).toBe(409);
      return (await response.json()).confirmations;
    },
  };
}
const idsOf = (items) => items.map(({ id }) => id);
const one = (a: unknown) => ({ t: [{ a: String(a) }] });

describe("backups", () => {
  it("keep a row through six restores, and drop only those that another repeats", async () => {
    const { call, put, backups } = await appOf(NARROW);
    for (let n = 0; n < 5; n++) await put(one(n));
    await put(one("precious"));
    for (let n = 0; n < 8; n++) await call("POST", "/backups/2/restore");
    expect(idsOf(await backups())).toEqual([14, 13, 12, 11, 10, 7, 6, 5, 4, 3, 2]);
    expect((await backups()).slice(5, 7)).toMatchObject([
      { reason: "Before restoring backup 2", rows: 1, release: 1 },
      { reason: "Before an import" },
    ]);
    expect((await call("GET", "/backups/7")).tables).toMatchObject(one("precious"));
  });

  it("are at most 50, and every way to one more asks before it costs a backup", async () => {
    const { call, put, backups, asked, redeploy } = await appOf(NARROW, one("first"));
    await redeploy(withSchema("t: table({ a: string(), note: string().optional() })"));
    for (let n = 0; n < 50; n++) await put({ t: [{ a: `${n}`, note: "" }] });
    const before = await backups();
    expect([before.length, before.at(-1).id]).toEqual([50, 2]);

    const question = { id: "delete-backup:2", message: expect.stringContaining("deletes backup 2, with 1 row") };
    expect(await asked("PUT", "/data?ask=true", { format: 1, tables: one("") })).toEqual([question]);
    expect(await asked("POST", "/backups/9/restore", { ask: true })).toEqual([question]);
    expect(await asked("POST", "/releases/1/rollback", { confirm: ["drop:t.note"] })).toContainEqual(question);
    expect((await redeploy(NARROW, { confirm: ["drop:t.note"] })).confirmations).toContainEqual(question);
    expect(idsOf(await asked("POST", "/backups/2/restore", { ask: true }))).toEqual(["delete-backup:3"]);
    expect(await backups()).toEqual(before);

    expect(await put(one("a"), "?ask=true&confirm=delete-backup:2")).toMatchObject({ deletedBackups: [2] });
    expect(await put(one("b"))).toEqual({ rows: 1, backup: 53, deletedBackups: [3] });
    await call("DELETE", "/backups/20");
    expect(await put(one("c"), "?ask=true")).toEqual({ rows: 1, backup: 54 });
    expect(await backups()).toHaveLength(50);
    await expect(call("DELETE", "/backups/20")).rejects.toThrow(/404.*no such backup/);
  });

  it("are named after the rollback that made them", async () => {
    const { call, put, backups, redeploy } = await appOf(NARROW);
    await redeploy(WIDE);
    await put(WIDE_ROWS);
    await call("POST", "/releases/1/rollback", DROPS);
    expect((await backups())[0]).toMatchObject({ reason: "Before a rollback to release 1", release: 2 });
  });
});

describe("a restore", () => {
  async function narrowed() {
    const app = await appOf(WIDE, WIDE_ROWS);
    const [wide, { live }] = [await app.everything(), await app.project.detail()];
    await app.redeploy(NARROW, DROPS);
    return { ...app, wide, live };
  }

  it("from another schema offers to roll back with it", async () => {
    const { project, url, call, put, asked, everything, backups, wide, live } = await narrowed();
    await put(one("since"));
    const before = await everything();
    expect(await asked("POST", "/backups/2/restore")).toEqual([
      { id: "rollback:1", message: expect.stringMatching(/t\.note, spare.*Roll back to release 1/) },
    ]);
    expect(await everything()).toEqual(before);

    const restored = await call("POST", "/backups/2/restore", { confirm: ["rollback:1"] });
    expect(restored).toMatchObject({ rows: 3, backup: 4, release: { id: 1, current: true } });
    expect([await everything(), (await project.detail()).live]).toEqual([wide, live]);
    expect(await (await connect(url)).query("all")).toMatchObject(WIDE_ROWS.t);
    expect((await backups())[0]).toMatchObject({ reason: "Before restoring backup 2", release: 2 });
    expect(await call("GET", "/backups/4?format=2")).toEqual(before);
  });

  it("says that rolling back puts an app that is down online", async () => {
    const { call, asked } = await narrowed();
    await call("DELETE", "");
    expect((await asked("POST", "/backups/2/restore"))[0].message).toContain("puts the app online again");
  });

  it("asks nothing where the rows, as their app saw them, fit the live schema", async () => {
    const { url, call, redeploy } = await appOf(NARROW, one("old"));
    await redeploy(withSchema("t: table({ a: string(), n: number().default(3) })"));
    await redeploy(withSchema("t: table({ a: string(), n: number() })"), { confirm: ["require:t.n"] });
    expect(await call("POST", "/backups/2/restore")).toEqual({ rows: 1, backup: 3 });
    expect(await (await connect(url)).query("all")).toMatchObject([{ a: "old", n: 3 }]);
  });

  it.each([
    ["t: table({ a: number() })", "retype:t.a:number", "read t.a as"],
    ["t: table({ a: string(), n: number() })", "require:t.n", "read t.n as"],
  ])("offers to roll back from %s", async (schema, confirmed, cause) => {
    const { asked, redeploy } = await appOf(NARROW, one("old"));
    await redeploy(withSchema(schema), { confirm: [confirmed] });
    expect(await asked("POST", "/backups/2/restore")).toEqual([
      { id: "rollback:1", message: expect.stringContaining(cause) },
    ]);
  });

  it("changes nothing when that release fails its probe", async () => {
    const fussy = capsuleFiles(`schema: { t: table({ a: string(), note: string() }) },
      queries: { q: query((ctx) => { if (ctx.env.BROKEN) JSON.parse("{"); return 1; }) }`);
    const { project, call, redeploy, everything, backups } = await appOf(fussy, { t: WIDE_ROWS.t });
    await redeploy(NARROW, DROPS);
    await owner.json("PUT", `${project.path}/secrets/BROKEN`, { value: "1" });
    const before = [await everything(), await backups()];
    await expect(call("POST", "/backups/2/restore", { confirm: ["rollback:1"] })).rejects.toThrow("failed its probe");
    expect([await everything(), await backups()]).toEqual(before);
    expect(await project.run("db t --live")).toContain('"a":"one"');
  });

  it("can keep the live release, and what that hides comes back later", async () => {
    const { call, put, redeploy, everything, wide } = await narrowed();
    await put({});
    expect(await call("POST", "/backups/2/restore", { confirm: ["keep-release"] })).toEqual({ rows: 3, backup: 4 });
    await redeploy(WIDE);
    expect(await everything()).toEqual(wide);
  });

  it("keeps and counts hidden tables and fields", async () => {
    const { call, put, redeploy, everything, backups, wide } = await narrowed();
    await put({});
    expect((await backups())[0]).toMatchObject({ id: 3, rows: 3, hiddenRows: 2 });
    expect(await call("POST", "/backups/3/restore")).toEqual({ rows: 3, backup: 4 });
    await redeploy(WIDE);
    expect(await everything()).toEqual(wide);
  });

  it("brings uploads back beside newer ones, and their bytes go with the last backup", async () => {
    const { project, url, call, put, backups } = await appOf(NARROW);
    const headers = await asOwner(project);
    const old = await upload(url, headers, "old");
    await put({});
    await anonymous(old.url, { method: "DELETE", headers });
    const newer = await upload(url, headers, "newer");
    expect(await backups()).toMatchObject([{ uploads: 1 }]);
    await call("POST", "/backups/1/restore");
    expect([await (await anonymous(old.url)).text(), await (await anonymous(newer.url)).text()]).toEqual([
      "old",
      "newer",
    ]);

    const copies = () =>
      runInDurableObject(env.APP_HOSTS.getByName(`live:${project.id}`), (_, { storage }) =>
        storage.sql.exec("SELECT 1 FROM blob_chunks WHERE bytes = CAST('old' AS BLOB)").toArray(),
      );
    await anonymous(old.url, { method: "DELETE", headers });
    expect(await copies()).toHaveLength(1);
    await call("DELETE", "/backups/1");
    expect(await copies()).toHaveLength(0);
  });
});

describe("an export", () => {
  const RATED = withSchema(
    "t: table({ n: number().default(3).optional() })",
    `mutations: { add: mutation(async (ctx) => { await ctx.db.t.update((await ctx.db.t.insert({})).id, { n: null }); await ctx.db.t.insert({}); }) }`,
  );

  it.each(["", "?format=2"])("keeps a cleared value that has a default (%s)", async (query) => {
    const { url, socket, call } = await appOf(RATED);
    await socket.mutation("add");
    const values = async () => (await (await connect(url)).query("all")).map(({ n }) => n);
    await call("PUT", "/data", await call("GET", `/data${query}`));
    expect(await values()).toEqual([undefined, 3]);
    await call("POST", "/backups/1/restore");
    expect(await values()).toEqual([undefined, 3]);
  });

  it("leaves a cleared field out, and an import takes null as an insert does", async () => {
    const { socket, call, put } = await appOf(RATED);
    await socket.mutation("add");
    const rows = async () => (await call("GET", "/data")).tables.t;
    const cleared = (await rows()).find((row) => !("n" in row));
    expect(cleared.$hidden).toEqual({ n: null });
    await put({
      t: [
        { id: "a", n: null },
        { ...cleared, id: "b", n: 7 },
      ],
    });
    expect((await rows()).map(({ n }) => n)).toEqual([3, 7]);
  });

  it("of Preview's rows for a version keeps cleared values and hidden tables", async () => {
    const { project, url, socket } = await previewOf(RATED);
    await socket.mutation("add");
    const build = (files) => project.write(files).then(() => project.run("build"));
    await build(capsuleFiles("schema: {}"));
    const { id } = await owner.json("POST", `${project.path}/versions`, { name: "Hidden" });
    await owner.json("POST", `${project.path}/versions/${id}/restore`, { data: true });
    await build(RATED);
    expect((await (await connect(url, await tokenFor(url))).query("all")).map(({ n }) => n)).toEqual([undefined, 3]);
  });

  it("of format 2 moves hidden data and uploads to another app, and format 1 has neither", async () => {
    const RETYPED = withSchema("t: table({ a: number() })");
    const from = await appOf(WIDE, { ...WIDE_ROWS, t: [{ a: "\ufeffone\n\ufeff\ufeffé\ufeff", note: "kept" }] });
    const { tables } = await from.everything();
    expect(tables.t[0].a).toBe("\ufeffone\n\ufeff\ufeffé\ufeff");
    const bytes = new Uint8Array(5 * 1024 * 1024).map((_, n) => n % 251);
    const { key } = await upload(from.url, await asOwner(from.project), bytes);
    await from.redeploy(RETYPED, { confirm: [...DROPS.confirm, "retype:t.a:number"] });
    const { note, ...row } = tables.t[0];
    expect(await from.call("GET", "/data")).toEqual({ format: 1, tables: { t: [{ ...row, a: 0 }] } });

    const to = await appOf(RETYPED);
    const file = await from.everything();
    expect(await to.call("PUT", "/data", file)).toEqual({ rows: 3, backup: 1 });
    expect(await to.everything()).toEqual(file);
    const served = await anonymous(`${to.url}storage/${key}`);
    expect(Buffer.from(await served.arrayBuffer()).equals(bytes)).toBe(true);
    await to.redeploy(WIDE);
    expect((await to.everything()).tables).toEqual(tables);
  });

  it("holds large rows, each once", async () => {
    const names = Array.from({ length: 15 }, (_, n) => `f${n}`);
    const row = Object.fromEntries(names.map((name) => [name, "x".repeat(60_000)]));
    const files = capsuleFiles(`schema: { t: table({ ${names.map((name) => `${name}: string()`)} }) }`);
    const t = Array.from({ length: 7 }, (_, n) => ({ ...row, id: `${n}` }));
    expect(idsOf((await (await appOf(files, { t })).everything()).tables.t)).toEqual(idsOf(t));
  });
});

describe("an import", () => {
  it("says which tables it would empty or shrink, when it is told to ask", async () => {
    const { put, asked, everything, backups } = await appOf(WIDE, WIDE_ROWS);
    const before = [await everything(), await backups()];
    const tables = { spare: [{ b: "z" }] };
    expect(await asked("PUT", "/data?ask=true", { format: 1, tables })).toEqual([
      { id: "shrink:spare", message: "This shrinks the table spare from 2 rows to 1." },
      { id: "empty:t", message: "This empties the table t, which has 1 row." },
    ]);
    await asked("PUT", "/data?ask=true&confirm=shrink:spare,empty:t", { format: 1, tables: { other: [] } });
    expect([await everything(), await backups()]).toEqual(before);
    expect(await put(tables, "?ask=true&confirm=shrink:spare,empty:t")).toEqual({ rows: 1, backup: 2 });
    expect(await put(WIDE_ROWS, "?ask=true")).toEqual({ rows: 3, backup: 3 });
  });

  it("refuses a wrong upload or hidden row, and changes nothing", async () => {
    const { call, everything } = await appOf(NARROW, one("mine"));
    const before = await everything();
    const good = { key: "public/ab", type: "image/png", base64: "YQ==" };
    for (const [parts, cause] of [
      [{ uploads: [{ ...good, type: "Text/HTML" }] }, "upload 1: Pages, scripts"],
      [{ uploads: [{ ...good, key: "logo.png" }] }, "upload 1: key: A key is"],
      [{ uploads: [{ ...good, base64: "a?" }] }, "not valid base64"],
      [{ uploads: [good, good] }, "upload 2: Another upload has the key"],
      [{ uploads: {} }, "An import is"],
      [{ hiddenTables: { old: [{ a: [[[[[]]]]] }] } }, "row 1 of old: a: Lists and objects nest"],
      [{ hiddenTables: { "a,b": [{}] } }, "A name starts with a letter"],
      [{ format: 3 }, "An import is"],
    ]) {
      const file = { format: 2, tables: {}, hiddenTables: {}, uploads: [], ...parts };
      await expect(call("PUT", "/data", file)).rejects.toThrow(new RegExp(`^400.*${cause}`));
    }
    expect(await everything()).toEqual(before);
  });
});
