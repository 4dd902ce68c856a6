import { holdMemory, type Lease, withMemory } from "../../lib/memory.ts";
import { Pace } from "../../lib/pace.ts";
import { Unsupported } from "./errors.ts";

// A step is about one instruction of a regular expression. Steps are counted because production freezes the clock.
const STEPS_PER_MS = 50_000;
const STEPS_BETWEEN_PAUSES = 100_000;
const MAX_STEPS_WITHOUT_PAUSE = 40_000_000;
const BASE_STEPS = 400_000_000;
const STEPS_PER_INPUT_BYTE = 300;
const MAX_STEPS = 3_000_000_000;

/** Less than this needs no place in the isolate's budget. */
const SMALL_BYTES = 3_000_000;
const MAX_HELD_BYTES = 48_000_000;

/** A computation that yields wherever it can be paused. `Work.finish` runs it. */
export type Paced<T> = Generator<undefined, T, void>;

/** What one run of a tool has computed and holds. It bounds both, and lets other requests in. */
export class Work {
  /** The bytes of what a program has built, such as awk's arrays. */
  held = 0;
  readonly #signal: AbortSignal | undefined;
  readonly #pace = new Pace();
  #steps = 0;
  #pausedAt = 0;
  #allowed = BASE_STEPS;
  /** The bytes for input and output. */
  #buffers = 0;
  #lease: Lease | undefined;

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > this.#allowed || this.#steps - this.#pausedAt > MAX_STEPS_WITHOUT_PAUSE) {
      throw new Unsupported("so much work", "Look for an endless loop, or use a simpler pattern or less input.");
    }
  }

  /** Spends, and tells whether it is time to yield. */
  takes(steps: number): boolean {
    this.spend(steps);
    return this.#steps - this.#pausedAt >= STEPS_BETWEEN_PAUSES;
  }

  /** Getting further through the input earns steps, so a large file is no runaway, and a loop on one line earns none. */
  advance(bytes: number): void {
    this.#allowed = Math.min(MAX_STEPS, this.#allowed + Math.min(BASE_STEPS, STEPS_PER_INPUT_BYTE * bytes));
  }

  /** Spends, and now and then lets other requests in. */
  pace(steps: number): Promise<void> | undefined {
    return this.takes(steps) ? this.#pause() : undefined;
  }

  async finish<T>(computation: Paced<T>): Promise<T> {
    for (let step = computation.next(); ; step = computation.next()) {
      if (step.done) return step.value;
      await this.#pause();
    }
  }

  /** The same with no pause, for what is short. */
  finishNow<T>(computation: Paced<T>): T {
    for (let step = computation.next(); ; step = computation.next()) if (step.done) return step.value;
  }

  hold(bytes: number): void {
    this.held += bytes;
    if (this.held > MAX_HELD_BYTES)
      throw new Unsupported(`keeping more than ${MAX_HELD_BYTES / 1_000_000} MB of values`, "Work on less at once.");
  }

  /** Waits until the isolate has room for buffers of this size. */
  async reserve(bytes: number): Promise<void> {
    this.#buffers = Math.max(this.#buffers, bytes);
    await this.#updateLease();
  }

  /** A command that a tool runs may wait for memory, and must not wait for that tool. */
  async aside<T>(command: () => Promise<T>): Promise<T> {
    if (!this.#lease) return command();
    this.release();
    const lease = holdMemory(this.#buffers + this.held);
    return command().finally(() => lease.release());
  }

  release(): void {
    this.#lease?.release();
    this.#lease = undefined;
  }

  async #updateLease(): Promise<void> {
    const bytes = this.#buffers + this.held;
    if (this.#lease) return this.#lease.resize(bytes);
    if (bytes < SMALL_BYTES) return;
    this.#lease = await new Promise((start, fail) => {
      const untilReleased = ({ resize }: Lease) => new Promise<void>((release) => start({ resize, release }));
      withMemory(bytes, untilReleased, this.#signal).catch(fail);
    });
  }

  async #pause(): Promise<void> {
    const steps = this.#steps - this.#pausedAt;
    this.#pausedAt = this.#steps;
    await this.#updateLease();
    await this.#pace.spend(steps / STEPS_PER_MS);
    this.#signal?.throwIfAborted();
  }
}
