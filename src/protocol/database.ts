import type { FieldValue } from "./field-types.ts";

/** A row as a handler sees it. An absent optional field is left out. */
export type Row = { id: string; createdAt: string; updatedAt: string } & Record<string, FieldValue>;

export interface RowPage {
  page: Row[];
  continueCursor: string | null;
}
