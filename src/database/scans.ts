import type { Row } from "../protocol/database.ts";
import { addUp, checkTotals } from "./add-up.ts";
import { type Spending, TooManyBytes } from "./budgets.ts";
import type { Reads } from "./changes.ts";
import { readCursor, signCursor } from "./cursor.ts";
import type { ScanRequest } from "./requests.ts";
import { rangeSource, searchSource, stopsShort } from "./sources.ts";
import type { Store } from "./store.ts";
import type { View } from "./view.ts";

/** A filter is given about this much at a time, so that it spends little on large rows that it turns out not to need. */
const FILTERED_BYTES = 500_000;

/** The scan that passes the budget may be a small one, after others that spent it. */
function tooManyRows(request: ScanRequest, earlier: number, left: number): string {
  const on = `on ${request.table}.${request.index}`;
  if (request.op === "some") return `filter() ${on} passed it, since each row that it tests counts`;
  const asked =
    request.op === "take" ? request.count : request.op === "paginate" ? `{ numItems: ${request.numItems} }` : "";
  const call = `${request.op}(${asked}) ${on}`;
  if (earlier > 0) return `Earlier reads took ${earlier}, which left ${left} for ${call}, so ask for fewer in each`;
  return `${call} alone has more, so ${request.op === "collect" ? "use take(n) or paginate()" : `ask for at most ${left}`}`;
}

interface Context {
  store: Store;
  view: View;
  reads: Reads;
  spending: Spending;
}

export async function performScan(context: Context, request: ScanRequest): Promise<unknown> {
  const { store, view, reads, spending } = context;
  const table = store.table(request.table);
  const { search } = request;
  const source = search
    ? searchSource({ ...context, table }, request, search)
    : rangeSource({ ...context, table }, request);
  const cursorAfter = (row: Row) => signCursor(store.secret, source.scope(), source.placeAfter(row));
  if (request.op === "cursorAfter") return cursorAfter(table.present(request.row as Row));
  if (request.op !== "some" || request.isFirst) {
    spending.spend("scans", 1);
    const fixed = Object.entries(search?.equal ?? {}).map(([field, value]) => ({ op: "eq" as const, field, value }));
    reads.scans.push({ table: table.name, range: [...request.range, ...fixed] });
  }

  /** Gives `count` rows at most, and reads `ahead` more. */
  async function read(count: number, ahead: number, cursor?: string | null, enoughBytes?: number) {
    const after = cursor ? readCursor(store.secret, source.scope(), cursor) : undefined;
    const limit = Math.min(count, spending.left("rows") + 1) + ahead;
    const rows = await source.read({ limit, maxBytes: spending.left("bytes"), enoughBytes }, after).catch((error) => {
      throw error instanceof TooManyBytes ? spending.refusal("bytes") : error;
    });
    spending.spend("rows", Math.min(rows.length, count), (earlier, left) => tooManyRows(request, earlier, left));
    return spending.returned(rows);
  }

  switch (request.op) {
    case "take":
      return read(request.count, 0);
    case "collect":
      return read(Number.POSITIVE_INFINITY, 0);
    case "count":
      return source.count();
    case "totals": {
      checkTotals(table, request.totals);
      const groups = await addUp(view, table, source.all(), request.totals);
      return request.totals.of === "groups" ? spending.returned(groups) : (groups[0]?.[request.totals.of] ?? 0);
    }
    case "paginate": {
      const rows = await read(request.numItems, 1, request.cursor);
      const last = rows.length > request.numItems ? rows[request.numItems - 1] : undefined;
      return { page: rows.slice(0, request.numItems), isDone: !last, continueCursor: last ? cursorAfter(last) : null };
    }
    case "some": {
      if (request.goal?.op === "totals") checkTotals(table, request.goal.totals);
      // What the filter seeks may be in the last row that the budget allows.
      const limit = Math.max(1, Math.min(request.numItems, spending.left("rows")));
      const enoughBytes = Math.min(FILTERED_BYTES, spending.left("bytes") / 2);
      const page = await read(limit, 0, request.cursor, enoughBytes);
      const last = stopsShort(page, { limit, maxBytes: 0, enoughBytes }) ? page.at(-1) : undefined;
      return { page, continueCursor: last ? cursorAfter(last) : null };
    }
  }
}
