// The two things that a scan can read: a range of an index, and the matches of a search.
import { sha256Hex } from "../lib/digest.ts";
import type { Row } from "../protocol/database.ts";
import { ApiError } from "../protocol/errors.ts";
import { addUp } from "./add-up.ts";
import { TooManyBytes } from "./budgets.ts";
import type { Reads } from "./changes.ts";
import { justAfter } from "./keys.ts";
import type { ScanRequest } from "./requests.ts";
import { type Rank, Search } from "./search/search.ts";
import { rangeSelection, type Selection } from "./selection.ts";
import type { Store } from "./store.ts";
import { keyOf, type Table } from "./table.ts";
import type { ScanLimits, View } from "./view.ts";

/** Each read notes what its result depends on. */
export interface ScanSource {
  /** Tells it apart from all others, so that its cursors fit no other. */
  scope(): string;
  /** What a cursor holds to go on after this row. */
  placeAfter(row: Row): Buffer;
  read(limits: ScanLimits, after?: Buffer): Promise<Row[]>;
  count(): Promise<number>;
  all(): Selection;
}

interface Context {
  store: Store;
  view: View;
  reads: Reads;
  table: Table;
}

export function rangeSource({ store, view, reads, table }: Context, request: ScanRequest): ScanSource {
  const index = table.index(request.index);
  const whole = table.rangeOf(index, request.range);
  const descending = request.order === "desc";
  return {
    scope: () => [index.signature, request.order, whole.from.toString("hex"), whole.to.toString("hex")].join(),
    placeAfter: (row) => keyOf(index, row),
    async read(limits, after) {
      const range = { ...whole, ...(after && (descending ? { to: after } : { from: justAfter(after) })) };
      const rows = await view.scan(table, index, range, { descending, ...limits }).catch((error) => {
        // A later write may mend it.
        reads.addRange(table.name, index, range);
        throw error;
      });
      // A result that stops short of the end cannot depend on any key past its last.
      const last = stopsShort(rows, limits) ? rows.at(-1) : undefined;
      const edge = last && (descending ? { from: keyOf(index, last) } : { to: justAfter(keyOf(index, last)) });
      reads.addRange(table.name, index, { ...range, ...edge });
      return rows;
    },
    count() {
      reads.addRange(table.name, index, whole);
      return view.count(table, index, whole);
    },
    all() {
      reads.addRange(table.name, index, whole);
      return rangeSelection(index, store.numOf(index), whole);
    },
  };
}

/** Whether a read may have left rows out. */
export const stopsShort = (rows: Row[], { limit, enoughBytes }: ScanLimits): boolean =>
  rows.length === limit ||
  (enoughBytes !== undefined && rows.reduce((bytes, row) => bytes + JSON.stringify(row).length, 0) >= enoughBytes);

export function searchSource(
  { store, view, reads, table }: Context,
  { index: name, order }: ScanRequest,
  { words, equal }: NonNullable<ScanRequest["search"]>,
): ScanSource {
  const index = table.search(name);
  if (order === "desc")
    throw new ApiError("bad_request", "A search gives its best match first. For another order, sort what it gives");
  const search = new Search(table, index, store.numOf(index), words, equal);
  reads.addSearch(table.name, index, search.sought);
  return {
    scope: () => sha256Hex(JSON.stringify([index.signature, search.sought])),
    placeAfter: (row) => Buffer.from(JSON.stringify(search.rankOf(row) ?? [0, 0, ""])),
    async read({ limit, maxBytes, enoughBytes = Number.POSITIVE_INFINITY }, after) {
      const best = limit > 0 ? await search.best(view, limit, after && (JSON.parse(String(after)) as Rank)) : [];
      const rows: Row[] = [];
      let bytes = 0;
      for await (const row of view.each(
        table,
        best.map(([, , id]) => id),
      )) {
        bytes += JSON.stringify(row).length;
        if (bytes > maxBytes) throw new TooManyBytes();
        rows.push(row);
        if (bytes >= enoughBytes) break;
      }
      return rows;
    },
    count: async () => (await addUp(view, table, search, {}))[0]?.count ?? 0,
    all: () => search,
  };
}
