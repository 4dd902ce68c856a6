import * as fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { richFiles } from "../support/rich-capsules.ts";
import { connect, previewOf } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const files = richFiles(
  `schema: { t: table({ title: string(), tags: list(string()).default([]), state: oneOf("a", "b").default("a"),
      cents: number().optional(), code: string().optional(), pad: string().default("") })
    .index("by_state", ["state", "cents"]).unique("one_code", ["state", "code"]).search("by_text", ["title", "tags"]) },
  queries: { read: query(read), few: query((ctx, asked) => scanOf(ctx, asked).take(asked.size).then(idsOf)),
    groups: query((ctx, asked) => scanOf(ctx, asked).groups({ by: asked.by, sum: "cents" })) },
  mutations: { write: mutation(write) },
  actions: { write: action((ctx, ...args) => ctx.transaction((tx) => write(tx, ...args))) }`,
  {},
  `const idsOf = (rows) => rows.map((row) => row.id);
  function scanOf({ db: { t } }, { words, equal, state, order, least }) {
    const scan = words === undefined ? t.withIndex("by_state", (q) => state && q.eq("state", state)) : t.search("by_text", words, equal);
    const filtered = least === undefined ? scan : scan.filter((row) => row.cents !== undefined).filter(async (row) => row.cents >= least);
    return words === undefined ? filtered.order(order) : filtered;
  }
  async function read(ctx, asked) {
    const scan = scanOf(ctx, asked);
    const pages = [await scan.paginate({ cursor: null, numItems: asked.size })];
    for (const { continueCursor: cursor } of pages) if (cursor) pages.push(await scan.paginate({ cursor, numItems: asked.size }));
    return { all: idsOf(await scan.collect()), paged: idsOf(pages.flatMap(({ page }) => page)), few: idsOf(await scan.take(asked.size)),
      first: (await scan.first())?.id ?? null, count: await scan.count(), sum: await scan.sum("cents"), groups: await scan.groups({ by: asked.by, sum: "cents" }) };
  }
  async function write(ctx, ids, writes, scans) {
    for (const { op, target, rows } of writes) {
      const at = target % (ids.length + 1);
      if (op === "insertMany") ids.push(...idsOf(await ctx.db.t.insertMany(rows)));
      else if ((await ctx.db.t[op](ids[at] ?? "missing", rows[0])) === true) ids.splice(at, 1);
    }
    return { ids, seen: await Promise.all(scans.map((asked) => read(ctx, asked))) };
  }`,
);

/** Each as it is written, and as the model knows it. */
const WORDS = { João: "joao", joana: "joana", JO: "jo", Straße: "strasse", é: "e", "😀x": "x", NOT: "not", 東: "東" };
const word = fc.constantFrom(...Object.keys(WORDS));
const plain = (text: string) => text.split(/[ *"]+/).flatMap((part) => WORDS[part] ?? (part || []));
const text = (part, most: number) =>
  fc.tuple(fc.array(part, { maxLength: most }), fc.constantFrom(" ", '" ', " *")).map(([all, gap]) => all.join(gap));

const VALUES = {
  title: text(word, 5),
  tags: fc.array(word, { maxLength: 2 }),
  state: fc.constantFrom("a", "b"),
  cents: fc.constantFrom(null, -2, 0, 0.5, 3, 1e9),
  code: fc.oneof(fc.constant(null), fc.constantFrom(..."abcdefghijklmnopqrs", '"é\n')),
  // SQL leaves a large row to be read by itself.
  pad: fc.constantFrom("", "", "x".repeat(8000)),
};
const write = fc.record({
  op: fc.constantFrom("insertMany", "insertMany", "update", "update", "delete"),
  target: fc.nat(),
  rows: fc.array(fc.record(VALUES, { requiredKeys: ["title"], noNullPrototype: true }), { minLength: 1, maxLength: 4 }),
});
const common = {
  least: fc.constantFrom(undefined, undefined, 0, 3),
  by: fc.constantFrom("state", "cents", "code"),
  size: fc.integer({ min: 1, max: 4 }),
};
const scan = fc.oneof(
  fc.record({ ...common, state: fc.constantFrom(undefined, "a", "b"), order: fc.constantFrom("asc", "desc") }),
  fc.record({
    ...common,
    words: text(fc.oneof(word, fc.constantFrom("j", "joa", "stras")), 2),
    equal: fc.constantFrom({}, {}, {}, { state: "a" }, { cents: null }, { cents: 0.5, state: "b" }, { code: '"é\n' }),
  }),
);

const compare = (a, b) => (a === b ? 0 : a === null ? -1 : b === null || a > b ? 1 : -1);

function matches(row, { words, equal }): boolean {
  const [has, sought] = [[row.title, ...row.tags].flatMap(plain), plain(words)];
  const last = sought.pop();
  return (
    has.some((one) => last !== undefined && one.startsWith(last)) &&
    sought.every((one) => has.includes(one)) &&
    Object.entries(equal).every(([name, value]) => row[name] === value)
  );
}

function modelScan(rows, asked) {
  const { words, state, order, least } = asked;
  const kept = rows
    .filter((row) => (words === undefined ? !state || row.state === state : matches(row, asked)))
    .filter(({ cents }) => least === undefined || (cents !== null && cents >= least))
    .sort((a, b) => compare(a.state, b.state) || compare(a.cents, b.cents));
  return order === "desc" ? kept.reverse() : kept;
}

const sumOf = (rows) => rows.reduce((sum, { cents }) => sum + (cents ?? 0), 0);
const groupsOf = (rows, by: string) =>
  [...Map.groupBy(rows, (row) => row[by])]
    .map(([key, some]) => ({ key, count: some.length, sum: sumOf(some) }))
    .sort((a, b) => compare(a.key, b.key));

/** The model knows which rows a search finds. Every way to read them must then agree on their order. */
function expectRead(read, rows, asked) {
  const found = modelScan(rows, asked);
  const ids = found.map(({ id }) => id);
  const all = asked.words === undefined ? ids : ids.sort((a, b) => read.all.indexOf(a) - read.all.indexOf(b));
  expect(read).toEqual({
    all,
    paged: all,
    few: all.slice(0, asked.size),
    first: all[0] ?? null,
    count: all.length,
    sum: sumOf(found),
    groups: groupsOf(found, asked.by),
  });
}

function afterWrites(before, writes) {
  const rows = [...before];
  for (const { op, target, rows: given } of writes) {
    const at = target % (rows.length + 1);
    if (op === "insertMany")
      rows.push(...given.map((row) => ({ tags: [], state: "a", cents: null, code: null, ...row })));
    else if (rows[at]) rows.splice(at, 1, ...(op === "update" ? [{ ...rows[at], ...given[0] }] : []));
  }
  return rows;
}

function hasDuplicates(rows): boolean {
  const keys = rows.flatMap(({ state, code }) => (code === null ? [] : state + code));
  return new Set(keys).size < keys.length;
}

let app: Awaited<ReturnType<typeof previewOf>>;
beforeAll(async () => {
  app = await previewOf(files);
});

it("agrees with a plain list inside a transaction, after it, and in live queries", async () => {
  const outcomes = { refused: 0, committed: 0, found: 0 };
  const call = fc.record({
    writes: fc.array(write, { minLength: 1, maxLength: 5 }),
    through: fc.constantFrom("mutation", "action"),
  });
  const property = fc.asyncProperty(
    fc.array(call, { minLength: 7, maxLength: 7 }),
    fc.array(scan, { minLength: 4, maxLength: 4 }),
    async (calls, given) => {
      const scans = JSON.parse(JSON.stringify(given));
      await owner.json("POST", `${app.project.path}/preview/reset`);
      const socket = await connect(app.url);
      for (const asked of scans) for (const name of ["few", "groups"]) await socket.query(name, asked);
      const pushed = (query: string, asked: object) =>
        socket.frames.findLast(({ name, args }) => name === query && JSON.stringify(args[0]) === JSON.stringify(asked));
      let rows = [];
      for (const { writes, through } of calls) {
        const next = afterWrites(rows, writes);
        const ids = rows.map(({ id }) => id);
        const done = socket[through]("write", ids, writes, scans);
        if (hasDuplicates(next)) {
          await expect(done).rejects.toThrow("There is already an entry with this state and code");
          outcomes.refused++;
          continue;
        }
        const { ids: nextIds, seen } = await done;
        rows = next.map((row, at) => ({ ...row, id: nextIds[at] }));
        outcomes.committed++;
        for (const [at, asked] of scans.entries()) {
          expectRead(seen[at], rows, asked);
          if (asked.words && seen[at].count > 1) outcomes.found++;
          expect(await socket.query("read", asked)).toEqual(seen[at]);
          const live = () => [pushed("few", asked).data, pushed("groups", asked).data];
          await expect.poll(live, { interval: 5 }).toEqual([seen[at].few, seen[at].groups]);
        }
      }
      socket.close();
    },
  );
  await fc.assert(property, { seed: 19, numRuns: 20 });
  expect(Math.min(...Object.values(outcomes))).toBeGreaterThan(10);
});
