import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { importFiles, THROWING } from "../support/imports.ts";
import { connect } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

async function appWith(body: string) {
  const project = await owner.createProject({ files: capsuleFiles(body) });
  return { ...project, deploy: (options = {}) => owner.json("POST", `${project.path}/commands/deploy`, options) };
}

it.each([
  THROWING,
  'query(async (ctx, id: string) => { if (!id) throw new Error("No id"); throw new Error("Boom"); })',
  'query(function () { throw new Error("Not allowed"); })',
])("publishes nothing when a query always throws: %s", async (query) => {
  const project = await appWith(`queries: { fine: query(() => 1), q: ${query} }`);
  const text = expect.stringContaining("The query q always throws");
  expect(await project.deploy()).toMatchObject({ ok: false, forceable: true, text });
  expect((await project.detail()).live).toBeNull();
  expect(await project.deploy({ force: true })).toMatchObject({ ok: true, warnings: [text] });
});

it("only warns of such a query when the project came with it", async () => {
  const project = await importFiles(owner, capsuleFiles(`queries: { q: ${THROWING} }`));
  expect(await project.run("deploy")).toMatch(/^The query q always throws, whoever calls it.\nDeployed: /);
  await project.write(capsuleFiles(`queries: { q: ${THROWING}, added: ${THROWING} }`));
  expect(await project.exec("deploy")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("query added") });
});

it("warns of a query that fails for a guest and answers the owner", async () => {
  const project = await appWith("queries: { q: query((ctx) => (ctx.auth.isGuest ? JSON.parse('{') : 1)) }");
  expect(await project.deploy()).toMatchObject({
    ok: true,
    warnings: [expect.stringContaining("The query q fails for a guest")],
  });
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
