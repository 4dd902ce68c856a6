/** The one source of time for the Worker's own code. On Cloudflare it stands still while code runs. */
export const clock = {
  /** Epoch milliseconds. */
  now: (): number => Date.now(),
  iso: (): string => new Date().toISOString(),
};

/** A machine's clock can be set back, and workerd has no steady one. A jump either way counts as time that has passed. */
export const msSince = (then: number, now = clock.now()): number => Math.abs(now - then);
