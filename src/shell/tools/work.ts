import { yieldNowAndThen } from "../yielding.ts";
import { Unsupported } from "./errors.ts";

// A step is about one instruction of a regular expression. Steps are counted because production freezes the clock.
const STEPS_BETWEEN_PAUSES = 100_000;
const MAX_STEPS_WITHOUT_PAUSE = 40_000_000;
const MAX_STEPS = 400_000_000;

/** What one run of a tool has computed. It bounds the whole, and each stretch in which no other request gets in. */
export class Work {
  readonly #signal: AbortSignal | undefined;
  #steps = 0;
  #pausedAt = 0;

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS || this.#steps - this.#pausedAt > MAX_STEPS_WITHOUT_PAUSE) {
      throw new Unsupported("so much work", "Look for an endless loop, or use a simpler pattern or less input.");
    }
  }

  /** Spends, and now and then lets other requests in. */
  async pace(steps: number): Promise<void> {
    this.spend(steps);
    if (this.#steps - this.#pausedAt < STEPS_BETWEEN_PAUSES) return;
    const pauses = Math.min((this.#steps - this.#pausedAt) / STEPS_BETWEEN_PAUSES, 25);
    this.#pausedAt = this.#steps;
    for (let count = 1; count <= pauses; count++) await yieldNowAndThen();
    this.#signal?.throwIfAborted();
  }
}
