import { clock, msSince } from "../lib/clock.ts";
import { ApiError } from "../protocol/errors.ts";
import type { GuestFault } from "./errors.ts";

/** Computing for this long with no pause earns a rest. */
const LONG_SPELL_MS = 200;
const REST_SHARE = 0.25;
const MAX_OVERRUNS = 3;
const MINUTE_MS = 60_000;
const SUSPENDED = `This app is suspended for a minute: its code ran out of time or memory ${MAX_OVERRUNS} times in a minute`;

interface Listener {
  suspended(message: string): void;
  resumed(): void;
}

/** Keeps the calls of one app, however many, from holding up the other objects of its isolate. */
export class Governor {
  readonly #listener: Listener;
  #spellMs = 0;
  #lastRanAt = 0;
  #rest = { from: 0, ms: 0 };
  #isSuspended = false;
  #overruns: number[] = [];

  constructor(listener: Listener) {
    this.#listener = listener;
  }

  /** How long the app's guests must wait before they run again. */
  get restMs(): number {
    return Math.max(0, this.#rest.ms - msSince(this.#rest.from));
  }

  /** A guest has computed from `startedAt`. Production freezes the clock meanwhile, so `ms` is counted apart. */
  ran(startedAt: number, ms: number): void {
    this.#spellMs = Math.max(0, this.#spellMs - msSince(this.#lastRanAt, startedAt)) + ms;
    this.#lastRanAt = clock.now();
    if (this.#spellMs < LONG_SPELL_MS) return;
    this.#rest = { from: this.#lastRanAt, ms: this.#spellMs * REST_SHARE };
    this.#spellMs = 0;
  }

  failed(fault: GuestFault): void {
    if ((fault !== "cpu" && fault !== "memory") || this.#isSuspended) return;
    this.#overruns = [...this.#overruns.filter((at) => msSince(at) < MINUTE_MS), clock.now()];
    if (this.#overruns.length < MAX_OVERRUNS) return;
    this.#isSuspended = true;
    this.#listener.suspended(SUSPENDED);
    // A pending timer also keeps the object awake, so that it cannot forget.
    clock.after(MINUTE_MS, () => {
      this.#isSuspended = false;
      this.#listener.resumed();
    });
  }

  /** Waits out a rest, so that it is no part of a new call's time. Throws while the app is suspended. */
  async admit(): Promise<void> {
    while (this.restMs > 0) await clock.wait(this.restMs);
    if (this.#isSuspended) throw new ApiError("busy", SUSPENDED);
  }
}
