import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { clock } from "../../src/lib/clock.ts";
import { holdMemory, keepCache, MIB, withMemory, withMemoryInTurn } from "../../src/lib/memory.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function cacheOf(mib: number) {
  const cache = { mib };
  onTestFinished(keepCache({ bytes: () => cache.mib * MIB, drop: () => Object.assign(cache, { mib: 0 }) }));
  return cache;
}

test("caches stay while there is room, and no more of them go than must", async () => {
  const [small, large] = [cacheOf(15), cacheOf(40)];
  const lease = holdMemory(MIB);
  expect([small.mib, large.mib]).toEqual([15, 40]);
  lease.resize(15 * MIB);
  lease.release();
  expect([small.mib, large.mib]).toEqual([0, 40]);
  expect(await withMemory(500 * MIB, () => large.mib)).toBe(0);
});

test("large jobs take turns in order, and a small one passes them", async () => {
  const events: string[] = [];
  const job = (name: string, mib: number) =>
    withMemory(mib * MIB, async () => {
      events.push(`+${name}`);
      await clock.wait(20_000);
      events.push(`-${name}`);
    });
  const all = Promise.all([job("a", 50), job("b", 50), job("c", 50), job("d", 50), job("small", 1)]);
  await vi.advanceTimersByTimeAsync(90_000);
  await all;
  expect(events.join(" ")).toBe("+a +small -a -small +b -b +c -c +d -d");
});

test("jobs of one kind take turns although they would fit together", async () => {
  const events: string[] = [];
  const job = (name: string, kind: string) =>
    withMemoryInTurn(kind, MIB, async () => {
      events.push(`+${name}`);
      await clock.wait(100);
      events.push(`-${name}`);
    });
  const all = Promise.all([job("a", "one"), job("b", "one"), job("c", "one"), job("x", "other")]);
  await vi.advanceTimersByTimeAsync(1000);
  await all;
  expect(events.filter((event) => !event.endsWith("x")).join(" ")).toBe("+a -a +b -b +c -c");
  expect(events[1]).toBe("+x");
});

test("work inside other work does not wait, and work that fails gives its memory back", async () => {
  await expect(withMemory(60 * MIB, () => Promise.reject(new Error("Failed")))).rejects.toThrow("Failed");
  expect(await withMemory(60 * MIB, () => withMemory(60 * MIB, () => "inner"))).toBe("inner");
});

test("a job that waits for a waiter does not wait for ever", async () => {
  const { promise, resolve } = Promise.withResolvers<string>();
  const first = withMemory(60 * MIB, () => promise);
  const second = withMemory(60 * MIB, () => resolve("done"));
  await vi.advanceTimersByTimeAsync(31_000);
  await second;
  expect(await first).toBe("done");
});

test("an abort ends a wait, and the lease of an object that was reset expires", async () => {
  void withMemory(60 * MIB, () => new Promise(() => {}));
  vi.clearAllTimers();
  await expect(withMemory(60 * MIB, () => "ran", AbortSignal.abort(new Error("Left")))).rejects.toThrow("Left");
  const next = withMemory(60 * MIB, () => "ran");
  await vi.advanceTimersByTimeAsync(11_000);
  expect(await next).toBe("ran");
});
