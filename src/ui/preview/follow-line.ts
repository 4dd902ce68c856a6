import { diffArrays } from "diff";

/** Beyond this a file counts as rewritten, so that comparing never holds up the page. */
const MAX_CHANGED_LINES = 2000;

/** Indenting a line does not change it. */
const linesOf = (text: string) => text.split("\n").map((line) => line.trim());

const tagsOn = (text = ""): string[] => text.match(/(?<=<)[a-z][\w.-]*/gi) ?? [];

/** Whether a line, counting from 1, has that tag or a component that may stand for it. */
export const mayMake = (text: string, line: number, tag: string): boolean =>
  tagsOn(text.split("\n")[line - 1]).some((name) => name === tag || /^[A-Z]|\./.test(name));

/** The run of lines that was removed with the one at `index`, and the run that took its place. Or that line's new index. */
function trace(before: string[], after: string[], index: number): number | { removed: number[]; added: number[] } {
  const range = (start: number, count: number) => Array.from({ length: count }, (_, offset) => start + offset);
  const changes = diffArrays(before, after, { maxEditLength: MAX_CHANGED_LINES }) ?? [];
  let [from, to] = [0, 0];
  for (const [position, { added, removed, count }] of changes.entries()) {
    if (!added && index < from + count) {
      if (!removed) return to + index - from;
      const next = changes[position + 1];
      return { removed: range(from, count), added: range(to, next?.added ? next.count : 0) };
    }
    if (!added) from += count;
    if (!removed) to += count;
  }
  return { removed: [], added: [] };
}

/** Where a line that makes a `tag` has gone, counting from 1. `undefined` when it is gone, or could be one of several. */
export function followLine(oldText: string, newText: string, line: number, tag: string): number | undefined {
  const [before, after] = [linesOf(oldText), linesOf(newText)];
  const code = before[line - 1];
  if (code === undefined) return undefined;
  const isOnce = (lines: string[]) => lines.includes(code) && lines.indexOf(code) === lines.lastIndexOf(code);
  if (isOnce(before) && isOnce(after)) return after.indexOf(code) + 1;

  const traced = trace(before, after, line - 1);
  if (typeof traced === "number") return traced + 1;

  // The line itself was edited. It is known by its tag, or by the component that stands for that.
  const name = tagsOn(code).includes(tag) ? tag : tagsOn(code)[0];
  const was = traced.removed.filter((index) => name && tagsOn(before[index]).includes(name));
  const [now, ...others] = traced.added.filter((index) => name && tagsOn(after[index]).includes(name));
  return was.length === 1 && now !== undefined && others.length === 0 ? now + 1 : undefined;
}
