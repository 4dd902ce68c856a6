import { commonLength, countOf } from "../../shell/tools/scan.ts";

/** Texts up to this long are looked at whole. */
export const MAX_COMPARED_CHARACTERS = 300_000;
const MARGIN = 20_000;

/** Of a large file, only the whole lines around what has changed, with the number of lines above them. */
export function changedPart(before: string, after: string): { before: string; after: string; skipped: number } {
  if (Math.max(before.length, after.length) <= MAX_COMPARED_CHARACTERS) return { before, after, skipped: 0 };
  const same = commonLength(before, after);
  const sameAtEnd = commonLength(before.slice(same), after.slice(same), true);
  const start = same > MARGIN ? before.lastIndexOf("\n", same - MARGIN) + 1 : 0;
  const left = before.length - (before.indexOf("\n", before.length - sameAtEnd + MARGIN) + 1 || before.length);
  return {
    before: before.slice(start, before.length - left),
    after: after.slice(start, after.length - left),
    skipped: countOf("\n", before.slice(0, start)),
  };
}
