/** Stops a timer. After it has fired, this does nothing. */
export type CancelTimer = () => void;

/**
 * The one source of time for the Worker's own code: `npm run check` refuses any other. It uses only what workerd, Node and
 * browsers share. On Cloudflare it stands still while code runs.
 */
export const clock = {
  /** Epoch milliseconds. */
  now: (): number => Date.now(),
  iso: (): string => new Date().toISOString(),

  /** Calls back once. Until then, it keeps a Durable Object from hibernating. */
  after(ms: number, callback: () => void): CancelTimer {
    const timer = setTimeout(callback, ms);
    return () => clearTimeout(timer);
  },

  /** Even 0 lets other requests in. An abort ends the wait early, and is no error. */
  wait(ms: number, signal?: AbortSignal): Promise<void> {
    if (signal?.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const end = () => {
        cancel();
        signal?.removeEventListener("abort", end);
        resolve();
      };
      const cancel = clock.after(ms, end);
      signal?.addEventListener("abort", end);
    });
  },

  /** A signal that aborts with a `TimeoutError`. */
  timeout: (ms: number): AbortSignal => AbortSignal.timeout(ms),
};

/** A machine's clock can be set back, and workerd has no steady one. A jump either way counts as time that has passed. */
export const msSince = (then: number, now = clock.now()): number => Math.abs(now - then);
