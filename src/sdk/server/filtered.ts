// A filter is the app's own function, so a scan that has one is finished here, on rows that the host gives in parts.
import { Totals, type TotalsAsked } from "../../protocol/totals.ts";

type Row = Record<string, unknown>;
export type Test = (row: Row) => unknown;

/** Sends a request about the scan. */
type Ask = <T>(request: object) => Promise<T>;

const FIRST_ROWS = 16;
const MOST_ROWS = 1000;

async function passes(tests: Test[], row: Row): Promise<boolean> {
  for (const test of tests) if (!(await test(row))) return false;
  return true;
}

/**
 * Hands `keep` the first `wanted` rows that pass, and says whether any more might. The parts double, so that it reads at
 * most about twice as far as it must.
 */
async function readOn(ask: Ask, tests: Test[], keep: (row: Row) => void, goal?: Goal): Promise<boolean> {
  const wanted = goal?.count ?? goal?.numItems ?? Number.POSITIVE_INFINITY;
  let numItems = Number.isInteger(wanted) ? Math.max(wanted, FIRST_ROWS) : MOST_ROWS;
  let kept = 0;
  for (let cursor = goal?.cursor, isFirst = true; isFirst || cursor; isFirst = false, numItems *= 2) {
    const request = { op: "some", cursor, numItems: Math.min(numItems, MOST_ROWS), isFirst, goal };
    const { page, continueCursor } = await ask<{ page: Row[]; continueCursor: string | null }>(request);
    cursor = continueCursor;
    for (const row of page) {
      if (kept === wanted) return true;
      // Waiting for each answer would take far longer than most tests do.
      let verdict = tests[0]?.(row);
      if (verdict && (tests.length > 1 || typeof verdict === "object"))
        verdict = (await verdict) && (await passes(tests.slice(1), row));
      if (!verdict) continue;
      keep(row);
      kept++;
    }
    if (kept === wanted) return cursor !== null;
  }
  return false;
}

/** The request that this would be without a filter. The host checks it. */
export interface Goal {
  op: string;
  count?: number;
  numItems?: number;
  cursor?: string | null;
  totals?: TotalsAsked & { of: "count" | "sum" | "groups" };
}

/** Answers a request as the host would, for the rows that pass. */
export async function answerFiltered(ask: Ask, tests: Test[], request: Goal): Promise<unknown> {
  const asked = request.op === "count" ? { of: "count" as const } : request.totals;
  if (asked) {
    const totals = new Totals(asked, (message) => new Error(message));
    await readOn(ask, tests, (row) => totals.addRow(row), { op: "totals", totals: asked });
    const groups = totals.groups();
    return asked.of === "groups" ? groups : (groups[0]?.[asked.of] ?? 0);
  }
  const page: Row[] = [];
  const hasMore = await readOn(ask, tests, (row) => page.push(row), request.op === "collect" ? undefined : request);
  if (request.op !== "paginate") return page;
  const continueCursor = hasMore ? await ask({ op: "cursorAfter", row: page.at(-1) }) : null;
  return { page, isDone: !hasMore, continueCursor };
}
