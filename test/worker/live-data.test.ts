import { describe, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { liveOf } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const withSchema = (schema: string) =>
  capsuleFiles(`schema: { ${schema} }, queries: { all: query((ctx) => ctx.db.t.withIndex("by_creation").collect()) }`);
const FIELDS = "a: string(), n: number().optional()";
const SPARE = "spare: table({ b: string() })";
const FIRST = withSchema(`t: table({ ${FIELDS} }), ${SPARE}`);
const TABLES = { t: [{ a: "é", n: 1 }, { a: "two" }], spare: [{ b: "x" }] };

async function filled() {
  const app = await liveOf(FIRST);
  await app.call("PUT", "/data", { format: 1, tables: TABLES });
  return app;
}
const valuesOf = (rows) => rows.map(({ id, createdAt, updatedAt, ...values }) => values);

describe("a schema change", () => {
  it("just applies new tables, indexes, and optional or defaulted fields", async () => {
    const { socket, call, redeploy } = await filled();
    const fields = "a: userId(), n: number().default(9), c: boolean().default(true), d: string().optional()";
    const report = await redeploy(
      withSchema(`t: table({ ${fields} }).index("by_c", ["c"]), ${SPARE}, more: table({ e: string() })`),
    );
    expect(report).toMatchObject({ ok: true, confirmations: [] });
    expect(valuesOf(await socket.query("all"))).toEqual([
      { a: "é", n: 1, c: true },
      { a: "two", n: 9, c: true },
    ]);
    expect((await call("GET", "/backups")).backups).toHaveLength(1);
  });

  it("drops an empty table and an unused field without asking", async () => {
    const { redeploy } = await liveOf(FIRST);
    expect(await redeploy(withSchema("t: table({ z: number() })"))).toMatchObject({ ok: true });
  });

  it.each([
    ["drop:spare", `t: table({ ${FIELDS} })`, "the table spare, which has 1 live row", TABLES.t],
    [
      "drop:t.a",
      `t: table({ n: number().optional() }), ${SPARE}`,
      "t.a, which has a value in 2 live rows",
      [{ n: 1 }, {}],
    ],
    [
      "retype:t.n:string",
      `t: table({ a: string(), n: string().optional() }), ${SPARE}`,
      "t.n a string. Its value in 1 live row",
      [{ a: "é" }, { a: "two" }],
    ],
    [
      "require:t.n",
      `t: table({ a: string(), n: number() }), ${SPARE}`,
      "t.n, which is missing from 1 live row",
      [
        { a: "é", n: 1 },
        { a: "two", n: 0 },
      ],
    ],
  ])("waits for a person to confirm %s, and keeps a backup first", async (id, schema, cause, after) => {
    const { project, socket, call, redeploy } = await filled();
    const before = await call("GET", "/data");
    const refused = await redeploy(withSchema(schema), { force: true, confirm: ["drop:other"] });
    expect(refused).toMatchObject({ ok: false, confirmations: [{ id, message: expect.stringContaining(cause) }] });
    expect(await call("GET", "/data")).toEqual(before);

    expect(await project.run(`deploy --confirm ${id}`)).toContain("kept as backup 2");
    expect(valuesOf(await socket.query("all"))).toEqual(after);
    expect(await call("GET", "/backups/2")).toEqual(before);
    await project.run("echo '// edited' >> server/index.ts && deploy");
  });
});

describe("export and import", () => {
  it("moves rows to another app exactly, and updates its open pages", async () => {
    const exported = await (await filled()).call("GET", "/data");
    const oldestFirst = exported.tables.t.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt));
    expect(valuesOf(oldestFirst)).toEqual(TABLES.t);
    const { socket, call } = await liveOf(FIRST);
    await socket.query("all");
    expect(await call("PUT", "/data", exported)).toEqual({ rows: 3, backup: 1 });
    await expect.poll(() => socket.latest("all")).toEqual(oldestFirst);
    expect(await call("GET", "/data")).toEqual(exported);
  });

  it("takes a file with a BOM and CRLF, and one larger than a JSON request", async () => {
    const { project, call } = await liveOf(FIRST);
    const t = Array.from({ length: 3000 }, (_, n) => ({ a: "😀".repeat(400), n }));
    const body = `\ufeff${JSON.stringify({ tables: { t }, format: 1 }, null, 2).replaceAll("\n", "\r\n")}\r\n`;
    expect(await (await owner.request(`${project.path}/live/data`, { method: "PUT", body })).json()).toMatchObject({
      rows: 3000,
    });
    expect(valuesOf((await call("GET", "/data")).tables.t).sort((a, b) => a.n - b.n)).toEqual(t);
  });

  it("reads times as databases write them", async () => {
    const { call } = await liveOf(FIRST);
    const times = [
      "2024-03-01 10:00:00Z",
      "2024-03-01T15:30:00.000+0530",
      "2024-03-01 02:00:00-08",
      "2024-03-01 11:00:00 +0100",
    ];
    await call("PUT", "/data", { format: 1, tables: { t: times.map((createdAt) => ({ a: "", createdAt })) } });
    expect((await call("GET", "/data")).tables.t.map(({ createdAt }) => createdAt)).toEqual(
      times.map(() => "2024-03-01T10:00:00.000Z"),
    );
  });

  const tables = (value) => JSON.stringify({ format: 1, tables: value });
  it.each([
    [tables({ t: [{ a: "ok" }, { a: 1 }] }), "row 2 of t: t.a must be a string"],
    [tables({ t: [{ a: "", z: 1 }] }), 'no field "z"'],
    [tables({ gone: [{}] }), 'no table "gone"'],
    [
      tables({
        t: [
          { id: "x", a: "" },
          { id: "x", a: "" },
        ],
      }),
      "Another row has the id x",
    ],
    [tables({ t: [{ a: "", createdAt: "yesterday" }] }), "createdAt"],
    [tables({ t: { a: "" } }), "An import is"],
    [tables([]), "An import is"],
    ['{"format":2,"tables":{}}', "An import is"],
    ['{"format":1}', "An import is"],
    ["[]", "An import is"],
    ['{"format":1,"tables":{"t":[{"a":""}', "ends before"],
    ["", "ends before"],
    ["a,b\n1,2", "line 1 is not valid JSON"],
    ['{"format":1,\r\n"tables":{\r\n"t":[],}}', "line 3 is not valid JSON"],
    [tables({ t: [{ a: "", createdAt: "2024-03-01 10:00:00" }] }), "createdAt: Give a date, a time and its zone"],
    [Buffer.from(tables({ t: [{ a: "é" }] }), "latin1"), "the file is not UTF-8 text"],
    [Buffer.from(`\ufeff${tables({})}`, "utf16le"), "the file is not UTF-8 text"],
  ])("refuses a wrong file, and changes nothing (%#)", async (body, cause) => {
    const { project, call } = await filled();
    const before = await call("GET", "/data");
    const response = await owner.request(`${project.path}/live/data`, { method: "PUT", body });
    expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringContaining(cause)]);
    expect(await call("GET", "/data")).toEqual(before);
  });

  it("restores a backup, and past the newest five keeps none that is empty", async () => {
    const { call } = await filled();
    const before = await call("GET", "/data");
    for (let imports = 0; imports < 5; imports++) await call("PUT", "/data", { format: 1, tables: {} });
    expect(await call("POST", "/backups/2/restore")).toEqual({ rows: 3, backup: 7 });
    expect(await call("GET", "/data")).toEqual(before);
    expect((await call("GET", "/backups")).backups.map(({ id }) => id)).toEqual([7, 6, 5, 4, 3, 2]);
    await expect(call("GET", "/backups/1")).rejects.toThrow("404");
  });
});
