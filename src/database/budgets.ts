import { ApiError } from "../protocol/errors.ts";

/** Lakebed's, for one handler call. Every row that is read is returned, so its 5,000 rows read are never reached. */
export const DATABASE_BUDGETS = {
  rows: {
    limit: 1000,
    unit: "rows returned",
    advice: "Narrow the range of withIndex, get a size from count(), or let the client ask for the rest in other calls",
  },
  bytes: {
    limit: 4 * 1024 * 1024,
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

export type DatabaseBudget = keyof typeof DATABASE_BUDGETS;

/** `cause` says how the last request came to pass it. */
export function overBudget(budget: DatabaseBudget, cause = ""): ApiError {
  const { limit, unit, advice } = DATABASE_BUDGETS[budget];
  const covers = `One call is limited to ${limit} ${unit} in total, over the whole handler and all its tables`;
  return new ApiError("bad_request", [covers, cause, advice].filter(Boolean).join(". "));
}
