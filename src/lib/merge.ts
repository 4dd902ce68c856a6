// The three-way merge of the editor and of Undo. node-diff3's own takes edits to neighbouring lines for a conflict.
import { diffIndices } from "node-diff3";

type Side = "mine" | "theirs";

/** `lines` take the place of the base's lines from `from` up to `to`. */
interface Change {
  side: Side;
  from: number;
  to: number;
  lines: string[];
}

/** Changes that cannot be taken one without the other. */
interface Region {
  from: number;
  to: number;
  changes: Change[];
}

/** Three texts that differ only where the two sides overlap. With no overlap, `mine` and `theirs` are the merge. */
export interface Merged {
  /** Both sides' edits, and mine where they overlap. */
  mine: string;
  /** Both sides' edits, and theirs where they overlap. */
  theirs: string;
  /** The base with their edits that overlap none of mine, from which a later merge starts. */
  base: string;
}

const changesOf = (base: string[], side: Side, text: string): Change[] =>
  diffIndices(base, text.split("\n")).flatMap(({ buffer1: [from, length], buffer2Content: lines }) =>
    length === lines.length
      ? lines.map((line, index) => ({ side, from: from + index, to: from + index + 1, lines: [line] }))
      : { side, from, to: from + length, lines },
  );

function overlaps(region: Region, next: Change): boolean {
  if (next.from !== region.to) return next.from < region.to;
  const insertions = [region, next].filter(({ from, to }) => from === to).length;
  if (insertions !== 1) return insertions === 2;
  // A line that both sides added, one of them along with a change beside it, must not come out twice.
  const added = new Set(region.changes.flatMap(({ side, lines }) => (side === next.side ? [] : lines)));
  return next.lines.some((line) => /\w/.test(line) && added.has(line));
}

function regionsOf(changes: Change[]): Region[] {
  const regions: Region[] = [];
  for (const change of changes.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
    const last = regions.at(-1);
    if (last && overlaps(last, change)) {
      last.to = Math.max(last.to, change.to);
      last.changes.push(change);
    } else regions.push({ from: change.from, to: change.to, changes: [change] });
  }
  return regions;
}

function apply(base: string[], changes: Change[], from = 0, to = base.length): string {
  const parts = changes.flatMap((change, index) => [
    base.slice(changes[index - 1]?.to ?? from, change.from),
    change.lines,
  ]);
  return [...parts, base.slice(changes.at(-1)?.to ?? from, to)].flat().join("\n");
}

export function merge(baseText: string, mineText: string, theirText: string): Merged {
  const base = baseText.split("\n");
  const taken: Record<keyof Merged, Change[][]> = { mine: [], theirs: [], base: [] };
  const changes = [...changesOf(base, "mine", mineText), ...changesOf(base, "theirs", theirText)];
  for (const region of regionsOf(changes)) {
    const { mine, theirs } = Object.groupBy(region.changes, ({ side }) => side);
    taken.mine.push(mine ?? region.changes);
    taken.theirs.push(theirs ?? region.changes);
    const outcome = (side: Change[]) => apply(base, side, region.from, region.to);
    if (theirs && (!mine || outcome(mine) === outcome(theirs))) taken.base.push(theirs);
  }
  const text = (name: keyof Merged) => apply(base, taken[name].flat());
  return { mine: text("mine"), theirs: text("theirs"), base: text("base") };
}
