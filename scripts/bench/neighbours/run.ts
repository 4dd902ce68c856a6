import { once } from "node:events";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { capsuleOf } from "../capsules.ts";
import { inspect, memoryInUse } from "../inspector.ts";
import { cpuMs, timed } from "../measure.ts";
import { deploy, type Rig, startRig } from "../rig.ts";
import type { Action, Scenario } from "./scenario.ts";

const MAX_MEMORY_MIB = 110;
const listIn = (variable: string, otherwise: string) => (process.env[variable] ?? otherwise).split("|");

/** Every other file of this folder may export some. */
async function allScenarios(): Promise<Scenario[]> {
  const files = readdirSync(import.meta.dirname).filter((name) => !/^(run|visitor)\.ts$/.test(name));
  const modules: { scenarios?: Scenario[] }[] = await Promise.all(files.map((name) => import(`./${name}`)));
  return modules.flatMap(({ scenarios = [] }) => scenarios);
}

/** A builder that has linted, built and deployed an app, whose visitor then asks it every 50 ms. */
async function beside(rig: Rig, scenario: Scenario, scale: number, measure: (act: Action) => Promise<string[]>) {
  await using cleanUp = new AsyncDisposableStack();
  cleanUp.defer(rig.stop);
  const url = await deploy(await rig.projectOf(capsuleOf(5, "neighbour")));
  const act = await scenario.prepare(rig, scale, cleanUp);
  // On a thread of its own, so that the action's own work in this process is not taken for a wait.
  const visitor = new Worker(new URL("visitor.ts", import.meta.url), { workerData: url });
  cleanUp.defer(async () => void (await visitor.terminate()));
  await once(visitor, "message");
  const failed = once(visitor, "exit").then(() => Promise.reject(new Error("The neighbour's visitor has gone")));
  const cells = await Promise.race([measure(act), failed]);
  visitor.postMessage("stop");
  const [worstMs]: number[] = await Promise.race([once(visitor, "message"), failed]);
  return { cells, worstMs: worstMs ?? Number.NaN };
}

const against = (value: number, target: number) => `${Math.round(value)}${value > target ? ", missed" : ""}`;

async function waits(scenario: Scenario, scale: number): Promise<string[]> {
  const { cells, worstMs } = await beside(
    await startRig({ settings: await scenario.settings?.(), frozenClock: true }),
    scenario,
    scale,
    async (act) => {
      const before = cpuMs();
      let remark: string | undefined;
      const ms = await timed(async () => {
        remark = await act();
      });
      return [(ms / 1000).toFixed(1), ((cpuMs() - before) / 1000).toFixed(1), remark ?? ""];
    },
  );
  return [against(worstMs, scenario.maxWaitMs), String(scenario.maxWaitMs), ...cells];
}

/** Reads the memory in use whenever the isolate pauses. A peak between two pauses meets the cap on V8's heap. */
async function peak(scenario: Scenario, scale: number): Promise<string[]> {
  const rig = await startRig({
    settings: await scenario.settings?.(),
    frozenClock: true,
    inspect: true,
    v8Flags: "--expose-gc --max-old-space-size=94",
  });
  const { cells } = await beside(rig, scenario, scale, async (act) => {
    const inspector = await inspect(await rig.inspectorUrl());
    let worst = { total: 0, parts: "" };
    let isOver = false;
    const acting = act().finally(() => {
      isOver = true;
    });
    async function watch() {
      do {
        const startedAt = performance.now();
        const { heap, buffers, wasm } = await memoryInUse(inspector);
        const total = heap + buffers + wasm;
        if (total > worst.total) worst = { total, parts: [heap, buffers, wasm].map(Math.round).join(" + ") };
        // A reading stops the isolate, and calls have timeouts.
        await sleep(performance.now() - startedAt);
      } while (!isOver);
    }
    await Promise.all([acting, watch()]).finally(inspector.close);
    return [against(worst.total, MAX_MEMORY_MIB), worst.parts];
  });
  return cells;
}

const PASSES = {
  waits: { run: waits, columns: ["Worst wait, ms", "Target", "Took, s", "CPU, s", "Remark"] },
  memory: { run: peak, columns: ["Peak MiB", "Heap + buffers + Wasm"] },
};

const printRow = (cells: string[]) => console.log(`| ${cells.join(" | ")} |`);

/** `ONLY` picks scenarios by words of their names, `SIZES` the scales, and `PASSES` the tables. Each takes a list, with `|` between. */
export async function neighbours(): Promise<void> {
  const scenarios = await allScenarios();
  for (const [pass, { run, columns }] of Object.entries(PASSES)) {
    if (!listIn("PASSES", "waits|memory").includes(pass)) continue;
    console.log();
    printRow(["Action", ...columns]);
    printRow(["Action", ...columns].map(() => "---"));
    for (const scenario of scenarios) {
      for (const scale of listIn("SIZES", "1|10").map(Number)) {
        const name = scenario.name(scale);
        if (!listIn("ONLY", "").some((words) => name.includes(words))) continue;
        printRow([name, ...(await run(scenario, scale).catch((error) => [`Failed: ${String(error).slice(0, 400)}`]))]);
      }
    }
  }
}
