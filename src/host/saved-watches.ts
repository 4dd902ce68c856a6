import { crc32 } from "node:zlib";
import { widened } from "../database/read-index.ts";
import { clock, msSince } from "../lib/clock.ts";
import { Pace } from "../lib/pace.ts";
import { reportBug } from "../protocol/errors.ts";
import { MAX_STORED_VALUE_BYTES } from "../protocol/limits.ts";
import type { Watches, WatchState } from "../runtime/watches.ts";
import type { Sql } from "../storage/sql.ts";

/** Watches are saved once none has changed for this long, so a busy app saves nothing. The timer holds off hibernation. */
const QUIET_MS = 1000;

/** Watches are spread over this many rows, and only the rows that changed are written. */
const PARTS = 64;
/** The row that says that all others are current. Without it, every query reruns at the first write after a wake. */
const SEAL = -1;

const CHARACTER_MS = 1 / 50_000;
const WATCH_MS = 0.01;

type Entry = [key: string, state: WatchState];

const partOf = (key: string) => crc32(key) % PARTS;

/** Reads that do not fit are saved as their whole tables. */
function jsonOf(entries: Entry[]): string | undefined {
  const widen = ([key, { reads, digest }]: Entry) => [key, { reads: reads && widened(reads), digest }];
  const fits = (json: string) => Buffer.byteLength(json) < MAX_STORED_VALUE_BYTES;
  const exact = JSON.stringify(entries);
  return fits(exact) ? exact : [JSON.stringify(entries.map(widen))].find(fits);
}

/** Keeps what each watch read and sent through hibernation, so that a write after a wake reruns only what it touches. */
export class SavedWatches {
  readonly #sql: Sql;
  readonly #watches: () => Watches;
  readonly #keys = new Map<number, Set<string>>();
  readonly #unsaved = new Set<number>();
  #isSealed = false;
  #isWaiting = false;
  #hasChanged = false;
  #changedAt = 0;

  constructor(sql: Sql, watches: () => Watches) {
    this.#sql = sql;
    this.#watches = watches;
  }

  async load(): Promise<Map<string, WatchState>> {
    const saved = new Map<string, WatchState>();
    const parts = (await this.#sql.all<{ part: number }>("SELECT part FROM watches")).map(({ part }) => part);
    this.#isSealed = parts.includes(SEAL);
    if (!this.#isSealed) {
      if (parts.length > 0) await this.#sql.run("DELETE FROM watches");
      return saved;
    }
    const pace = new Pace();
    for (const part of parts) {
      const { json = "[]" } =
        (await this.#sql.get<{ json: string }>("SELECT json FROM watches WHERE part = ?", part)) ?? {};
      const entries: Entry[] = JSON.parse(json);
      for (const [key, state] of entries) saved.set(key, state);
      this.#keys.set(part, new Set(entries.map(([key]) => key)));
      await pace.spend(json.length * CHARACTER_MS);
    }
    return saved;
  }

  changed(key: string): void {
    const part = partOf(key);
    const keys = this.#keys.get(part) ?? new Set();
    this.#keys.set(part, keys);
    if (this.#watches().has(key)) keys.add(key);
    else keys.delete(key);
    this.#unsaved.add(part);
    if (this.#isSealed) this.#sql.run("DELETE FROM watches WHERE part = ?", SEAL).catch(reportBug);
    this.#isSealed = false;
    this.#putOff();
    if (this.#isWaiting) return;
    this.#isWaiting = true;
    this.#saveOnceQuiet().catch(reportBug);
  }

  #putOff(): void {
    this.#hasChanged = true;
    this.#changedAt = clock.now();
  }

  async #saveOnceQuiet(): Promise<void> {
    try {
      // With no watch there is nothing to keep, and the app may have been erased. The next wake deletes what is left.
      while (this.#hasChanged && !this.#watches().isEmpty) {
        this.#hasChanged = false;
        await clock.wait(Math.max(0, QUIET_MS - msSince(this.#changedAt)));
        await this.#save();
      }
    } finally {
      this.#isWaiting = false;
    }
  }

  /** Stops at the first change. */
  async #save(): Promise<void> {
    const pace = new Pace();
    for (const part of this.#unsaved) {
      if (this.#hasChanged) return;
      const entries: Entry[] = [];
      for (const key of this.#keys.get(part) ?? []) {
        const state = this.#watches().stateOf(key);
        if (state) entries.push([key, state]);
        else this.#putOff();
      }
      const json = this.#hasChanged ? undefined : jsonOf(entries);
      if (!json) return;
      this.#unsaved.delete(part);
      if (entries.length > 0) await this.#sql.run("REPLACE INTO watches VALUES (?, ?)", part, json);
      else await this.#sql.run("DELETE FROM watches WHERE part = ?", part);
      await pace.spend(entries.length * WATCH_MS + json.length * CHARACTER_MS);
    }
    if (this.#hasChanged) return;
    this.#isSealed = true;
    await this.#sql.run("REPLACE INTO watches VALUES (?, '[]')", SEAL);
  }
}
