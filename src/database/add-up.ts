import { ApiError } from "../protocol/errors.ts";
import { type Group, Totals, type TotalsAsked } from "../protocol/totals.ts";
import { IS_LARGE, jsonOfField } from "./row-sql.ts";
import type { Selection } from "./selection.ts";
import type { Table } from "./table.ts";
import type { View } from "./view.ts";

const MS_PER = { row: 2e-3, byte: 1e-6, group: 3e-3 };

interface Part {
  grouped: string | null;
  count: number;
  sum: number;
  bytes: number;
  /** Their ids, as JSON. */
  large: string;
}

export function checkTotals(table: Table, { by, sum }: TotalsAsked): void {
  if (by !== undefined) table.scalar(by);
  if (sum !== undefined && table.scalar(sum).kind !== "number")
    throw new ApiError("bad_request", `${table.name}.${sum} is not a number(), so it has no sum`);
}

/** Without `by`, there is at most one group. */
export async function addUp(view: View, table: Table, selection: Selection, asked: TotalsAsked): Promise<Group[]> {
  const { by, sum } = asked;
  const totals = new Totals(asked, (message) => new ApiError("bad_request", message));
  await view.walk(table, selection, {
    async read(query, clauses) {
      const parts = await query<Part>((bind) => {
        const fieldOf = (name: string | undefined) =>
          name === undefined ? "NULL" : `iif(${IS_LARGE}, NULL, ${jsonOfField(bind, name, table.scalar(name))})`;
        return `SELECT ${fieldOf(by)} AS grouped, total(CAST(${fieldOf(sum)} AS REAL)) AS sum,
          count(*) FILTER (WHERE NOT ${IS_LARGE}) AS count, total(octet_length(json)) AS bytes,
          json_group_array(id) FILTER (WHERE ${IS_LARGE}) AS large
          ${clauses(bind)} ${by === undefined ? "" : "GROUP BY grouped"}`;
      });
      const ms = parts.reduce(
        (ms, { count, bytes }) => ms + MS_PER.group + count * MS_PER.row + bytes * MS_PER.byte,
        0,
      );
      return { value: parts, large: parts.flatMap(({ large }): string[] => JSON.parse(large)), ms };
    },
    addRow: (row) => totals.addRow(row),
    addSlice(parts) {
      for (const { grouped, count, sum } of parts)
        if (count > 0) totals.add({ key: JSON.parse(grouped ?? "null"), count, sum });
    },
  });
  return totals.groups();
}
