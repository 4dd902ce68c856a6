import { setTimeout as sleep } from "node:timers/promises";

const RETRY_MS = 1000;

/** Runs a check until it finds no problem or the time is up, and gives the last problem. It runs at least once. */
export async function retry<Problem>(
  seconds: number,
  check: () => Promise<Problem | undefined>,
): Promise<Problem | undefined> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const problem = await check();
    if (problem === undefined || Date.now() >= deadline) return problem;
    await sleep(RETRY_MS);
  }
}
