import pLimit from "p-limit";
import { ApiError } from "../protocol/errors.ts";
import type { Sql } from "../storage/sql.ts";

/**
 * The projects in which a user has a run going. A project works on one run at a time, so these count the user's
 * concurrent runs. Nothing gives a slot back: once all are taken each project is asked, so a crash cannot leak one.
 */
export class RunSlots {
  readonly #sql: Sql;
  readonly #limit: number;
  readonly #isBusy: (projectId: string) => Promise<boolean>;
  readonly #inOrder = pLimit(1);

  constructor(sql: Sql, limit: number, isBusy: (projectId: string) => Promise<boolean>) {
    this.#sql = sql;
    this.#limit = limit;
    this.#isBusy = isBusy;
  }

  claim(projectId: string): Promise<void> {
    return this.#inOrder(async () => {
      const others = () =>
        this.#sql.all<{ project: string }>("SELECT project FROM run_slots WHERE project != ?", projectId);
      if ((await others()).length >= this.#limit) {
        for (const { project } of await others())
          if (!(await this.#isBusy(project))) await this.#sql.run("DELETE FROM run_slots WHERE project = ?", project);
      }
      if ((await others()).length >= this.#limit)
        throw new ApiError("rate_limited", `One user has at most ${this.#limit} runs at once (the MAX_RUNS setting)`);
      await this.#sql.run("INSERT OR IGNORE INTO run_slots VALUES (?)", projectId);
    });
  }
}
