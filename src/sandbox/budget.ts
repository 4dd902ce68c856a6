import { clock } from "../lib/clock.ts";
import { GuestError } from "./errors.ts";

/** A count can be this many times too high, for some kinds of work on a fast machine. */
const OVERCOUNT = 4;

/**
 * The computing time of one call. Waiting for the host costs nothing. Cloudflare's clock stands still while code runs, so
 * work is counted. Where the clock does run, it is the better measure, and the count only keeps vast work from starting.
 */
export class Budget {
  readonly #seconds: number;
  readonly #stretchSeconds: number;
  #limitMs: number;
  #stretchLimitMs: number;
  #countedMs = 0;
  #elapsedMs = 0;
  #deferredMs = 0;
  #usedMs = 0;
  #enteredAt = 0;

  /** Running code cannot be set aside, so `stretchSeconds` is what it may take between two waits for the host. */
  constructor(seconds: number, stretchSeconds = seconds) {
    this.#stretchSeconds = stretchSeconds;
    this.#stretchLimitMs = stretchSeconds * 1000;
    this.#seconds = seconds;
    this.#limitMs = seconds * 1000;
  }

  get countedMs(): number {
    return this.#countedMs;
  }

  /** The part of the count that the host does between the guest's slices, where the clock is not read. */
  get deferredMs(): number {
    return this.#deferredMs;
  }

  get spent(): boolean {
    return this.#usedMs > Math.min(this.#limitMs, this.#stretchLimitMs);
  }

  /** Leaves at most this much. */
  shorten(ms: number): void {
    this.#limitMs = Math.min(this.#limitMs, this.#usedMs + ms);
  }

  overrun(stack?: string): GuestError {
    const limit =
      this.#stretchLimitMs < this.#limitMs ? `${this.#stretchSeconds} s at a stretch` : `${this.#seconds} s`;
    const message = `The code computed for more than about ${limit}. Look for an endless loop or a slow regular expression`;
    return new GuestError("cpu", message, { stack });
  }

  /** The guest is about to run. */
  resume(): void {
    if (!this.spent) this.#stretchLimitMs = this.#usedMs + this.#stretchSeconds * 1000;
    this.#enteredAt = clock.now();
  }

  /** Counts about `ms` of work by the guest that is running, or by the host for it. */
  charge(ms: number, isDeferred = false): void {
    const now = clock.now();
    this.#countedMs += ms;
    if (isDeferred) this.#deferredMs += ms;
    this.#elapsedMs += now - this.#enteredAt;
    this.#enteredAt = now;
    const timedMs = Math.max(this.#elapsedMs + this.#deferredMs, this.#countedMs / OVERCOUNT);
    this.#usedMs = Math.max(this.#usedMs, this.#elapsedMs > 0 ? timedMs : this.#countedMs);
  }
}
