import { clock } from "../lib/clock.ts";

const JOBS_AT_ONCE = { app: 4, isolate: 24 };
/** Past this many in the isolate, only an app that runs none may start one. */
const CROWDED = 12;
const KEPT_MS = 30_000;

// For the whole isolate. An object may be reset at any time, so what it holds expires unless it is renewed.
const holders = new Set<JobSlots>();

/** One app's share of the jobs that may run at once. */
export class JobSlots {
  held = 0;
  #renewedAt = 0;

  take(): boolean {
    if (this.held >= JOBS_AT_ONCE.app) return false;
    this.renew();
    let all = 0;
    for (const holder of holders) {
      if (this.#renewedAt - holder.#renewedAt > KEPT_MS) holders.delete(holder);
      else all += holder.held;
    }
    if (all >= (this.held > 0 ? CROWDED : JOBS_AT_ONCE.isolate)) return false;
    this.held++;
    holders.add(this);
    return true;
  }

  renew(): void {
    this.#renewedAt = clock.now();
    if (this.held > 0) holders.add(this);
  }

  give(): void {
    if (--this.held === 0) holders.delete(this);
  }
}
