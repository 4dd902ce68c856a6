// Sockets cannot make enough cases of this, so it is compared with a plain model directly.
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { Reads } from "../../src/database/changes.ts";
import { encodeKey, inRange, justAfter } from "../../src/database/keys.ts";
import { Commit, ReadIndex } from "../../src/database/read-index.ts";
import { keyOf } from "../../src/database/table.ts";

const table = fc.constantFrom("a", "b");
const id = fc.nat(30).map(String);
const value = fc.oneof(fc.integer({ min: -15, max: 15 }), fc.constantFrom("", "x", "xy", "é", "\0", true, undefined));
const end = fc
  .tuple(fc.array(value, { maxLength: 2 }), fc.boolean())
  .map(([values, isAfter]) => (isAfter ? justAfter(encodeKey(values)) : encodeKey(values)));
const point = value.map((one) => ({ from: encodeKey([one]), to: justAfter(encodeKey([one])) }));
const range = fc.oneof({ arbitrary: point, weight: 5 }, fc.record({ from: end, to: end }));
const read = fc.oneof(fc.record({ table, id }), {
  arbitrary: fc.record({ table, fields: fc.constantFrom(["x"], ["y", "x"]), range }),
  weight: 4,
});
const row = fc.option(fc.record({ x: value, y: value }), { nil: undefined });
const change = fc.record({ table, id, before: row, after: row });
const step = fc.oneof(
  { arbitrary: fc.record({ reader: fc.nat(80), reads: fc.array(read, { maxLength: 8 }) }), weight: 8 },
  fc.record({ reader: fc.nat(80) }),
  fc.record({ changes: fc.array(change, { maxLength: 3 }) }),
);
const steps = fc.array(step, { minLength: 50, maxLength: 300 });

const hits = (made, { table, id, before, after }) =>
  made.table === table &&
  (made.range ? [before, after].some((row) => row && inRange(keyOf(made, row), made.range)) : made.id === id);

/** Gives the readers that each commit was found to touch, and those that it did. */
function* play(all, index: ReadIndex<number>) {
  const model = new Map();
  for (const { reader, reads, changes } of all) {
    if (changes) {
      const touched = [...model.keys()].filter((key) =>
        model.get(key).some((made) => changes.some((one) => hits(made, one))),
      );
      const found = index.take(new Commit(changes));
      for (const key of found) model.delete(key);
      yield { found: found.sort(), touched: touched.sort() };
    } else if (reads) {
      const made = new Reads();
      for (const one of reads) one.range ? made.addRange(one.table, one, one.range) : made.addRow(one.table, one.id);
      index.set(reader, [...made.names]);
      model.set(reader, reads);
    } else {
      index.delete(reader);
      model.delete(reader);
    }
  }
}

it("finds just the readers that a commit touches", () => {
  const agrees = fc.property(steps, (all) => {
    for (const { found, touched } of play(all, new ReadIndex())) expect(found).toEqual(touched);
  });
  fc.assert(agrees, { seed: 1, numRuns: process.env.SLOW ? 2000 : 60 });
});

it("misses none once it is out of room", () => {
  let others = 0;
  const covers = fc.property(steps, (all) => {
    for (const { found, touched } of play(all, new ReadIndex(5000))) {
      expect(found).toEqual(expect.arrayContaining(touched));
      others += found.length - touched.length;
    }
  });
  fc.assert(covers, { seed: 2, numRuns: 20 });
  expect(others).toBeGreaterThan(0);
});

it("takes a very large commit to touch every reader of its tables, and no other", () => {
  const index = new ReadIndex<string>();
  for (const name of ["a", "b"]) {
    const reads = new Reads();
    reads.addRow(name, "read");
    index.set(name, [...reads.names]);
  }
  expect(index.take(new Commit(Array.from({ length: 6000 }, (_, n) => ({ table: "a", id: `${n}` }))))).toEqual(["a"]);
});
