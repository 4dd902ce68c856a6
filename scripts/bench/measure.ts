import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** Does one round of work, and gives the milliseconds that count. */
export type Side = (round: number) => Promise<number>;

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** What the rig's workerd has computed so far, on Linux. Other work on the machine changes this less than it does a wait. */
export function cpuMs(): number {
  const pid = execFileSync("pgrep", ["-n", "-P", String(process.pid), "workerd"], { encoding: "utf8" }).trim();
  return Number(readFileSync(`/proc/${pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;
}

const quantile = (samples: number[], share: number) =>
  samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1] ?? Number.NaN;

export const median = (samples: number[]): number => quantile(samples, 0.5);

const shown = (ms: number) => ms.toFixed(ms < 10 ? 2 : 0);

export const HEADER =
  "| Work | Median ms | p95 | Baseline's median | p95 | Ratio | Target |\n| --- | --- | --- | --- | --- | --- | --- |";

interface Pair {
  work: string;
  target: number;
  rounds: number;
  warmUps: number;
  ours: Side;
  baseline: Side;
}

/** The two sides take turns, so that a machine's slow minute costs both alike. It prints one row. */
export async function compare({ work, target, rounds, warmUps, ours, baseline }: Pair): Promise<void> {
  const samples: [number[], number[]] = [[], []];
  for (let round = 0; round < warmUps + rounds; round++) {
    const times = [await ours(round), await baseline(round)];
    if (round >= warmUps) for (const [side, ms] of times.entries()) samples[side]?.push(ms);
  }
  const ratio = median(samples[0]) / median(samples[1]);
  const cells = samples.flatMap((side) => [shown(median(side)), shown(quantile(side, 0.95))]);
  console.log(
    `| ${[work, ...cells, `${ratio.toFixed(2)}x`, `${target}x, ${ratio <= target ? "met" : "missed"}`].join(" | ")} |`,
  );
}
