import { counted } from "../lib/words.ts";

export interface Backup {
  id: number;
  createdAt: string;
  reason: string;
  rows: number;
  /** How many of the rows are in tables that its schema had dropped. */
  hiddenRows: number;
  uploads: number;
  /** The one that was live, where that is known. */
  release: number | null;
}

export function contentsOf({ rows, hiddenRows, uploads }: Backup): string {
  const hidden = hiddenRows > 0 ? ` (${hiddenRows} in hidden tables)` : "";
  return `${counted(rows, "row")}${hidden}${uploads > 0 ? ` and ${counted(uploads, "upload")}` : ""}`;
}

/** The ids that restore a backup of another schema: with a rollback to the release whose number follows, or with none. */
export const ROLL_BACK = "rollback:";
export const KEEP_RELEASE = "keep-release";
