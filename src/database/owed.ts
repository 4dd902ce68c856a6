import type { StoredRow } from "./table.ts";

/** Where a row lists the migrations that its table has had and it has not, as it was added after a rollback. */
export const OWED = "$owed";

export const owedBy = (row: StoredRow): string[] => (row[OWED] as string[] | undefined) ?? [];

export function withOwed(row: StoredRow, names: string[]): StoredRow {
  if (names.length > 0) return { ...row, [OWED]: names };
  if (!(OWED in row)) return row;
  const { [OWED]: _, ...rest } = row;
  return rest as StoredRow;
}
