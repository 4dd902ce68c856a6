import { counted } from "../lib/words.ts";
import type { Backup } from "./hosting.ts";

export function contentsOf({ rows, hiddenRows, uploads }: Backup): string {
  const hidden = hiddenRows > 0 ? ` (${hiddenRows} in hidden tables)` : "";
  return `${counted(rows, "row")}${hidden}${uploads > 0 ? ` and ${counted(uploads, "upload")}` : ""}`;
}

/** The ids that restore a backup of another schema: with a rollback to the release whose number follows, or with none. */
export const ROLL_BACK = "rollback:";
export const KEEP_RELEASE = "keep-release";
