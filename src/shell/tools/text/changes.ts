// Which lines differ between two files. Lines are numbers here, and equal lines have equal numbers.
import type { Paced, Work } from "../work.ts";

/** The lines from `a` up to `aEnd` become those from `b` up to `bEnd`. */
export interface Change {
  a: number;
  aEnd: number;
  b: number;
  bEnd: number;
}

/** Past this many edits from each end, the search settles for a diff that is right but may not be the shortest. */
const maxEditsFor = (lines: number) => (lines < 50_000 ? 4096 : 256);

/** A point that a shortest edit passes, by Myers's search from both ends. The lines differ at both ends. */
function* middleOf(a: Int32Array, b: Int32Array, maxEdits: number, work: Work): Paced<[number, number]> {
  const [n, m] = [a.length, b.length];
  const limit = Math.min(maxEdits, n + m);
  /** How far along `a` each diagonal has come: from the start, and from the end. */
  const reached = [0, 1].map(() => new Int32Array(2 * limit + 3).fill(-1));
  const centre = limit + 1;
  let best = { progress: 0, point: [0, 0] as [number, number] };
  for (let edits = 0; edits <= limit; edits++) {
    for (const [side, own] of reached.entries()) {
      const other = reached[1 - side] ?? own;
      for (let k = edits; k >= -edits; k -= 2) {
        const deleting = own[centre + k - 1] ?? -1;
        const inserting = own[centre + k + 1] ?? -1;
        const from = Math.max(deleting >= 0 && deleting < n ? deleting + 1 : -1, inserting - k <= m ? inserting : -1);
        let x = edits === 0 ? 0 : from;
        if (x < 0) continue;
        if (side === 0) while (x < n && x - k < m && a[x] === b[x - k]) x++;
        else while (x < n && x - k < m && a[n - 1 - x] === b[m - 1 - x + k]) x++;
        own[centre + k] = x;
        if (work.takes(2 + ((x - from) >> 2))) yield;
        const facing = other[centre + n - m - k] ?? -1;
        const hasMet = facing >= 0 && x + facing >= n;
        if (!hasMet && 2 * x - k <= best.progress) continue;
        best = { progress: 2 * x - k, point: side === 0 ? [x, x - k] : [n - x, m - x + k] };
        if (hasMet) return best.point;
      }
    }
  }
  return best.point;
}

/** Sets 1 for each line that is not among those that the two have in common. */
function* markChanged(a: Int32Array, b: Int32Array, lost: Uint8Array, added: Uint8Array, work: Work): Paced<void> {
  const maxEdits = maxEditsFor(a.length + b.length);
  const waiting: Change[] = [{ a: 0, aEnd: a.length, b: 0, bEnd: b.length }];
  for (let part = waiting.pop(); part; part = waiting.pop()) {
    let { a: x, aEnd, b: y, bEnd } = part;
    for (; x < aEnd && y < bEnd && a[x] === b[y]; y++) x++;
    for (; x < aEnd && y < bEnd && a[aEnd - 1] === b[bEnd - 1]; bEnd--) aEnd--;
    if (work.takes(100 + ((x - part.a + part.aEnd - aEnd) >> 2))) yield;
    if (x === aEnd || y === bEnd) {
      lost.fill(1, x, aEnd);
      added.fill(1, y, bEnd);
      continue;
    }
    const [left, right] = yield* middleOf(a.subarray(x, aEnd), b.subarray(y, bEnd), maxEdits, work);
    waiting.push({ a: x, aEnd: x + left, b: y, bEnd: y + right }, { a: x + left, aEnd, b: y + right, bEnd });
  }
}

/** Moves each run of changed lines to join its neighbours, then beside a change in the other file or else down. */
function* slide(keys: Int32Array, changed: Uint8Array, otherChanged: Uint8Array, work: Work): Paced<void> {
  /** Whether the other file has a change after so many unchanged lines. */
  const facing = new Uint8Array(otherChanged.length + 1);
  for (let at = 0, kept = 0; at < otherChanged.length; at++) {
    if (otherChanged[at]) facing[kept] = 1;
    else kept++;
  }
  let [start, end, kept] = [0, 0, 0];
  function grow(): void {
    while (changed[start - 1]) start--;
    while (changed[end]) end++;
  }
  function move(by: number): void {
    changed[by < 0 ? start - 1 : end] = 1;
    changed[by < 0 ? end - 1 : start] = 0;
    start += by;
    end += by;
    kept += by;
    work.spend(1);
  }
  for (; start < keys.length; start++, kept++) {
    if (work.takes(1)) yield;
    if (!changed[start]) continue;
    end = start;
    let beside: number | undefined;
    for (let length = -1; length !== end - start; ) {
      grow();
      length = end - start;
      for (; start > 0 && keys[start - 1] === keys[end - 1]; grow()) move(-1);
      beside = facing[kept] ? end : undefined;
      while (end < keys.length && keys[start] === keys[end]) {
        move(1);
        grow();
        if (facing[kept]) beside = end;
      }
    }
    while (beside !== undefined && end > beside) move(-1);
    start = end;
  }
}

/** Each line's number is less than the two files' lines together. */
export function* changesOf(a: Int32Array, b: Int32Array, work: Work): Paced<Change[]> {
  // A line that only one file has is changed for sure. Leaving those out keeps the search small.
  const owners = new Uint8Array(a.length + b.length);
  for (const key of a) owners[key] = 1;
  for (const key of b) owners[key] = (owners[key] ?? 0) | 2;
  function sharedOf(keys: Int32Array): Int32Array {
    const shared = new Int32Array(keys.length);
    let count = 0;
    for (const key of keys) if (owners[key] === 3) shared[count++] = key;
    return shared.subarray(0, count);
  }
  if (work.takes(2 * owners.length)) yield;
  const [lost, added] = [new Uint8Array(a.length), new Uint8Array(b.length)];
  const [sharedA, sharedB] = [sharedOf(a), sharedOf(b)];
  yield* markChanged(sharedA, sharedB, lost, added, work);
  function spread(marks: Uint8Array, keys: Int32Array, shared: number): void {
    for (let at = keys.length - 1, left = shared; at >= 0; at--)
      marks[at] = owners[keys[at] ?? 0] === 3 ? (marks[--left] ?? 0) : 1;
  }
  spread(lost, a, sharedA.length);
  spread(added, b, sharedB.length);
  yield* slide(a, lost, added, work);
  yield* slide(b, added, lost, work);

  const changes: Change[] = [];
  for (let aEnd = 0, bEnd = 0; aEnd < a.length || bEnd < b.length; aEnd++, bEnd++) {
    if (work.takes(1)) yield;
    if (!lost[aEnd] && !added[bEnd]) continue;
    const change = { a: aEnd, aEnd, b: bEnd, bEnd };
    while (lost[aEnd]) change.aEnd = ++aEnd;
    while (added[bEnd]) change.bEnd = ++bEnd;
    changes.push(change);
  }
  return changes;
}
