import { cancel, failCall, request } from "./channel.ts";

type Callback = (...args: unknown[]) => void;

/** The host's request for each timer. An interval makes a new one each round. */
const requests = new Map<number, number>();
let lastTimer = 0;

const starter =
  (repeats: boolean) =>
  (callback: Callback, ms?: number, ...args: unknown[]): number => {
    const timer = ++lastTimer;
    const arm = () => requests.set(timer, request("sleep", Math.min(Math.max(0, Number(ms) || 0), 2 ** 31), fire));
    function fire() {
      if (repeats) arm();
      else requests.delete(timer);
      try {
        callback(...args);
      } catch (error) {
        failCall(error);
      }
    }
    arm();
    return timer;
  };

function clear(timer: number): void {
  cancel(requests.get(timer) ?? 0);
  requests.delete(timer);
}

const timeOrigin = Date.now();

export const timers = {
  setTimeout: starter(false),
  setInterval: starter(true),
  clearTimeout: clear,
  clearInterval: clear,
  queueMicrotask: (callback: () => void) => void Promise.resolve().then(callback).catch(failCall),
  performance: { timeOrigin, now: () => Date.now() - timeOrigin },
};
