import { clock } from "../lib/clock.ts";
import { GuestError } from "./errors.ts";

/** An empty loop ticks about this often. Production freezes the clock, so ticks are the limit that always holds. */
const TICKS_PER_SECOND = 17_000;

/** How often an interrupt may be swallowed, as a promise does, before the engine is unwound. */
const INTERRUPTS_BEFORE_UNWINDING = 20;

/** The computing time of one call. Waiting for the host costs nothing. */
export class Budget {
  readonly #seconds: number;
  #ticks = 0;
  #elapsedMs = 0;
  #enteredAt = 0;
  #interrupts = 0;

  constructor(seconds: number) {
    this.#seconds = seconds;
  }

  get usedMs(): number {
    return Math.max((this.#ticks / TICKS_PER_SECOND) * 1000, this.#elapsedMs);
  }

  get spent(): boolean {
    return this.usedMs > this.#seconds * 1000;
  }

  overrun(stack?: string): GuestError {
    const message = `The code computed for more than about ${this.#seconds} s. Look for an endless loop or a slow regular expression`;
    return new GuestError("cpu", message, { stack });
  }

  /** The guest is about to run. */
  resume(): void {
    this.#enteredAt = clock.now();
  }

  charge(ticks: number): void {
    const now = clock.now();
    this.#ticks += ticks;
    this.#elapsedMs += now - this.#enteredAt;
    this.#enteredAt = now;
  }

  /** One tick. True when the guest must be interrupted. */
  poll(mustStop: boolean): boolean {
    this.charge(1);
    if (!this.spent && !mustStop) return false;
    if (++this.#interrupts > INTERRUPTS_BEFORE_UNWINDING) throw this.overrun();
    return true;
  }
}
