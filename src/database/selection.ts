// Work on any number of rows goes through them a slice at a time, in SQL, and pauses between slices.
import type { Row } from "../protocol/database.ts";
import type { SqlExecutor } from "../storage/sql.ts";
import { blob, inRange, type KeyRange } from "./keys.ts";
import type { Bind } from "./row-sql.ts";
import { type Index, keyOf } from "./table.ts";

export const SLICE_ROWS = 4000;

export interface Slice {
  /** Of the places that `placeOf` gives. The slices of a selection leave no gap. */
  range: KeyRange;
  /** From `FROM` on, with a `WHERE`. It has the columns of `app_rows`, and may let in large rows that do not belong. */
  clauses(bind: Bind): string;
}

/** Some of a table's rows. */
export interface Selection {
  index: Index;
  indexNum: number;
  slices(sql: SqlExecutor): AsyncGenerator<Slice>;
  /** Where the slices would come upon this row, if it were stored under this number. Nowhere, if it does not belong. */
  placeOf(row: Row, num: number): Buffer | undefined;
}

/** The rows in a range of an index. */
export function rangeSelection(index: Index, indexNum: number, whole: KeyRange): Selection {
  const keysFrom = "FROM app_keys WHERE index_num = ? AND key >= ? AND key < ?";
  return {
    index,
    indexNum,
    async *slices(sql) {
      for (let from: Buffer | undefined = whole.from; from; ) {
        const edge: { key: Uint8Array } | undefined = await sql.get<{ key: Uint8Array }>(
          `SELECT key ${keysFrom} ORDER BY key LIMIT 1 OFFSET ${SLICE_ROWS}`,
          ...[indexNum, blob(from), blob(whole.to)],
        );
        const range: KeyRange = { from, to: edge ? Buffer.from(edge.key) : whole.to };
        yield {
          range,
          clauses: (bind) => `FROM app_keys CROSS JOIN app_rows ON num = row_num
            WHERE index_num = ${bind(indexNum)} AND key >= ${bind(blob(range.from))} AND key < ${bind(blob(range.to))}`,
        };
        from = edge && range.to;
      }
    },
    placeOf(row) {
      const key = keyOf(index, row);
      return inRange(key, whole) ? key : undefined;
    },
  };
}
