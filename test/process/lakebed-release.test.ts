import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { startLakebedBuilder } from "../support/lakebed/builder.ts";
import { pinsOf } from "../support/lakebed/cdn.ts";

// This release of the stand-in has no count().
const { owner, newApp } = await startLakebedBuilder({ LAKEBED_PINS: pinsOf("0.0.39") });

it("offers starters that need nothing of a later release", async () => {
  for (const { id } of (await owner.json("GET", "/v1/starters")).starters)
    expect(await (await owner.createProject({ starter: id })).run("lint"), id).toBe("No problems found.\n");
});

it("warns of count(), and makes it work up to the rows that one call may read", async () => {
  const scan = 'ctx.db.t.withIndex("by_n", (q) => q.gte("n", 1))';
  const project = await newApp(
    capsuleFiles(`schema: { t: table({ n: number() }).index("by_n", ["n"]) },
    queries: { total: query((ctx) => ${scan}.order("desc").count()) },
    mutations: {
      seed: mutation(async (ctx) => { await ctx.db.t.insert({ n: await ${scan}.count() }); }),
      add: mutation(async (ctx, rows: number) => {
        for (let n = 1; n <= rows; n++) await ctx.db.t.insert({ n });
        return ${scan}.count();
      }),
    }`),
  );
  expect(await project.run("lint")).toMatch(/index.ts:\d+:\d+: warning: .*count\(\), which the pinned Lakebed 0.0.39/);
  const { app, probed } = await project.deployed();
  expect(probed).toContain("in the live app: total");
  const add = (rows: number) => app.call(app.upload.app.mutations.add, [rows], "guest:a", true);
  expect(await add(999)).toBe(999);
  await expect(add(1)).rejects.toThrow("cannot count 1000 rows or more");

  await project.call("PUT", "/target", { target: "builtin" });
  expect(await project.run("lint")).toBe("No problems found.\n");
});
