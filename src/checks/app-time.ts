import { clock } from "../lib/clock.ts";
import { ApiError } from "../protocol/errors.ts";
import type { ScratchApp } from "./scratch-app.ts";

/** Rows' times are compared as text, which takes a year of four digits. */
const LAST_TIME = Date.UTC(9999, 0);

/** The time of one test or one `browse`. It runs until it is first set or advanced, and then stands still. */
export class AppTime {
  readonly #app: ScratchApp;
  #fixed: number | undefined;

  constructor(app: ScratchApp) {
    this.#app = app;
  }

  get fixed(): number | undefined {
    return this.#fixed;
  }

  get now(): number {
    return this.#fixed ?? clock.now();
  }

  /** Nothing runs on the way. */
  async set(time: number): Promise<void> {
    if (!(time >= 0 && time <= LAST_TIME)) throw new ApiError("bad_request", "The clock goes from 1970 to 9999");
    this.#fixed = Math.round(time);
    await this.#app.setTime(this.#fixed);
  }

  advance(ms: number): Promise<void> {
    return this.set(this.now + ms);
  }

  async reset(): Promise<void> {
    if (this.#fixed !== undefined) await this.#app.setTime(undefined);
    this.#fixed = undefined;
  }
}
