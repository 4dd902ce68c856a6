import type { Paced, Work } from "./work.ts";

const RUN = 2048;

/** A stable sort that can pause. `steps` is the cost of one comparison. */
export function* sorted<T>(items: T[], order: (a: T, b: T) => number, work: Work, steps: number): Paced<T[]> {
  if (items.length <= RUN) {
    if (work.takes(10 * steps * items.length)) yield;
    return items.toSorted(order);
  }
  const half = items.length >> 1;
  const left = yield* sorted(items.slice(0, half), order, work, steps);
  const right = yield* sorted(items.slice(half), order, work, steps);
  const merged: T[] = [];
  let [a, b] = [0, 0];
  while (a < left.length && b < right.length) {
    if (work.takes(steps)) yield;
    merged.push((order(left[a] as T, right[b] as T) <= 0 ? left[a++] : right[b++]) as T);
  }
  return merged.concat(left.slice(a), right.slice(b));
}
