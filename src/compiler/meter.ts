// TypeScript runs outside the sandbox, where a few lines can ask for gigabytes and for hours. Cloudflare's clock stands still
// meanwhile, so its budget is counted. Source earns more as it is read, so that only work out of all proportion is stopped.
import * as ts from "typescript-isolate";
import { MIB } from "../lib/memory.ts";

/** About what the checker does in a millisecond. */
export const WORK_PER_MS = 20_000;

/** Nothing else runs during a step. */
export const STEP_WORK = 1000 * WORK_PER_MS;
const WORK_PER_NODE = 3000;
export const CHECKER_BYTES = 22 * MIB;
const BYTES_PER_NODE = 600;
const PARSING_WORK_PER_CHARACTER = 50;

/** Like an overflow of the stack, which is the other way in which source can be too much for TypeScript. */
export class OverBudget extends RangeError {
  readonly resource: "work" | "memory";

  constructor(resource: OverBudget["resource"]) {
    super(`TypeScript is over its budget of ${resource}`);
    this.resource = resource;
  }
}

/** Counts for one checker at a time. */
export class Meter {
  /** What the present checker holds. */
  bytes = 0;
  /** Of all steps. */
  work = 0;
  /** What all steps have earned. */
  earned = 0;
  #nodes = 0;
  readonly #onGrowth: (bytes: number) => void;
  readonly #maxBytes: number;

  /** `onGrowth` hears of each further MiB, also in the middle of a step. */
  constructor(onGrowth: (bytes: number) => void = () => {}, maxBytes = CHECKER_BYTES) {
    this.#onGrowth = onGrowth;
    this.#maxBytes = maxBytes;
  }

  /** Throws `OverBudget`, and then the checker is of no more use. */
  step<T>(run: () => T, allowance = STEP_WORK): T {
    const limit = this.work - this.earned + allowance;
    return ts.withMeter((work, bytes, nodes) => {
      const hasGrown = Math.floor((this.bytes + bytes) / MIB) > Math.floor(this.bytes / MIB);
      this.work += work;
      this.earned += nodes * WORK_PER_NODE;
      this.bytes += bytes;
      this.#nodes += nodes;
      if (this.bytes > this.#maxBytes + this.#nodes * BYTES_PER_NODE) throw new OverBudget("memory");
      if (this.work - this.earned > limit) throw new OverBudget("work");
      if (hasGrown) this.#onGrowth(this.bytes);
    }, run);
  }

  forgetChecker(): void {
    this.bytes = 0;
    this.#nodes = 0;
    this.#onGrowth(0);
  }
}

/** The parser and the binder keep their state in TypeScript's module, and clear it only at the end of a file. */
function clearParser(): void {
  ts.bindSourceFile(ts.createSourceFile("empty.ts", "", ts.ScriptTarget.Latest), {});
}

/** Runs what parses or binds `text`. It throws a `RangeError` for text that is nested too deeply, on which it backtracks. */
export function reading<T>(text: string, read: () => T): T {
  try {
    return new Meter().step(read, STEP_WORK / 8 + text.length * PARSING_WORK_PER_CHARACTER);
  } catch (error) {
    clearParser();
    throw error;
  }
}
