// The page has the simulated page's clock, so that a wait takes no time and a slow machine changes no verdict.
import { clockGlobals, currentTime, installDate, runNextTimer } from "../headless/clock.ts";

const FRAME_MS = 16;
/** Enough for the effects of what a server's answer or a frame has changed. */
const EFFECTS_MS = 6;
/** A browser may give a page that it takes to be unseen no frames. */
const FRAME_PATIENCE_MS = 100;
const MAX_ROUNDS = 200;

export const realTimers = { setTimeout: setTimeout.bind(window), clearTimeout: clearTimeout.bind(window) };
const realFrame = requestAnimationFrame.bind(window);
const { port1: waking, port2: woken } = new MessageChannel();

const pending = new Set<Promise<unknown>>();

/** A step does not end before this has. The caller's own handlers decide whether a rejection is handled. */
export function tracked<T>(work: Promise<T>): Promise<T> {
  const done: Promise<unknown> = work.catch(() => {}).then(() => pending.delete(done));
  pending.add(done);
  return work.then((value) => value);
}

const sleepers: (() => void)[] = [];
woken.onmessage = () => sleepers.shift()?.();

/** Unlike a timer, it has no least delay. */
const nextTask = () =>
  new Promise<void>((resolve) => {
    sleepers.push(resolve);
    waking.postMessage(null);
  });

async function finishWork(): Promise<void> {
  await nextTask();
  for (let round = 0; round < MAX_ROUNDS && pending.size > 0; round++) {
    await Promise.all(pending);
    await nextTask();
  }
}

export async function pass(ms: number, movesDate = false): Promise<void> {
  const until = currentTime() + ms;
  do await finishWork();
  while (runNextTimer(until, movesDate));
}

/** Lets the browser lay the page out and tell its observers, and takes each transition to its end. */
export async function paint(): Promise<void> {
  await new Promise((resolve) => {
    realFrame(resolve);
    realTimers.setTimeout(resolve, FRAME_PATIENCE_MS);
  });
  await pass(EFFECTS_MS);
  for (const animation of document.getAnimations()) {
    const end = animation.effect?.getComputedTiming().endTime;
    if (animation.playState === "running" && animation.playbackRate !== 0 && Number.isFinite(end)) animation.finish();
  }
}

function trackResults(owner: object, names: string): void {
  for (const name of names.split(" ")) {
    const real: (...args: unknown[]) => Promise<unknown> = Reflect.get(owner, name);
    Reflect.set(owner, name, function (this: unknown, ...args: unknown[]) {
      return tracked(real.apply(this, args));
    });
  }
}

export function installTime(): void {
  const { setTimeout, setInterval, clearTimeout, clearInterval } = clockGlobals;
  let isInFrame = false;
  // Effects wait for a frame, and get one at once. An animation asks from within its last frame, and waits its turn.
  const requestAnimationFrame = (callback: FrameRequestCallback) =>
    setTimeout(
      () => {
        isInFrame = true;
        try {
          return callback(currentTime());
        } finally {
          isInFrame = false;
        }
      },
      isInFrame ? FRAME_MS : 0,
    );
  const timers = { setTimeout, setInterval, clearTimeout, clearInterval };
  Object.assign(window, timers, { requestAnimationFrame, cancelAnimationFrame: clearTimeout });
  performance.now = currentTime;
  installDate(0);

  trackResults(Response.prototype, "arrayBuffer blob formData json text");
  trackResults(Blob.prototype, "arrayBuffer text");
  trackResults(SubtleCrypto.prototype, "decrypt deriveBits deriveKey digest encrypt generateKey importKey sign verify");
}
