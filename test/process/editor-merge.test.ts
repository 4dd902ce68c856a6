import { expect, test } from "vitest";
import { merge } from "../../src/lib/merge.ts";
import { renamedTo } from "../../src/ui/code/renames.ts";

/** Each character stands for a line. */
const merged = (...texts: string[]) => {
  const [base, mine, theirs] = texts.map((text) => [...text].join("\n"));
  const result = merge(base, mine, theirs);
  return [result.mine, result.theirs].map((text) => text.replaceAll("\n", ""));
};

test.each([
  ["distant lines", "abcd", "Mbcd", "abcT", "MbcT"],
  ["neighbouring lines", "abcd", "aMcd", "abTd", "aMTd"],
  ["a new line above a changed one", "abc", "Mabc", "Tbc", "MTbc"],
  ["a deleted line beside a changed one", "abc", "ac", "abT", "aT"],
  ["the same edit, and one more", "abcd", "SMcd", "Sbcd", "SMcd"],
  ["the same new line", "ab", "aSb", "aSb", "aSb"],
])("edits merge: %s", (_, base, mine, theirs, both) => {
  expect(merged(base, mine, theirs)).toEqual([both, both]);
});

test.each([
  ["one line, among others", "abcde", "MNcde", "aTUde", ["MNUde", "MTUde"]],
  ["new lines in one place", "ab", "aMb", "aTb", ["aMb", "aTb"]],
  ["a changed line that they deleted", "abc", "aMc", "ac", ["aMc", "ac"]],
  ["a new line within what they deleted", "abcd", "abMcd", "ad", ["abMcd", "ad"]],
  ["a line that both added", "abc", "aSbc", "aSTc", ["aSbc", "aSTc"]],
])("edits overlap: %s", (_, base, mine, theirs, choices) => {
  expect(merged(base, mine, theirs)).toEqual(choices);
});

test("a file of 1 MB whose lines are all alike merges", () => {
  const base = "123456789\n".repeat(100_000);
  const { mine, theirs } = merge(base, `mine\n${base}`, `${base}theirs`);
  expect([mine, theirs].map((text) => text === `mine\n${base}theirs`)).toEqual([true, true]);
});

test.each([
  ["to the one new file with its content", [], ["b"], "b"],
  ["past a copy that was there", ["copy"], ["copy", "b"], "b"],
  ["by its name, when its twin moved too", ["old/x"], ["new/x", "new/a"], "new/a"],
  ["nowhere, when only an older copy is left", ["copy"], ["copy"], undefined],
  ["nowhere, when its twin may be the one that moved", ["copy"], ["b"], undefined],
  ["nowhere, among two new copies", [], ["b", "c"], undefined],
])("a rename is followed %s", (_, twins, paths, to) => {
  const files = paths.map((path) => ({ path, hash: "h" }));
  expect(renamedTo("old/a", { hash: "h", twins }, files)).toBe(to);
});
