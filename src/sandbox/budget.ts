import { clock } from "../lib/clock.ts";
import { GuestError } from "./errors.ts";

/**
 * The computing time of one call. Waiting for the host costs nothing. Cloudflare's clock stands still while code runs, so
 * work is counted. Where the clock does run, it also holds a slow machine to the budget.
 */
export class Budget {
  readonly #seconds: number;
  #limitMs: number;
  #countedMs = 0;
  #elapsedMs = 0;
  #enteredAt = 0;

  constructor(seconds: number) {
    this.#seconds = seconds;
    this.#limitMs = seconds * 1000;
  }

  get countedMs(): number {
    return this.#countedMs;
  }

  get spent(): boolean {
    return Math.max(this.#countedMs, this.#elapsedMs) > this.#limitMs;
  }

  /** Leaves at most this much. */
  shorten(ms: number): void {
    this.#limitMs = Math.min(this.#limitMs, Math.max(this.#countedMs, this.#elapsedMs) + ms);
  }

  overrun(stack?: string): GuestError {
    const message = `The code computed for more than about ${this.#seconds} s. Look for an endless loop or a slow regular expression`;
    return new GuestError("cpu", message, { stack });
  }

  /** The guest is about to run. */
  resume(): void {
    this.#enteredAt = clock.now();
  }

  /** Counts about `ms` of work by the guest that is running, or by the host for it. */
  charge(ms: number): void {
    const now = clock.now();
    this.#countedMs += ms;
    this.#elapsedMs += now - this.#enteredAt;
    this.#enteredAt = now;
  }
}
