import { commonLength, countOf } from "../scan.ts";
import { checkCount } from "../strings.ts";
import type { Paced, Work } from "../work.ts";
import { type Change, changesOf } from "./changes.ts";

/** The equal lines kept on each side of the differences, for a change to slide into. */
const MARGIN = 100;

/** The part of a file that is compared. A line keeps its newline, so that a last line without one differs. */
export class Lines {
  /** The file's lines before these. */
  readonly skipped: number;
  readonly count: number;
  readonly #bytes: string;
  readonly #starts: Int32Array;

  constructor(bytes: string, skipped: number) {
    this.skipped = skipped;
    this.count = countOf("\n", bytes) + Number(bytes !== "" && !bytes.endsWith("\n"));
    checkCount(this.count);
    this.#bytes = bytes;
    this.#starts = new Int32Array(this.count + 1);
    for (let index = 1, at = 0; index <= this.count; index++) {
      at = bytes.indexOf("\n", at) + 1 || bytes.length;
      this.#starts[index] = at;
    }
  }

  at(index: number): string {
    return this.#bytes.slice(this.#starts[index], this.#starts[index + 1]);
  }
}

function hashOf(key: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return (hash ^ (hash >>> 15)) >>> 1;
}

/** For each key, the place of the first that is equal. A Map of them would take ten times the memory. */
function* numbered(count: number, keyAt: (index: number) => string, work: Work): Paced<Int32Array> {
  const numbers = new Int32Array(count);
  const table = new Int32Array(Math.ceil(1.5 * count) + 1).fill(-1);
  for (let index = 0; index < count; index++) {
    const key = keyAt(index);
    work.advance(key.length);
    let slot = hashOf(key) % table.length;
    for (let first = table[slot] ?? -1; ; first = table[slot] ?? -1) {
      if (work.takes(10 + (key.length >> 1))) yield;
      if (first < 0) table[slot] = index;
      if (first < 0 || keyAt(first) === key) break;
      slot = (slot + 1) % table.length;
    }
    numbers[index] = table[slot] ?? index;
  }
  return numbers;
}

/** Leaves out what is equal at the starts and the ends, so that a small change in a large file costs little. */
export function* compareLines(
  [a, b]: [string, string],
  context: number,
  keyOf: (line: string) => string,
  work: Work,
): Paced<{ left: Lines; right: Lines; changes: Change[] }> {
  const same = commonLength(a, b);
  const sameAtEnd = commonLength(a.slice(same), b.slice(same), true);
  let [start, end] = [same + 1, a.length - sameAtEnd];
  for (let kept = 0; kept <= MARGIN + context && start > 0; kept++)
    start = start < 2 ? 0 : a.lastIndexOf("\n", start - 2) + 1;
  for (let kept = 0; kept <= MARGIN + context && end < a.length; kept++) end = a.indexOf("\n", end) + 1 || a.length;
  const skipped = countOf("\n", a.slice(0, start));
  if (work.takes(a.length >> 1)) yield;
  const left = new Lines(a.slice(start, end), skipped);
  if (work.takes(a.length >> 1)) yield;
  const right = new Lines(b.slice(start, b.length - (a.length - end)), skipped);
  if (work.takes(b.length >> 1)) yield;

  // No change may slide into the lines that are there to be its context.
  const [before, after] = [start > 0 ? context : 0, end < a.length ? context : 0];
  const [inLeft, inRight] = [left.count - before - after, right.count - before - after];
  work.hold(18 * (inLeft + inRight));
  const keyAt = (index: number) => keyOf(index < inLeft ? left.at(before + index) : right.at(before + index - inLeft));
  const numbers = yield* numbered(inLeft + inRight, keyAt, work);
  const changes = yield* changesOf(numbers.subarray(0, inLeft), numbers.subarray(inLeft), work);
  work.hold(-18 * (inLeft + inRight));
  for (const change of changes) {
    change.a += before;
    change.aEnd += before;
    change.b += before;
    change.bEnd += before;
  }
  return { left, right, changes };
}
