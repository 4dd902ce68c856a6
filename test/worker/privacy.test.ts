import { describe, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { APPS, filesOf } from "../support/privacy-apps.ts";
import { LEAKY, SOUND } from "../support/privacy-cases.ts";
import { owner } from "../support/worker.ts";

const check = async (project) => JSON.parse(await project.run("privacy --json"));

/** What would stop the agent's deploy. */
const faultsIn = ({ exposures, tamperings }) => [
  ...exposures
    .filter(({ concern, reason }) => concern === "personal" && !reason)
    .map(({ kind, query, table, personal }) => `${kind} ${query} shows ${table}: ${personal.join(", ")}`),
  ...tamperings
    .filter(({ reason }) => !reason)
    .map(({ kind, handler, table }) => `${kind} ${handler} changes ${table}`),
];

it.each(Object.entries(APPS))("finds each fault of a %s, and none once it is sound", async (_name, app) => {
  const project = await owner.createProject({ files: filesOf(app) });
  const sound = await check(project);
  expect.soft([...faultsIn(sound), ...sound.warnings.filter((warning) => !warning.startsWith("Public"))]).toEqual([]);
  for (const [from, to, ...found] of app.faults) {
    expect(app.body).toContain(from);
    await project.write(filesOf({ ...app, body: app.body.replace(from, to) }));
    expect.soft(faultsIn(await check(project))).toEqual(found);
  }
});

async function stoppedAmong(servers: Record<string, string>) {
  const project = await owner.createProject({ files: filesOf({ body: "" }) });
  const stopped: string[] = [];
  for (const [name, body] of Object.entries(servers)) {
    await project.write(filesOf({ body }));
    if (faultsIn(await check(project)).length > 0) stopped.push(name);
  }
  return stopped;
}

it("stops each leaky server", async () => expect(await stoppedAmong(LEAKY)).toEqual(Object.keys(LEAKY)));

it("stops no sound server", { tags: ["slow"] }, async () => expect(await stoppedAmong(SOUND)).toEqual([]));

const { starters } = await owner.json("GET", "/v1/starters");

it.each(starters.map(({ id }) => id))("has nothing against the starter %s", async (starter) => {
  const found = await check(await owner.createProject({ starter }));
  expect(found.warnings.filter((warning) => !warning.startsWith("Public on purpose"))).toEqual([]);
  expect([found.unfilled, found.untried]).toEqual([[], []]);
});

const NOTES = "schema: { notes: table({ text: string(), ownerId: userId() }) }";
const ALL = 'query((ctx) => ctx.db.notes.withIndex("by_creation").collect())';

describe("a public: comment", () => {
  it("excuses its own handler alone, wherever that is written, and needs a reason", async () => {
    const queries = `{ // public: first
      a: ${ALL}, // public: beside a
      b: ${ALL},
      /** public: a block */
      c: ${ALL},
      // public:
      d: ${ALL},
      // public: <reason>
      e: ${ALL},
      f, g: renamed, ...more }`;
    const other = `\uFEFFimport { query } from "lakebed/server";
      // public: für alle
      export const f = ${ALL};
      export const g = ${ALL};
      export const more = {
        // public: spread
        h: ${ALL} };`.replaceAll("\n", "\r\n");
    const imports = 'import { f, g as renamed, more } from "./other";';
    const files = capsuleFiles(`${NOTES}, queries: ${queries}`, { "server/other.ts": other }, imports);
    const { exposures } = await check(await owner.createProject({ files }));
    expect(exposures.map(({ query, reason = "-" }) => `${query} ${reason}`)).toEqual([
      ...["a first", "b -", "c a block", "d -", "e -", "f für alle", "g -", "h spread"],
    ]);
  });
});

it("finds rows that a query picks by a constant, and not those that it picks by its caller", async () => {
  const by = (field: string, value: string) =>
    `query((ctx) => ctx.db.notes.withIndex("${field}", (q) => q.eq("${field}", ${value})).collect())`;
  const files = capsuleFiles(`
    schema: { notes: table({ owner: string(), status: string() }).index("status", ["status"]).index("owner", ["owner"]) },
    queries: { open: ${by("status", '"OPEN".toLowerCase()')}, mine: ${by("owner", "ctx.auth.requireIdentity().userId")} }`);
  const { exposures } = await check(await owner.createProject({ files }));
  expect(exposures).toMatchObject([{ query: "open", table: "notes", owned: false, fields: ["owner", "status"] }]);
});

it("says what it filled and what it could not try", async () => {
  const files = capsuleFiles(`${NOTES},
    queries: {
      count: query((ctx) => ctx.db.notes.withIndex("by_creation").count()),
      locked: query((ctx, password: string) => { if (password !== ctx.env.KEY) throw new Error("Wrong"); return ctx.db.notes.get("1"); }),
    }`);
  expect((await (await owner.createProject({ files })).run("privacy")).split("\n")).toEqual([
    "Privacy: could not check the query locked. `privacy` says why.",
    "No query showed the rows to a stranger.",
    "Tables filled: notes.",
    "Tried as a stranger: query count.",
    "Could not try:",
    "  query locked: it refused every call: Wrong",
    "",
  ]);
});

it("warns a person who deploys a leak, and deploys", async () => {
  const project = await owner.createProject({ files: capsuleFiles(`${NOTES}, queries: { all: ${ALL} }`) });
  const warnings = [
    "Privacy: the query all shows one user's rows of notes to another user and to a caller with no session. Strangers can read: text, ownerId.",
  ];
  expect(await check(project)).toMatchObject({ ok: true, warnings });
  expect(JSON.parse(await project.run("deploy --json"))).toMatchObject({ ok: true, warnings });
});
