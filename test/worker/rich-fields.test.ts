import { beforeAll, describe, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { richFiles, valuesOf } from "../support/rich-capsules.ts";
import { liveOf, previewOf, type Socket } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const FIELDS = `state: oneOf("booked", "waiting").default("booked"), tags: list(string()).default([]),
  address: object({ city: string(), floor: number().default(0), door: string().optional() }).optional(),
  lines: list(object({ size: oneOf("s", "l"), cents: list(number()) })).optional()`;
const withFields = (fields: string, more = "") =>
  richFiles(
    `schema: { t: table({ ${fields} }) }, queries: { all: query((ctx) => ctx.db.t.withIndex("by_creation").collect()) }, ${more}`,
  );

const REFUSED = {
  choice: ['{ state: "gone" }', 't.state must be one of "booked", "waiting", not "gone"'],
  list: ['{ tags: "a" }', "t.tags must be a list, not a string"],
  set: ["{ tags: new Set() }", "t.tags must be a list, not a Set"],
  item: ['{ tags: ["a", 1] }', "t.tags[1] must be a string, not a number"],
  hole: ["{ tags: [undefined] }", "t.tags[0] must be a string, not null"],
  object: ["{ address: [] }", "t.address must be an object, not an array"],
  date: ["{ address: new Date() }", "t.address must be an object, not a Date"],
  promise: ['{ address: Promise.resolve({ city: "" }) }', "t.address must be an object, not a Promise"],
  member: ["{ address: { city: 1 } }", "t.address.city must be a string, not a number"],
  missing: ["{ address: {} }", "t.address.city is required"],
  unknown: ['{ address: { city: "", zip: "" } }', 't.address has no field "zip". It has city, floor, door'],
  notFinite: ['{ address: { city: "", floor: NaN } }', "t.address.floor must be a number, not NaN"],
  deep: ['{ lines: [{ size: "s", cents: [1, "2"] }] }', "t.lines[0].cents[1] must be a number, not a string"],
  long: ['{ tags: ["x".repeat(65_533)] }', "t.tags is too long: one value holds at most 65536 bytes"],
};

describe("a write", () => {
  let socket: Socket;
  beforeAll(async () => {
    const refused = Object.entries(REFUSED).map(
      ([name, [row]]) => `${name}: mutation((ctx) => ctx.db.t.insert(${row}))`,
    );
    const mutations = `mutations: { ${refused}, add: mutation((ctx, row) => ctx.db.t.insert(row)), change: mutation((ctx, id, patch) => ctx.db.t.update(id, patch)) }`;
    ({ socket } = await previewOf(withFields(FIELDS, mutations)));
  });

  it.each(Object.keys(REFUSED))("is refused by its path: %s", (name) =>
    expect(socket.mutation(name)).rejects.toThrow(REFUSED[name][1]),
  );

  it("fills in defaults at every level, and replaces a list or an object whole", async () => {
    const { id, ...row } = await socket.mutation("add", { address: { city: "Porto", door: "B" } });
    expect(row).toMatchObject({ state: "booked", tags: [], address: { city: "Porto", floor: 0, door: "B" } });
    const tags = ["x".repeat(65_532)];
    await socket.mutation("change", id, { tags, address: { city: "Faro", door: null } });
    expect(valuesOf(await socket.query("all"))).toEqual([
      { state: "booked", tags, address: { city: "Faro", floor: 0 } },
    ]);
  });
});

it("refuses a schema that cannot work, and names each field", async () => {
  const project = await owner.createProject({ files: withFields("a: list(list(list(list(string()))))") });
  const refusal = async (files) => {
    await project.write(files);
    const { stdout, stderr, exitCode } = await project.exec("build");
    expect(exitCode).toBe(1);
    return stdout + stderr;
  };
  await project.run("build");
  expect(await refusal(withFields("a: list(list(list(list(list(string())))))"))).toContain("nest at most 4 deep");
  const flawed = await refusal(
    richFiles(`schema: { t: table({ a: oneOf(), b: oneOf("x", "x"), c: object({ who: userId(), of: id("none") }),
      d: list(string().optional()), e: list(number()).default(["1"]) }).index("by_e", ["e"]) }`),
  );
  for (const part of [
    "t.a: Give the choices",
    "t.b: A choice comes twice",
    "t.c.who: userId() cannot stand inside a list or an object",
    't.c.of: id("none") names no table',
    "t.d: Put .optional() or .default() on the list",
    "t.e: The default[0] must be a number, not a string",
    't.by_e: The index lists "e", but no index can hold a list or an object',
  ])
    expect(flawed).toContain(part);
  expect(await refusal(capsuleFiles('schema: { t: table({ a: { kind: "list", item: string() } }) }'))).toContain(
    "capsule/server",
  );
});

it("goes through the Data tab's routes, an export, an import and `db`", async () => {
  const { project, socket, call } = await liveOf(withFields(FIELDS));
  const lines = [{ size: "l", cents: [1, 2] }];
  await call("PUT", "/data", { format: 1, tables: { t: [{ tags: ["a"], address: { city: "Porto" }, lines }] } });
  const tables = `${project.path}/apps/live/tables`;
  expect((await owner.json("GET", tables)).tables[0].fields).toMatchObject([
    { name: "state", type: "string", choices: ["booked", "waiting"], default: "booked" },
    { name: "tags", type: "list", item: { type: "string" } },
    { type: "object", optional: true, fields: [{ name: "city" }, { type: "number" }, { optional: true }] },
    { item: { fields: [{ choices: ["s", "l"] }, { item: { type: "number" } }] } },
  ]);
  const [{ id }] = await socket.query("all");
  await owner.json("PATCH", `${tables}/t/${id}`, { values: { tags: ["b", "c"] } });
  const exported = await call("GET", "/data?format=2");
  expect(valuesOf(exported.tables.t)).toEqual([
    { state: "booked", tags: ["b", "c"], address: { city: "Porto", floor: 0 }, lines },
  ]);
  await call("PUT", "/data", exported);
  expect(await call("GET", "/data?format=2")).toEqual(exported);
  expect(JSON.parse(await project.run("db t --live --lines"))).toEqual(exported.tables.t[0]);
  await expect(call("PUT", "/data", { format: 1, tables: { t: [{ address: { city: 1 } }] } })).rejects.toThrow(
    "row 1 of t: t.address.city must be a string",
  );
});

it("comes back with a version's rows", async () => {
  const { project, socket } = await previewOf(
    withFields(FIELDS, "mutations: { add: mutation((ctx, row) => ctx.db.t.insert(row)) }"),
  );
  const row = await socket.mutation("add", { tags: ["a"], lines: [{ size: "s", cents: [1] }] });
  const { id } = await owner.json("POST", `${project.path}/versions`, { name: "One row" });
  await socket.mutation("add", {});
  await owner.json("POST", `${project.path}/versions/${id}/restore`, { data: true });
  expect(await socket.query("all")).toEqual([row]);
});

it("keeps the values that fit a narrower field, and asks about the rest", async () => {
  const { socket, call, redeploy } = await liveOf(withFields("state: string(), at: object({ a: string() })"));
  const rows = ["open", "done"].map((state) => ({ state, at: { a: state } }));
  await call("PUT", "/data", { format: 1, tables: { t: rows } });
  const wider = 'at: object({ a: string(), b: list(string()).default(["new"]) })';
  expect(await redeploy(withFields(`state: oneOf("open", "done", "late"), ${wider}`))).toMatchObject({ ok: true });

  const narrower = withFields('state: oneOf("late", "open"), at: object({ b: list(string()).default([]) })');
  const { confirmations } = await redeploy(narrower);
  expect(confirmations.map(({ message }) => message)).toEqual([
    expect.stringMatching(/1 live row does not fit \(state must be one of .* not "done"\), and would read as "late"/),
    expect.stringContaining('2 live rows does not fit (at has no field "a"'),
  ]);
  await redeploy(narrower, { confirm: confirmations.map(({ id }) => id) });
  expect(valuesOf(await socket.query("all"))).toEqual(["open", "late"].map((state) => ({ state, at: { b: [] } })));

  // What is hidden outlasts an export and an import.
  await call("PUT", "/data", await call("GET", "/data?format=2"));
  await redeploy(withFields("state: string(), at: object({ a: string() })"));
  expect(valuesOf(await socket.query("all"))).toEqual(rows);
});

it("is typed from the schema to the client", async () => {
  const client = `import { createClient } from "capsule/client";
import type app from "../server/index";
const { useQuery } = createClient<typeof app>();
export function App() {
  const row = useQuery("all")?.[0];
  const typed: ["booked" | "waiting", string[], number | undefined, number[] | undefined] | undefined =
    row && [row.state, row.tags, row.address?.floor, row.lines?.[0]?.cents];
  // @ts-expect-error
  const never = row?.state === "gone";
  return <p>{String([typed, never])}</p>;
}`;
  const files = richFiles(
    `schema: { t: table({ ${FIELDS} }).index("by_state", ["state"]) },
    queries: { all: query((ctx) => ctx.db.t.withIndex("by_state", (q) => q.eq("state", "booked")).collect()) },
    mutations: { add: mutation(async (ctx) => {
      untyped(ctx);
      const { id } = await ctx.db.t.insert({ address: { city: "Porto" }, lines: [{ size: "s", cents: [] }] });
      await ctx.db.t.update(id, { address: null, tags: ["a"] as const });
      // @ts-expect-error
      const wrong = await ctx.db.t.insert({ address: { floor: 1 } });
      wrong.tags;
      // @ts-expect-error
      await ctx.db.t.update(id, { lines: [{ size: "m", cents: [] }] });
      // @ts-expect-error
      ctx.db.t.withIndex("by_state", (q) => q.eq("state", "gone"));
      // @ts-expect-error
      ctx.db.t.insert();
    }) }`,
    { "client/index.tsx": client },
    'import type { ServerContext } from "capsule/server";\nconst untyped = (ctx: ServerContext) => ctx.auth;',
  );
  await (await owner.createProject({ files })).run("lint");
});

it("lets the privacy check see a leak from inside an object", async () => {
  const project = await owner.createProject({
    files: withFields('ownerId: userId(), guest: object({ email: string() }), state: oneOf("a", "b")'),
  });
  const { stdout, stderr } = await project.exec("privacy");
  expect(stdout + stderr).toMatch(/all.*guest/s);
});
