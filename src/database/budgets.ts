import { ApiError } from "../protocol/errors.ts";
import { MIB } from "../protocol/limits.ts";
import type { Dialect } from "../protocol/sdk.ts";

/** Lakebed's, for one handler call. Every row that is read is returned, so its 5,000 rows read are never reached. */
const LAKEBED = {
  rows: {
    limit: 1000,
    unit: "rows returned",
    advice: "Narrow the range of withIndex, get a size from count(), or let the client ask for the rest in other calls",
  },
  bytes: {
    limit: 4 * MIB,
    unit: "bytes read",
    advice: "Rows are read whole, so read fewer, move long text to a table of its own, and keep files in storage",
  },
  scans: {
    limit: 100,
    unit: "index queries",
    advice: "In place of a withIndex for each row of a loop, read one wider range and group its rows in code",
  },
  gets: {
    limit: 1000,
    unit: "get() calls",
    advice: "Get each id once and keep the rows in a Map, or read a shorter list with paginate()",
  },
  writes: {
    limit: 1000,
    unit: "writes",
    advice:
      "Inserts, updates and deletes all count. Do a part in each call, and have the client call again for the rest",
  },
};

export type DatabaseBudgets = typeof LAKEBED;
export type DatabaseBudget = keyof DatabaseBudgets;

export const DATABASE_BUDGETS: Record<Dialect, DatabaseBudgets> = {
  lakebed: LAKEBED,
  capsule: {
    rows: {
      limit: 10_000,
      unit: "rows read",
      advice:
        "Narrow the range of withIndex, or let the client ask for the rest with paginate(). count(), sum() and groups() take any number of rows, unless they follow a filter()",
    },
    // A guest holds this as text and then as objects, within its 28 MiB.
    bytes: { ...LAKEBED.bytes, limit: 6 * MIB },
    scans: {
      ...LAKEBED.scans,
      limit: 1000,
      advice: "In place of a withIndex for each row of a loop, use groups(), or read one wider range",
    },
    gets: { ...LAKEBED.gets, limit: 10_000 },
    writes: {
      ...LAKEBED.writes,
      limit: 5000,
      advice: "Inserts, updates and deletes all count. Do a part in each transaction, as a job can",
    },
  },
};

/** What one call has spent. */
export class Spending {
  readonly #budgets: DatabaseBudgets;
  readonly spent = { rows: 0, bytes: 0, scans: 0, gets: 0, writes: 0 };

  constructor(dialect: Dialect) {
    this.#budgets = DATABASE_BUDGETS[dialect];
  }

  left(budget: DatabaseBudget): number {
    return this.#budgets[budget].limit - this.spent[budget];
  }

  /** `cause` says how this request came to pass the limit. */
  spend(budget: DatabaseBudget, amount: number, cause?: (earlier: number, left: number) => string): void {
    const [earlier, left] = [this.spent[budget], this.left(budget)];
    this.spent[budget] += amount;
    if (amount > left) throw this.refusal(budget, cause?.(earlier, left));
  }

  /** Counts what the handler is about to be given. */
  returned<T>(value: T): T {
    this.spend("bytes", Buffer.byteLength(JSON.stringify(value)));
    return value;
  }

  refusal(budget: DatabaseBudget, cause = ""): ApiError {
    const { limit, unit, advice } = this.#budgets[budget];
    const covers = `One call is limited to ${limit} ${unit} in total, over the whole handler and all its tables`;
    return new ApiError("bad_request", [covers, cause, advice].filter(Boolean).join(". "));
  }
}

/** A read stopped at its `maxBytes`. */
export class TooManyBytes extends Error {}
