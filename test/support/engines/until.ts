import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = 30_000;

/** Polls until `read` gives something truthy. A throw means "not yet", since pages and frames come and go. */
export async function until<T>(read: () => T | Promise<T>, what = String(read)): Promise<NonNullable<T>> {
  const deadline = performance.now() + PATIENCE_MS;
  let last: unknown;
  do {
    try {
      const value = await read();
      if (value) return value;
      last = value;
    } catch (error) {
      last = error;
    }
    await sleep(50);
  } while (performance.now() < deadline);
  throw new Error(`Gave up waiting for ${what}. The last try gave: ${last}`);
}
