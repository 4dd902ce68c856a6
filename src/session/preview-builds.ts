import { clock, msSince } from "../lib/clock.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import type { Sql } from "../storage/sql.ts";
import { storedValue } from "../storage/values.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Alarm } from "./alarm.ts";

/** How long files must rest before they are built unasked. A writer who builds at once causes no second build. */
const PAUSE_MS = 500;
/** A build can take the whole isolate down, and must not do so at every start. */
const MAX_TRIES = 2;

/** Set while the files have changed since the last build: how often one has been started for that. */
const storedTries = storedValue<number>("unbuilt_changes");

/** Knows when Preview needs a build, whoever changed the files, and also after a restart. */
export class PreviewBuilds {
  readonly #sql: Sql;
  readonly #workspace: Workspace;
  readonly #alarm: Alarm;
  #changedAt = 0;
  #hasPersonsEdits = false;

  constructor(sql: Sql, workspace: Workspace, alarm: Alarm) {
    this.#sql = sql;
    this.#workspace = workspace;
    this.#alarm = alarm;
  }

  async resume(): Promise<void> {
    if (await this.#isBehind()) await this.#alarm.ringWithin(PAUSE_MS);
  }

  noteChange(): void {
    this.#changedAt = clock.now();
    Promise.all([storedTries.set(this.#sql, 0), this.#alarm.ringWithin(PAUSE_MS)]).catch(console.error);
  }

  notePersonsEdit(): void {
    this.#hasPersonsEdits = true;
  }

  /** Any build counts, also one that failed. */
  noteBuild(source: SourceTree): Promise<void> {
    return this.#sql.transaction(async (transaction) => {
      if (!this.#workspace.isCurrent(source)) return;
      this.#hasPersonsEdits = false;
      await storedTries.delete(transaction);
    });
  }

  async #isBehind(): Promise<boolean> {
    return ((await storedTries.get(this.#sql)) ?? MAX_TRIES) < MAX_TRIES;
  }

  /** For the alarm. A run's work is half done until it builds or ends, so only a person's edits are built meanwhile. */
  async isDue(isRunUnderWay: boolean): Promise<boolean> {
    if (!(await this.#isBehind()) || (isRunUnderWay && !this.#hasPersonsEdits)) return false;
    const wait = PAUSE_MS - msSince(this.#changedAt);
    if (wait > 0) await this.#alarm.ringWithin(wait);
    return wait <= 0;
  }

  /** Call it in the project's turn. If it gives true, build. */
  claim(): Promise<boolean> {
    return this.#sql.transaction(async (transaction) => {
      const tries = (await storedTries.get(transaction)) ?? MAX_TRIES;
      if (tries < MAX_TRIES) await storedTries.set(transaction, tries + 1);
      return tries < MAX_TRIES;
    });
  }
}
