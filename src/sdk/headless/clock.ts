import { guarded } from "./journal.ts";

const FRAME_MS = 16;

interface Timer {
  at: number;
  every?: number;
  depth: number;
  run(): unknown;
}

const timers = new Map<number, Timer>();
let lastId = 0;
let now = 0;
/** How many timers started one another to reach the one that is running. */
let depth = 0;
/** By how much `Date` is ahead of the server's. */
let dateLead = 0;
/** Set while a check has stopped the server's clock. */
let serverTime: number | undefined;
const afterPaint: (() => void)[] = [];

const starter =
  (repeats: boolean) =>
  (callback: (...args: unknown[]) => unknown, ms?: number, ...args: unknown[]): number => {
    const delay = Math.max(depth > 5 ? 4 : 1, Number(ms) || 0);
    timers.set(++lastId, {
      at: now + delay,
      every: repeats ? Math.max(4, delay) : undefined,
      depth: depth + 1,
      run: () => callback(...args),
    });
    return lastId;
  };

const cancel = (id: number) => void timers.delete(id);

export const currentTime = (): number => now;

export const currentDateLead = (): number => dateLead;

export function setServerTime(time: number | undefined): void {
  serverTime = time;
}

export function installDate(lead: number): void {
  const real = Date.now;
  dateLead = lead;
  Date.now = () => (serverTime ?? real()) + dateLead;
  globalThis.Date = new Proxy(Date, {
    construct: (Real, parts, Class) => Reflect.construct(Real, parts.length > 0 ? parts : [Date.now()], Class),
  });
}

/** Effects wait for a paint, which takes none of the page's time. */
export const requestPaint = (callback: () => void): void => void afterPaint.push(callback);

/** False when nothing waited for one. */
export function paint(): boolean {
  const waiting = afterPaint.splice(0);
  for (const callback of waiting) guarded(callback);
  return waiting.length > 0;
}

/**
 * Runs the next timer that is due by `limit`. When there is none, moves the time there and gives false. `Date` moves
 * only with `movesDate`, so that a page that never waits agrees with its server on the time.
 */
export function runNextTimer(limit: number, movesDate: boolean): boolean {
  const [id, timer] = [...timers].sort(([, a], [, b]) => a.at - b.at)[0] ?? [];
  const passed = Math.max(0, Math.min(timer?.at ?? limit, limit) - now);
  now += passed;
  if (movesDate) dateLead += passed;
  depth = 0;
  if (!id || !timer || timer.at > limit) return false;
  if (timer.every) timer.at = now + timer.every;
  else timers.delete(id);
  depth = timer.depth;
  guarded(timer.run);
  return true;
}

/** A page's time passes only when a step lets it, so that nothing waits and an endless animation ends. */
export const clockGlobals = {
  setTimeout: starter(false),
  setInterval: starter(true),
  clearTimeout: cancel,
  clearInterval: cancel,
  requestAnimationFrame: (callback: (time: number) => void) => starter(false)(() => callback(now), FRAME_MS),
  cancelAnimationFrame: cancel,
  queueMicrotask: (callback: () => void) => void Promise.resolve().then(() => guarded(callback)),
  performance: { now: () => now, timeOrigin: Date.now() },
};
