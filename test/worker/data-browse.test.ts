import { beforeAll, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { liveOf, previewOf } from "../support/socket.ts";
import { STUDIO, tableOf } from "../support/studio.ts";
import { anonymous, owner } from "../support/worker.ts";

const MEMBERS = [
  { name: "João Silva", balance: -12.5, tags: ["Mornings", "vip"], address: { city: "São Paulo" } },
  { name: "Zoë Straße", email: "zoe@example.com", plan: "plus", balance: 100, active: false },
  { name: "ana 10", balance: 9, visits: [{ day: "Tuesday", minutes: 45 }], address: { city: "Łódź" } },
  { name: "Ana 2", email: "", balance: 9, tags: ["vip lounge"] },
];

let studio: Awaited<ReturnType<typeof previewOf>>;
let members: ReturnType<typeof tableOf>;
const namesOf = async (query: object) => (await members.page(query)).rows.map(({ name }) => name);

beforeAll(async () => {
  studio = await previewOf(STUDIO);
  members = tableOf(owner, studio.project, "members");
  for (const values of MEMBERS) await members.add(values);
});

it.each([
  ["JOAO", ["João Silva"]],
  ["strasse zoë", ["Zoë Straße"]],
  ["silva sao paul", ["João Silva"]],
  ["lodz tuesday", ["ana 10"]],
  ["-12.5", ["João Silva"]],
  ["vip", ["Ana 2", "João Silva"]],
  ["minutes", []],
  ["%", []],
  ["' OR 1=1 --", []],
])("searches for %s", async (search, names) => expect(await namesOf({ search })).toEqual(names));

it.each([
  ["name", "startsWith", "ANA", ["Ana 2", "ana 10"]],
  ["name", "is", "joao silva", ["João Silva"]],
  ["name", "lacks", "a ", ["Zoë Straße", "João Silva"]],
  ["name", "atMost", "j", ["Ana 2", "ana 10", "João Silva"]],
  ["email", "notEmpty", undefined, ["Zoë Straße"]],
  ["plan", "isNot", "basic", ["Zoë Straße"]],
  ["balance", "above", 9, ["Zoë Straße"]],
  ["balance", "atLeast", 9, ["Ana 2", "ana 10", "Zoë Straße"]],
  ["balance", "below", 9, ["João Silva"]],
  ["active", "is", false, ["Zoë Straße"]],
  ["tags", "has", "VIP", ["João Silva"]],
  ["tags", "empty", undefined, ["ana 10", "Zoë Straße"]],
  ["address.city", "contains", "paulo", ["João Silva"]],
  ["visits", "contains", "tues", ["ana 10"]],
  ["createdAt", "below", "2020-01-01", []],
])("filters by %s %s %s", async (field, op, value, names) =>
  expect(await namesOf({ filters: [{ field, op, value }] })).toEqual(names),
);

it("sorts as people do, with empty values last either way", async () => {
  expect(await namesOf({ sort: "name" })).toEqual(["Ana 2", "ana 10", "João Silva", "Zoë Straße"]);
  expect(await namesOf({ sort: "balance", order: "desc" })).toEqual(["Zoë Straße", "Ana 2", "ana 10", "João Silva"]);
  expect(await namesOf({ sort: "address.city" })).toEqual(["ana 10", "João Silva", "Ana 2", "Zoë Straße"]);
  expect(await namesOf({ sort: "address.city", order: "desc" })).toEqual([
    "João Silva",
    "ana 10",
    "Ana 2",
    "Zoë Straße",
  ]);
  expect(await namesOf({ order: "asc" })).toEqual(MEMBERS.map(({ name }) => name));
});

it.each([
  [{ sort: "constructor" }, "The table has no field"],
  [{ filters: "[{" }, "filters: This is not valid JSON"],
  [{ filters: [{ field: "balance", op: "contains", value: "1" }] }, "takes is, isNot, above"],
  [{ filters: [{ field: "balance", op: "is", value: "1" }] }, "needs a number"],
  [{ filters: [{ field: "createdAt", op: "below", value: "soon" }] }, "needs a time"],
  [{ filters: Array(11).fill({ field: "name", op: "empty" }) }, "filters"],
  [{ search: "a".repeat(201) }, "search"],
  [{ sort: "name", cursor: "v1.AA.BB" }, "This cursor is not from"],
])("refuses %j", (query, cause) => expect(members.page(query)).rejects.toThrow(cause));

it("labels the rows that a page names, and finds a row by its id", async () => {
  const classes = tableOf(owner, studio.project, "classes");
  const { id } = await classes.add({ title: "Evening flow", seats: 8 });
  const [row] = await members.rows();
  await owner.json("PATCH", `${studio.project.path}/apps/preview/tables/members/${row.id}`, {
    values: { classId: id },
  });
  const { rows, labels } = await members.page({ search: id, labels: true });
  expect([rows.length, labels]).toEqual([
    1,
    { [`members/${row.id}`]: "João Silva", [`classes/${id}`]: "Evening flow" },
  ]);
  expect(await members.page()).toEqual({ rows: expect.any(Array), next: null });
});

it("adds a row once for each key, wakes live queries, and names a wrong field", async () => {
  const payments = tableOf(owner, studio.project, "payments");
  await studio.socket.query("payees");
  const add = (payee: string) => payments.add({ payee, amount: 1 }, { "Idempotency-Key": "one" });
  const [first, second] = await Promise.all([add("Rent"), add("Rent")]);
  expect(second).toEqual(first);
  await expect(add("Water")).rejects.toThrow(/409.*An earlier try was saved/);
  await expect(payments.add({ payee: "Gas" })).rejects.toThrow("payments.amount is required");
  expect(await payments.rows()).toEqual([first]);
  await expect.poll(() => studio.socket.latest("payees")).toEqual(["Rent"]);
});

it("answers nobody who is not signed in", async () => {
  for (const [method, url] of [
    ["POST", members.url("tables")],
    ["GET", members.url("csv")],
    ["POST", members.url("csv")],
    ["POST", members.url("csv", {}, "/preview")],
  ])
    expect((await anonymous(url, { method })).status).toBe(401);
});

it("exports more keys than it sorts in memory, and rows of any size", async () => {
  const samples = tableOf(owner, studio.project, "samples");
  const letters = (n: number) => String(10_000 + n).replace(/\d/g, (digit) => "абвгдежзик"[Number(digit)]);
  const texts = Array.from({ length: 9000 }, (_, n) => letters(n).padEnd(n % 1000 ? 200 : 6000, "я"));
  const shuffled = texts.map((_, n) => `${texts[(n * 7919) % texts.length]},1,`);
  expect(await samples.put(["text,amount,scores", ...shuffled].join("\n"))).toMatchObject({ added: 9000 });
  const lines = (await samples.exported({ sort: "text", order: "desc" })).split("\r\n").slice(1, -1);
  expect(lines.map((line) => texts.indexOf(line.split(",")[1]))).toEqual([...texts.keys()].reverse());
});

it("pages and exports many rows of a live lakebed app in one order, while rows come and go", async () => {
  const { project } = await liveOf(capsuleFiles("schema: { notes: table({ text: string(), stars: number() }) }"));
  const notes = tableOf(owner, project, "notes", "live");
  const all = Array.from({ length: 900 }, (_, n) => ({ text: `${n % 3 ? "Café" : "Tea"} ${n}`, stars: (n * 7) % 11 }));
  await notes.put(["text,stars", ...all.map(({ text, stars }) => `${text},${stars}`)].join("\n"));
  const query = { search: "cafe", filters: [{ field: "stars", op: "above", value: 2 }], sort: "stars", order: "desc" };
  const expected = all
    .filter(({ text, stars }) => text.startsWith("Café") && stars > 2)
    .reverse()
    .sort((a, b) => b.stars - a.stars)
    .map(({ text }) => text);
  const lines = (await notes.exported(query)).split("\r\n").slice(1, -1);
  expect(lines.map((line) => line.split(",")[1])).toEqual(expected);

  const seen = [];
  for (let [cursor, added] = ["", 0]; cursor !== null; added++) {
    const { rows, next, newer, total } = await notes.page({ ...query, cursor, limit: 100 });
    expect([newer, total]).toEqual([seen.length + added, expected.length + added]);
    seen.push(...rows.map(({ text }) => text));
    await notes.add({ text: "Café, before all others", stars: 99 });
    cursor = next;
  }
  expect(seen).toEqual(expected);
});

it("refuses an edit of a field that has changed since it was seen, but not the same edit again", async () => {
  const { id } = await members.add({ name: "Eva", tags: ["a"] });
  const edit = async (values: object, seen?: object) =>
    (await owner.requestJson("PATCH", members.url("tables", {}, `/${id}`), { values, seen })).status;
  const first = () => edit({ tags: ["a", "b"], email: "eva@x" }, { tags: ["a"], email: null });
  expect([await first(), await first(), await edit({ tags: ["a", "c"] }, { tags: ["a"] })]).toEqual([204, 204, 412]);
  const raced = await Promise.all([1, 2, 3].map((balance) => edit({ balance }, { balance: 0 })));
  expect(raced.sort()).toEqual([204, 412, 412]);
  expect(await edit({ tags: [] })).toBe(204);
});
