import { clock } from "./clock.ts";

// Objects share a thread, and SQLite and QuickJS answer without leaving the microtask queue. So long work holds up every
// other request unless it pauses. Cloudflare's clock stands still meanwhile, so work is estimated, and never timed.

/** A request crosses a few objects, and may wait for one slice at each. */
const SLICE_MS = 20;

/** For the whole isolate, so that many short jobs in a row pause as one long job does. */
let spentMs = 0;

/** Lets other requests in now. Inside a SQL transaction, those are only the requests to other objects. */
export async function pause(): Promise<void> {
  await clock.wait(0);
  spentMs = 0;
}

/** Keeps one job from holding the thread. Once `signal` has aborted, the job's next pause throws its reason. */
export class Pace {
  readonly #signal: AbortSignal | undefined;

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  /** Counts about `ms` of work that was just done, and pauses when the slice is used up. */
  async spend(ms: number): Promise<void> {
    spentMs += ms;
    if (spentMs < SLICE_MS) return;
    await pause();
    this.#signal?.throwIfAborted();
  }
}
