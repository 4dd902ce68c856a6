import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { connect } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

async function appWith(body: string) {
  const project = await owner.createProject({ files: capsuleFiles(body) });
  return { ...project, deploy: (options = {}) => owner.json("POST", `${project.path}/commands/deploy`, options) };
}

it.each([
  ["always throws", 'query((ctx) => { ctx.auth.requireIdentity(); throw new Error("Boom"); })'],
  [
    "always throws",
    'query(async (ctx, id: string) => { if (!id) throw new Error("No id"); throw new Error("Boom"); })',
  ],
  ["always throws", 'query(function () { throw new Error("Not allowed"); })'],
  ["fails for a guest", "query((ctx) => (ctx.auth.isGuest ? JSON.parse('{') : 1))"],
])("publishes nothing when a query %s", async (fault, query) => {
  const project = await appWith(`queries: { fine: query(() => 1), q: ${query} }`);
  const text = expect.stringContaining(`The query q ${fault}`);
  expect(await project.deploy()).toMatchObject({ ok: false, forceable: true, text });
  expect((await project.detail()).live).toBeNull();
  expect(await project.deploy({ force: true })).toMatchObject({ ok: true, warnings: [text] });
});

it("says which queries it tried, and warns of one that answered nobody", async () => {
  const project = await appWith(`queries: {
    open: query(() => 1),
    mine: query((ctx) => ctx.auth.requireSignedIn().userId),
    one: query((ctx, id: string) => { if (id) return id; throw new Error("No id"); }),
    keyed: query((ctx) => { if (!ctx.env.KEY) throw new Error("Set KEY"); }),
  }`);
  expect(await project.deploy()).toMatchObject({
    ok: true,
    warnings: [expect.stringMatching(/^The query keyed is unchecked.*"Set KEY"/)],
    probed:
      "Queries that answered a guest in the live app: open. Queries that were not tried as a guest there: mine (refuses guests), one (needs arguments), keyed (answered nobody).",
  });
});

it("warns of a query that throws only on the live rows", async () => {
  const project = await appWith(`schema: { t: table({}) }, mutations: { add: mutation((ctx) => ctx.db.t.insert({})) },
    queries: { q: query(async (ctx) => { if (ctx.auth.userId && (await ctx.db.t.withIndex("by_creation").first())) throw new Error("Bad row"); }) }`);
  const { url, warnings } = await project.deploy();
  expect(warnings).toEqual([]);
  await (await connect(url)).mutation("add");
  expect((await project.deploy()).warnings).toEqual([expect.stringMatching(/query q .* not in the live app: Bad row/)]);
});
