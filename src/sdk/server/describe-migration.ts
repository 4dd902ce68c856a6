import type { Migration } from "../capsule/migration.ts";

/** Two lanes of FNV-1a. It only has to notice an edit, and ignores one of indentation. */
function hashOf(code: string): string {
  const text = code.replace(/\s*\n\s*/g, " ");
  let [low, high] = [0x811c9dc5, text.length];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ (low >>> 7), 0x01000193);
  }
  return `${(high >>> 0).toString(36)}-${(low >>> 0).toString(36)}`;
}

export const describeMigration = (given: Partial<Migration> | undefined) =>
  typeof given?.change === "function" ? { table: given.table, hash: hashOf(String(given.change)) } : null;
