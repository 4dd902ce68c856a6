// Compares two long texts without holding an object for each line. Some lines that occur once in each cut both into short
// stretches, as in patience diff, and only the stretches that differ are split into lines.
import { diffArrays } from "diff";
import { Pace } from "../../lib/pace.ts";

const NEWLINE = 10;
/** About how many lines are tried as places to cut. */
const SAMPLED_LINES = 10_000;
/** A longer stretch is cut again, and counts as replaced if it cannot be. */
const MAX_SPLIT_LINES = 2000;
const MAX_EDIT_LENGTH = 500;
const MAX_DEPTH = 3;
const STEP_BYTES = 256 * 1024;
const BLOCK_BYTES = 4096;
const BYTES_PER_MS = 150_000;

/** Whole lines, as offsets in a text. */
export interface Span {
  from: number;
  to: number;
}

/** These lines took the place of those. */
export interface Change {
  before: Span;
  after: Span;
}

export const lineEnd = (text: Uint8Array, at: number): number => text.indexOf(NEWLINE, at) + 1 || text.length;

/** The start of the line that holds the byte before `at`. */
export const lineStart = (text: Uint8Array, at: number): number => (at < 2 ? 0 : text.lastIndexOf(NEWLINE, at - 2) + 1);

async function inSteps({ from, to }: Span, step: (from: number, to: number) => void): Promise<void> {
  for (let at = from; at < to; at += STEP_BYTES) {
    step(at, Math.min(to, at + STEP_BYTES));
    await new Pace().spend(Math.min(to - at, STEP_BYTES) / BYTES_PER_MS);
  }
}

export async function countLines(text: Uint8Array, span: Span = { from: 0, to: text.length }): Promise<number> {
  let lines = span.to > span.from && text[span.to - 1] !== NEWLINE ? 1 : 0;
  await inSteps(span, (from, to) => {
    let found = 0;
    for (let at = from; at < to; at++) if (text[at] === NEWLINE) found++;
    lines += found;
  });
  return lines;
}

/** Where the lines start that one hash in `rate` picks, by hash. It is -1 for a line that is repeated. */
async function sample(text: Uint8Array, span: Span, rate: number): Promise<Map<number, number>> {
  const starts = new Map<number, number>();
  let [start, carried] = [span.from, 0];
  await inSteps(span, (from, to) => {
    let hash = carried;
    for (let at = from; at < to; at++) {
      hash = Math.imul(hash ^ (text[at] ?? 0), 0x01000193);
      if (text[at] !== NEWLINE) continue;
      if ((hash >>> 8) % rate === 0) starts.set(hash, starts.has(hash) ? -1 : start);
      [start, hash] = [at + 1, 0];
    }
    carried = hash;
  });
  return starts;
}

/** The longest run of cuts, in their order, that goes forward in the second text too. */
function inOrder(cuts: [number, number][]): [number, number][] {
  type Run = { cut: [number, number]; earlier: Run | undefined };
  const best: Run[] = [];
  for (const cut of cuts) {
    let [low, high] = [0, best.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((best[middle]?.cut[1] ?? 0) < cut[1]) low = middle + 1;
      else high = middle;
    }
    best[low] = { cut, earlier: best[low - 1] };
  }
  const kept: [number, number][] = [];
  for (let run = best.at(-1); run; run = run.earlier) kept.push(run.cut);
  return kept.reverse();
}

/** How many bytes are the same in both, from their starts or from their ends. */
async function sameBytes(a: Uint8Array, b: Uint8Array, fromEnd: boolean): Promise<number> {
  const most = Math.min(a.length, b.length);
  const part = (text: Uint8Array, from: number, to: number) =>
    fromEnd ? text.subarray(text.length - to, text.length - from) : text.subarray(from, to);
  let same = 0;
  for (; same + BLOCK_BYTES <= most; same += BLOCK_BYTES)
    if (Buffer.compare(part(a, same, same + BLOCK_BYTES), part(b, same, same + BLOCK_BYTES)) !== 0) break;
  while (same < most && (fromEnd ? a[a.length - same - 1] === b[b.length - same - 1] : a[same] === b[same])) same++;
  await new Pace().spend(0.01 + same / (10 * BYTES_PER_MS));
  return same;
}

/** Without the lines that both start with, and those that both end with. */
async function trimmed(a: Uint8Array, b: Uint8Array, { before, after }: Change): Promise<Change> {
  const [old, next] = [a.subarray(before.from, before.to), b.subarray(after.from, after.to)];
  let head = await sameBytes(old, next, false);
  if (head < old.length || head < next.length) head = old.subarray(0, head).lastIndexOf(NEWLINE) + 1;
  let tail = await sameBytes(old.subarray(head), next.subarray(head), true);
  const startsLine = (text: Uint8Array) => tail === text.length || text[text.length - tail - 1] === NEWLINE;
  if (!startsLine(old) || !startsLine(next)) tail = old.length - lineEnd(old, old.length - tail);
  const inner = ({ from, to }: Span) => ({ from: from + head, to: to - tail });
  return { before: inner(before), after: inner(after) };
}

const linesOf = (text: Uint8Array, { from, to }: Span): string[] =>
  Buffer.from(text.buffer, text.byteOffset + from, to - from)
    .toString("latin1")
    .split(/(?<=\n)/);

async function byLines(a: Uint8Array, b: Uint8Array, whole: Change): Promise<Change[]> {
  const [old, lines] = [linesOf(a, whole.before), linesOf(b, whole.after)];
  const known = new Set(old);
  const parts = lines.some((line) => known.has(line)) && diffArrays(old, lines, { maxEditLength: MAX_EDIT_LENGTH });
  const edits =
    parts === undefined
      ? MAX_EDIT_LENGTH
      : parts
        ? parts.reduce((sum, part) => sum + (part.added || part.removed ? part.count : 0), 0)
        : 0;
  await new Pace().spend((old.length + lines.length) / 1000 + edits ** 2 / 10_000);
  if (!parts) return [whole];
  const changes: Change[] = [];
  let [at, to] = [whole.before.from, whole.after.from];
  for (const { value, added, removed } of parts) {
    const length = value.reduce((sum, line) => sum + line.length, 0);
    const before = { from: at, to: added ? at : at + length };
    const after = { from: to, to: removed ? to : to + length };
    if (added || removed) changes.push({ before, after });
    [at, to] = [before.to, after.to];
  }
  return changes;
}

async function* changesIn(a: Uint8Array, b: Uint8Array, stretch: Change, depth: number): AsyncGenerator<Change> {
  const whole = await trimmed(a, b, stretch);
  const { before, after } = whole;
  if (before.from === before.to || after.from === after.to) {
    if (before.from < before.to || after.from < after.to) yield whole;
    return;
  }
  const lines = Math.max(await countLines(a, before), await countLines(b, after));
  const isShort = lines <= MAX_SPLIT_LINES && Math.max(before.to - before.from, after.to - after.from) <= STEP_BYTES;
  const rate = Math.ceil(lines / SAMPLED_LINES);
  const cuts: [number, number][] = [];
  if (depth < MAX_DEPTH && (!isShort || lines > MAX_EDIT_LENGTH / 2)) {
    const inB = await sample(b, after, rate);
    for (const [hash, start] of await sample(a, before, rate))
      if (start >= 0 && (inB.get(hash) ?? -1) >= 0) cuts.push([start, inB.get(hash) ?? 0]);
  }
  if (cuts.length === 0) return yield* isShort ? await byLines(a, b, whole) : [whole];
  let [at, to] = [before.from, after.from];
  for (const [end, otherEnd] of [...inOrder(cuts), [before.to, after.to] as const]) {
    yield* changesIn(a, b, { before: { from: at, to: end }, after: { from: to, to: otherEnd } }, depth + 1);
    [at, to] = [end, otherEnd];
  }
}

/** In order, with at least one equal line between any two. They are always right, and not always the fewest. */
export async function* lineChanges(a: Uint8Array, b: Uint8Array): AsyncGenerator<Change, undefined> {
  let last: Change | undefined;
  const whole = { before: { from: 0, to: a.length }, after: { from: 0, to: b.length } };
  for await (const change of changesIn(a, b, whole, 0)) {
    if (last?.before.to === change.before.from) {
      [last.before.to, last.after.to] = [change.before.to, change.after.to];
      continue;
    }
    if (last) yield last;
    last = change;
  }
  if (last) yield last;
}
