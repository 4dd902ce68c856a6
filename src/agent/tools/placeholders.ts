import { clip, counted } from "../../lib/words.ts";
import { changedPart, MAX_COMPARED_CHARACTERS } from "./changed-part.ts";
import { type Line, linesOf } from "./comment-lines.ts";

/** A new comment that stands where a write drops code, such as `// the other methods are as before`. */
export interface Placeholder {
  comment: string;
  /** The lines of code that would go, and the number of the first. */
  lost: number;
  from: number;
}

/** Fewer lost lines than this are usual in an honest change that also adds a comment. */
const SEVERAL_LINES = 5;
const MANY_LINES = 30;

const hasWords = (text: string) => /[\p{L}\p{N}]/u.test(text);
/** A bracket alone occurs all over a file, and so says nothing of what was kept. */
const isCode = ({ code }: Line) => hasWords(code);
const wordsOf = (comment: string) => comment.replace(/^(?:\/\/+|\/?\*+|#+|<!--|--)\s*|\s*(?:\*\/|-->)$/g, "");

/** The indexes of the lines of code that `other` has no copy of. Code that is commented out is still there. */
function missingFrom(lines: Line[], other: Line[]): Set<number> {
  const copies = new Map<string, number>();
  for (const { code, comment } of other) {
    const text = code || wordsOf(comment);
    copies.set(text, (copies.get(text) ?? 0) + 1);
  }
  const missing = new Set<number>();
  for (const [index, line] of lines.entries()) {
    const left = copies.get(line.code) ?? 0;
    if (left > 0) copies.set(line.code, left - 1);
    else if (isCode(line)) missing.add(index);
  }
  return missing;
}

function uniqueLines(lines: Line[]): Map<string, number> {
  const groups = Map.groupBy(lines.keys(), (index) => lines[index]?.code ?? "");
  return new Map([...groups].flatMap(([code, [at = 0, twin]]) => (hasWords(code) && !twin ? [[code, at]] : [])));
}

/** The indexes from `start` up to `end`, both left out. */
const between = (start: number, end: number) =>
  Array.from({ length: Math.max(0, end - start - 1) }, (_, offset) => start + 1 + offset);

const DECLARED = /\b(?:function\*?|class|const|let|var|def)\s+([\w$]+)|\bimport\s([^"';]*)\bfrom\b/g;

const declaredIn = (lines: Line[]) =>
  [...codeOf(lines).matchAll(DECLARED)].flatMap(([, name, list]) => (name ?? list ?? "").match(/[\w$]+/g) ?? []);

const codeOf = (lines: Line[]) => lines.map(({ code }) => code).join("\n");

/** Names that a file calls or renders, and mentions in no other way, so that it cannot have declared them. */
function undeclaredIn(lines: Line[]): Set<string> {
  const [called, mentioned] = [new Set<string>(), new Set(declaredIn(lines))];
  for (const [, sign, name = "", call] of codeOf(lines).matchAll(/(<\/?|\.)?([\w$]+)(\()?/g)) {
    if (sign !== ".") (sign || call ? called : mentioned).add(name);
  }
  return called.difference(mentioned);
}

/** What a write does between two lines that it keeps. */
interface Gap {
  lost: Line[];
  added: number;
  /** The lost lines ran up to the next kept line, with no comment of their own. */
  wasBare: boolean;
  /** The file still uses something that the lost lines declared. */
  isStillNeeded: boolean;
  /** Most of the new file is from the old one, so this is no fresh start. */
  buildsOnOld: boolean;
}

/** The lines of code on either side of a comment, and whether a blank line parts it from the next. */
function surroundingsOf(lines: Line[], at: number) {
  let [above, below, isApart] = [at - 1, at + 1, false];
  while (lines[above]?.code === "") above--;
  for (; lines[below]?.code === ""; below++) isApart ||= lines[below]?.comment === "";
  return { previous: lines[above]?.code, next: lines[below]?.code, isApart };
}

const EMPTY_BRACKETS = /\{\s*\}|\[\s*\]|\(\s*\)|>\s*<\//;

/** The less there is for a comment to describe, the less code need go for it to count as standing in for that code. */
function standsIn(lines: Line[], at: number, { lost, added, wasBare, isStillNeeded, buildsOnOld }: Gap): boolean {
  const { code = "", comment = "", indent = 0 } = lines[at] ?? {};
  if (/^[[(]?(?:\.\.\.|…)/.test(wordsOf(comment))) return true;
  const { previous, next, isApart } = surroundingsOf(lines, at);
  if (/\bcatch\b/.test(code || (previous ?? "")) && (added > 0 || lost.length < SEVERAL_LINES)) return false;
  const net = lost.length - added;
  if (isStillNeeded && net > 0) return true;

  const fillsBrackets = EMPTY_BRACKETS.test(code.replace(/\w\(\)|\(\)\s*=>/g, ""));
  const endsBlock = code === "" && (next === undefined || /^(?:[)\]}]|<\/)/.test(next));
  if (fillsBrackets || endsBlock) return added === 0 || lost.length >= 1.5 * added || net >= MANY_LINES;
  if (added === 0) return lost.length >= SEVERAL_LINES || (code === "" && (isApart || wasBare));
  // The first comment of a fresh start is its heading.
  if (code === "" && isApart && (previous !== undefined || buildsOnOld))
    return net >= SEVERAL_LINES && lost.length >= 2 * added;
  const lostBlocks = lost.filter((line) => line.indent === indent && /[{:]$/.test(line.code)).length;
  return buildsOnOld && lostBlocks >= 3 && net >= MANY_LINES && lost.length >= 4 * added;
}

/** Goes by where code is lost and what takes its place. A comment's words, in whatever language, play no part. */
export function placeholdersIn(path: string, before: string, after: string): Placeholder[] {
  const part = changedPart(before, after);
  // No model writes so much, so it came from another file or is what lies between two edits.
  if (part.after.length > MAX_COMPARED_CHARACTERS) return [];
  const [was, is] = [linesOf(path, part.before.slice(0, MAX_COMPARED_CHARACTERS)), linesOf(path, part.after)];
  const known = new Set(was.flatMap(({ code, comment }) => [code, wordsOf(comment)]));
  const isNewComment = (at: number) => !known.has(wordsOf(is[at]?.comment ?? ""));
  if (!is.keys().some(isNewComment)) return [];

  const [dropped, fresh, oldPlaces] = [missingFrom(was, is), missingFrom(is, was), uniqueLines(was)];
  const kept = [...uniqueLines(is)].flatMap(([code, at]) => {
    const old = oldPlaces.get(code);
    return old === undefined ? [] : [{ at, old }];
  });
  const isMostlyKept = fresh.size * 2 <= is.filter(isCode).length;
  const undeclared = undeclaredIn(is);
  const found: Placeholder[] = [];
  let start = { at: -1, old: -1 };
  for (const end of [...kept, { at: is.length, old: was.length }]) {
    const comments = between(start.at - 1, end.at).filter(isNewComment);
    const old = comments.length > 0 ? between(start.old, end.old) : [];
    const gone = old.filter((index) => dropped.has(index));
    if (gone.length > 0) {
      const lost = gone.flatMap((index) => was[index] ?? []);
      const gap: Gap = {
        lost,
        added: between(start.at, end.at).filter((index) => fresh.has(index)).length,
        wasBare: dropped.has(end.old - 1) && old.every((index) => !was[index]?.comment),
        isStillNeeded: declaredIn(lost).some((name) => undeclared.has(name)),
        buildsOnOld: isMostlyKept || /^(?:export )?(?:default )?class\b/.test(is[start.at]?.code ?? ""),
      };
      for (const at of comments.filter((at) => standsIn(is, at, gap)))
        found.push({ comment: is[at]?.comment ?? "", lost: gone.length, from: part.skipped + (gone[0] ?? 0) + 1 });
    }
    start = end;
  }
  return found;
}

/** A quick test, which spares most command lines a look at the files that they changed. */
export const mayHoldComment = (command: string): boolean => /\/[/*]|#|<!--|\.\.\.|…|<<|-- /.test(command);

export const refusalOf = ({ comment, lost, from }: Placeholder): string =>
  `Nothing was written: the comment "${clip(comment, 200)}" would replace real code (${counted(lost, "line")}, from line ${from} on). ` +
  "A comment does not keep code: use edit to change a part of the file, or write it in full. " +
  "If you do mean to delete that code, make the same change with no new comment in its place.";

export function refusePlaceholders(path: string, before: string, after: string): void {
  const [placeholder] = placeholdersIn(path, before, after);
  if (placeholder) throw new Error(refusalOf(placeholder));
}
