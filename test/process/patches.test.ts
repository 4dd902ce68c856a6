import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createPatch } from "diff";
import { expect, it, onTestFinished } from "vitest";
import { withPatches } from "../../scripts/build/patches.ts";

function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), "patches-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

const patch = (before, after) => `Why it is needed.\n\n${createPatch("index.js", before, after)}`;

it("applies patches in the order of their names, also to code that has moved", () => {
  const folder = folderOf({ "02-b.patch": patch("a\n2\n", "a\n3\n"), "01-a.patch": patch("a\n1\n", "a\n2\n") });
  expect(withPatches("new\na\n1\n", folder)).toBe("new\na\n3\n");
});

it.each([
  ["whose context has changed", patch("a\n1\n", "a\n2\n"), "01-a.patch no longer applies"],
  ["that holds no diff", "Only words.\n", "01-a.patch must be a unified diff"],
])("names a patch %s", (_kind, text, message) => {
  expect(() => withPatches("b\n1\n", folderOf({ "01-a.patch": text }))).toThrow(message);
});

it("refuses a release for which there are no patches", () => {
  expect(() => withPatches("", "patches/just-git@0.0.0")).toThrow("There is no patches/just-git@0.0.0");
});
