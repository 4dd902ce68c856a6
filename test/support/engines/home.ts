import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";

/** Node's own answer to a signal skips the exit listeners, which are what end the browsers and remove their files. */
function exitOnSignals() {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    if (process.listenerCount(signal) === 0) process.once(signal, () => process.exit(128 + constants.signals[signal]));
  }
}

/** Browsers keep caches and crash reports outside their profile, so each gets a home that goes when it does. */
export function makeHome() {
  const path = mkdtempSync(join(tmpdir(), "capsule-engine-"));
  function remove() {
    process.off("exit", remove);
    rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  }
  process.on("exit", remove);
  exitOnSignals();
  return { env: { PATH: process.env.PATH ?? "", LANG: "C.UTF-8", HOME: path, TMPDIR: path }, remove };
}
