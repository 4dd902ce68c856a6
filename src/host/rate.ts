import { clock, msSince } from "../lib/clock.ts";
import { ApiError } from "../protocol/errors.ts";
import { VISITOR_HEADER } from "../protocol/objects.ts";

const WINDOW_MS = 60_000;

/** One address gets half of each of an app's limits, so that it cannot lock everyone else out. */
export const shareOf = (limit: number): number => Math.ceil(limit / 2);

/** Empty for the builder's own probe, which no limit applies to. */
export const addressOf = (request: Request): string => request.headers.get(VISITOR_HEADER) ?? "";

/** Counts an app's requests and socket messages. It is in memory alone: an app that is evicted was idle. */
export class Rate {
  readonly #perMinute: number;
  readonly #byAddress = new Map<string, number>();
  #total = 0;
  #startedAt = 0;

  constructor(perMinute: number) {
    this.#perMinute = perMinute;
  }

  spend(address: string): void {
    if (!address) return;
    if (msSince(this.#startedAt) >= WINDOW_MS) {
      this.#startedAt = clock.now();
      this.#total = 0;
      this.#byAddress.clear();
    }
    const used = this.#byAddress.get(address) ?? 0;
    if (this.#total >= this.#perMinute || used >= shareOf(this.#perMinute)) {
      const limits = `${this.#perMinute} requests a minute, and ${shareOf(this.#perMinute)} from one address`;
      throw new ApiError("rate_limited", `This app takes at most ${limits}. Try again in a minute`);
    }
    this.#total++;
    this.#byAddress.set(address, used + 1);
  }
}
