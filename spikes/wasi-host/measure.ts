// Runs both checkers in workerd on a few parity fixtures, fails when either differs from native tsc, and prints
// their time and memory.
import { differences, findingsOf } from "../../scripts/parity/findings.ts";
import { readFixture } from "../../scripts/parity/fixtures.ts";
import { checkNatively, nativeVersion } from "../../scripts/parity/native.ts";
import { bundle, startIsolate } from "./isolate.ts";

const ROUNDS = 3;
const MIB = 1024 * 1024;
const FIXTURES = [
  "sdk-client",
  "assignment.ts",
  "class-heritage.ts",
  "dom-library.ts",
  "jsx-components.tsx",
  "module-exports",
  "preact-hooks.tsx",
  "sdk-database.ts",
].map((name) => {
  const fixture = readFixture(name);
  return { ...fixture, native: checkNatively(fixture) };
});

const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;

async function round(built: Awaited<ReturnType<typeof bundle>>): Promise<Record<string, number>> {
  const began = performance.now();
  const isolate = await startIsolate(built);
  const startMs = performance.now() - began;
  try {
    const checks = [];
    for (const { name, files, native } of FIXTURES) {
      const sent = performance.now();
      const { diagnostics, wasmBytes } = await isolate.check(files);
      checks.push({ ms: performance.now() - sent, wasmBytes });
      const faults = differences(native, findingsOf(diagnostics));
      if (faults.length > 0) throw new Error(`${name} differs from native tsc:\n${faults.join("\n")}`);
    }
    const [first, ...later] = checks;
    return {
      "Worker size, MiB": built.bytes / MIB,
      "workerd start, ms": startMs,
      "First check, ms": first?.ms ?? Number.NaN,
      "Later checks, ms": median(later.map(({ ms }) => ms)),
      "JavaScript heap, MiB": (await isolate.heapBytes()) / MIB,
      "Wasm memory, MiB": Math.max(...checks.map(({ wasmBytes }) => wasmBytes)) / MIB,
    };
  } finally {
    await isolate.stop();
  }
}

const bundles = { shipped: await bundle("shipped"), wasm: await bundle("wasm") };
const samples: Record<string, Record<string, number[]>> = {};
// The two take turns, so that a busy machine slows both alike.
for (let count = 0; count < ROUNDS; count++) {
  for (const [checker, built] of Object.entries(bundles)) {
    for (const [figure, value] of Object.entries(await round(built))) {
      samples[figure] ??= {};
      samples[figure][checker] = [...(samples[figure][checker] ?? []), value];
    }
  }
}

const medians = (row: Record<string, number[]>) =>
  Object.fromEntries(Object.entries(row).map(([checker, values]) => [checker, Number(median(values).toFixed(1))]));
console.table(Object.fromEntries(Object.entries(samples).map(([figure, row]) => [figure, medians(row)])));
console.log(`Both checkers match ${nativeVersion()} on ${FIXTURES.length} fixtures.`);
