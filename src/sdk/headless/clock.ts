import { guarded } from "./journal.ts";

const FRAME_MS = 16;

interface Timer {
  at: number;
  every?: number;
  run(): unknown;
}

const timers = new Map<number, Timer>();
let lastId = 0;
let now = 0;

const starter =
  (repeats: boolean) =>
  (callback: (...args: unknown[]) => unknown, ms?: number, ...args: unknown[]): number => {
    const delay = Math.max(1, Number(ms) || 0);
    timers.set(++lastId, {
      at: now + delay,
      every: repeats ? Math.max(4, delay) : undefined,
      run: () => callback(...args),
    });
    return lastId;
  };

const cancel = (id: number) => void timers.delete(id);

export const currentTime = (): number => now;

/** Runs the next timer that is due by `limit`. When there is none, moves the time there and gives false. */
export function runNextTimer(limit: number): boolean {
  const [id, timer] = [...timers].sort(([, a], [, b]) => a.at - b.at)[0] ?? [];
  now = Math.max(now, Math.min(timer?.at ?? limit, limit));
  if (!id || !timer || timer.at > limit) return false;
  if (timer.every) timer.at = now + timer.every;
  else timers.delete(id);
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
