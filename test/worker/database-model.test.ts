import * as fc from "fast-check";
import { expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { connect, previewOf } from "../support/socket.ts";
import { owner } from "../support/worker.ts";

const INDEXES = { by_creation: [], by_text: ["text", "size"], by_flag: ["flag", "size", "text"] };

const files = capsuleFiles(
  `schema: { t: table({ text: string(), size: number().default(1), flag: boolean().optional() }).index("by_text", ["text", "size"]).index("by_flag", ["flag", "size", "text"]) },
  queries: {
    take: query((ctx, scan) => scanOf(ctx, scan).take(scan.size)),
    read: query(read),
  },
  mutations: {
    write: mutation(async ({ db: { t } }, op, id, values, fails) => {
      const result = await (op === "insert" ? t.insert(values) : t[op](id, values));
      if (fails) throw new Error("Undone");
      return result;
    }),
    writeAndRead: mutation(async (ctx, ids, writes, scan) => {
      for (const { op, target, values } of writes) {
        const at = target % (ids.length + 1);
        if (op === "insert") ids.push((await ctx.db.t.insert(values)).id);
        else if ((await ctx.db.t[op](ids[at] ?? "missing", values)) === true) ids.splice(at, 1);
      }
      return { ids, got: await Promise.all(ids.map((id) => ctx.db.t.get(id))), ...(await read(ctx, scan)) };
    }),
  }`,
  {},
  `const scanOf = (ctx, { index, range, order }) => ctx.db.t.withIndex(index, (q) => range.reduce((next, [op, field, value]) => next[op](field, value), q)).order(order);
  async function read(ctx, scan) {
    const pages = [await scanOf(ctx, scan).paginate({ cursor: null, numItems: scan.size })];
    for (const { continueCursor: cursor } of pages) if (cursor) pages.push(await scanOf(ctx, scan).paginate({ cursor, numItems: scan.size }));
    return { all: await scanOf(ctx, scan).collect(), count: await scanOf(ctx, scan).count(), first: await scanOf(ctx, scan).first(), paged: pages.flatMap(({ page }) => page) };
  }`,
);

const VALUES = {
  text: fc.constantFrom("", "a", "a\0", "a\x01", "ab", "B", "é", "\uffff", "😀"),
  size: fc.constantFrom(-1e300, -2, -0.5, 0, 5e-324, 1, 2, 10),
  flag: fc.constantFrom(null, false, true),
};

const write = fc.record({
  op: fc.constantFrom("insert", "insert", "insert", "update", "update", "delete"),
  target: fc.nat(),
  values: fc.record(VALUES, { requiredKeys: ["text"], noNullPrototype: true }),
  fails: fc.integer({ min: 0, max: 7 }).map((roll) => roll === 7),
});

const scan = fc
  .record({
    index: fc.constantFrom(...Object.keys(INDEXES)),
    equal: fc.nat(2),
    bounds: fc.tuple(fc.constantFrom("", "gt", "gte"), fc.constantFrom("", "lt", "lte")),
    values: fc.tuple(fc.record(VALUES), fc.record(VALUES)),
    order: fc.constantFrom("asc", "desc"),
    size: fc.integer({ min: 1, max: 4 }),
  })
  .map(({ index, equal, bounds, values, order, size }) => {
    const next = INDEXES[index][equal];
    const leading = INDEXES[index].slice(0, equal).map((field) => ["eq", field, values[0][field]]);
    return {
      index,
      order,
      size,
      range: [...leading, ...bounds.flatMap((op, side) => (op && next ? [[op, next, values[side][next]]] : []))],
    };
  });

/** Absent values first, and text by code point. */
function compare(a, b) {
  if ((a ?? null) === null || (b ?? null) === null) return Number((b ?? null) === null) - Number((a ?? null) === null);
  return typeof a === "string" ? Buffer.compare(Buffer.from(a), Buffer.from(b)) : Math.sign(a - b);
}

const SIGNS = { eq: [0], gt: [1], gte: [0, 1], lt: [-1], lte: [-1, 0] };

function modelScan(rows, { index, range, order }) {
  const kept = rows.filter((row) =>
    range.every(([op, field, value]) => SIGNS[op].includes(compare(row[field], value))),
  );
  const sorted = kept.toSorted((a, b) => INDEXES[index].map((field) => compare(a[field], b[field])).find(Boolean) ?? 0);
  return order === "desc" ? sorted.reverse() : sorted;
}

const bare = (row) => row && { id: row.id, text: row.text, size: row.size, flag: row.flag ?? null };

function expectRead({ all, count, first, paged }, expected) {
  expect([all.map(bare), paged.map(bare), count, bare(first)]).toEqual([
    expected,
    expected,
    expected.length,
    expected[0] ?? null,
  ]);
}

it("agrees with a plain list on every read, and keeps live queries current", async () => {
  const { project, url } = await previewOf(files);
  const property = fc.asyncProperty(
    fc.array(write, { minLength: 10, maxLength: 25 }),
    fc.array(scan, { minLength: 6, maxLength: 6 }),
    async (writes, scans) => {
      await owner.json("POST", `${project.path}/preview/reset`);
      const socket = await connect(url);
      for (const asked of scans) await socket.query("take", asked);
      const rows = [];
      for (const { op, target, values, fails } of writes) {
        const at = target % (rows.length + 1);
        const done = socket.mutation("write", op, rows[at]?.id ?? "missing", values, fails);
        if (fails) await expect(done).rejects.toThrow("Undone");
        else if (op === "insert") rows.push({ id: (await done).id, size: 1, ...values });
        else if ((await done) ?? rows[at]) rows.splice(at, 1, ...(op === "update" ? [{ ...rows[at], ...values }] : []));
      }
      for (const asked of scans) {
        const expected = modelScan(rows, asked).map(bare);
        expectRead(await socket.query("read", asked), expected);
        const pushed = () =>
          socket.frames.findLast(
            ({ name, args }) => name === "take" && JSON.stringify(args[0]) === JSON.stringify(asked),
          );
        await expect.poll(() => pushed().data.map(bare)).toEqual(expected.slice(0, asked.size));
      }
      socket.close();
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 30 });
});

it("shows a mutation its own writes among the stored rows, and then stores just those", async () => {
  const { project, socket } = await previewOf(files);
  const call = fc.record({ writes: fc.array(write, { minLength: 4, maxLength: 12 }), asked: scan });
  const property = fc.asyncProperty(fc.array(call, { minLength: 4, maxLength: 4 }), async (calls) => {
    await owner.json("POST", `${project.path}/preview/reset`);
    let rows = [];
    for (const { writes, asked } of calls) {
      const seen = await socket.mutation(
        "writeAndRead",
        rows.map(({ id }) => id),
        writes,
        asked,
      );
      for (const { op, target, values } of writes) {
        const at = target % (rows.length + 1);
        if (op === "insert") rows.push({ size: 1, ...values });
        else if (rows[at]) rows.splice(at, 1, ...(op === "update" ? [{ ...rows[at], ...values }] : []));
      }
      rows = rows.map((row, at) => ({ id: seen.ids[at], ...row }));
      expect(seen.got.map(bare)).toEqual(rows.map(bare));
      expectRead(seen, modelScan(rows, asked).map(bare));
      expectRead(await socket.query("read", asked), modelScan(rows, asked).map(bare));
    }
  });
  await fc.assert(property, { seed: 21, numRuns: 15 });
});
