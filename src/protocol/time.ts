/** A machine's clock can be set back, and workerd has no steady one. A jump either way counts as time that has passed. */
export const msSince = (then: number, now = Date.now()): number => Math.abs(now - then);
