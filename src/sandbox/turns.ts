// Guests answer one another without leaving the microtask queue, so their slices would add up to one long wait.
import { clock, msSince } from "../lib/clock.ts";
import { pause } from "../lib/pace.ts";

/** Guests run for this long in all between two pauses. */
const TURN_MS = 20;
/** An app that has had next to nothing of a turn may prolong it, so that a quick call need not queue behind a crowd. */
const LITTLE_MS = 2;
const LONGEST_TURN_MS = 80;
/** A request crosses a few objects, and would wait at each for another slice. So a long one earns a rest of many pauses. */
const LONG_SLICE_MS = 100;
const PAUSES_PER_REST = 12;
/** After a slice this long, the rest also takes a share of its time. */
const VERY_LONG_SLICE_MS = 250;
const REST_SHARE = 0.25;
const HEAVY_FOR_MS = 60_000;

// For the whole isolate, so none of it is a promise or a timer.
let turn = { spentMs: 0 };
let rest: { from: number; ms: number } | undefined;

/** When the guests of one app may run. Those that have lately run long rest together, and all others go on meanwhile. */
export class Turns {
  #ranLongAt: number | undefined;
  #had = { turn, ms: 0 };

  get #mustRest(): boolean {
    return rest !== undefined && this.#ranLongAt !== undefined && msSince(this.#ranLongAt) < HEAVY_FOR_MS;
  }

  /** A guest that has yet to start is not quick. */
  mustWait(hasStarted = true): boolean {
    const isQuick = hasStarted && (this.#had.turn !== turn || this.#had.ms < LITTLE_MS);
    return turn.spentMs >= (isQuick ? LONGEST_TURN_MS : TURN_MS) || this.#mustRest;
  }

  /** Another guest may have run meanwhile, so ask `mustWait` again. */
  async wait(): Promise<void> {
    const [last, due] = [turn, this.#mustRest ? rest : undefined];
    if (due) await clock.wait(Math.max(0, due.ms - msSince(due.from)));
    for (let pauses = due ? PAUSES_PER_REST : 1; pauses > 0; pauses--) await pause();
    if (turn === last) turn = { spentMs: 0 };
    if (rest === due) rest = undefined;
  }

  /** A guest has run from `startedAt`. Of the work that was counted, `deferredMs` is the host's, and is still to come. */
  ran(startedAt: number, countedMs: number, deferredMs: number): void {
    const elapsedMs = msSince(startedAt);
    const ms = elapsedMs > 1 ? elapsedMs + deferredMs : countedMs;
    turn.spentMs += ms;
    this.#had = { turn, ms: ms + (this.#had.turn === turn ? this.#had.ms : 0) };
    if (ms < LONG_SLICE_MS) return;
    this.#ranLongAt = clock.now();
    // A timer counts from the frozen time, so it must first cover the slice itself.
    if (ms >= VERY_LONG_SLICE_MS) rest = { from: startedAt, ms: ms * (1 + REST_SHARE) };
    else rest = { from: startedAt, ms: 0, ...rest };
  }
}
