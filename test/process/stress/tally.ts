import { capsuleFiles } from "../../support/capsules.ts";

/** `add` reads the counter and writes it back, and keeps one row for each call. */
const TALLY = capsuleFiles(`
  schema: { counters: table({ total: number() }), marks: table({ mark: string() }) },
  queries: {
    tally: query(async (ctx) => ({
      total: (await ctx.db.counters.withIndex("by_creation").first())?.total ?? 0,
    })),
  },
  mutations: {
    add: mutation(async (ctx, mark: string) => {
      const counter = await ctx.db.counters.withIndex("by_creation").first();
      if (counter) await ctx.db.counters.update(counter.id, { total: counter.total + 1 });
      else await ctx.db.counters.insert({ total: 1 });
      await ctx.db.marks.insert({ mark });
    }),
  },
`);

export const add = (mark: string) => ({ op: "mutation.run", name: "add", args: [mark], key: `key-of-${mark}` });

export async function deployTally(owner) {
  const project = await owner.createProject({ files: TALLY });
  const { url } = JSON.parse(await project.run("deploy --json"));
  async function stored() {
    const { tables } = await owner.json("GET", `${project.path}/live/data`);
    return { totals: tables.counters.map(({ total }) => total), marks: tables.marks.map(({ mark }) => mark).sort() };
  }
  return { project, url, stored };
}
