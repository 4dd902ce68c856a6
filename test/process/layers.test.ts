import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { layerViolations } from "../../scripts/layers.ts";

function violationsOf(path: string, text: string): string[] {
  const src = mkdtempSync(join(tmpdir(), "layers-"));
  onTestFinished(() => rmSync(src, { recursive: true }));
  mkdirSync(dirname(join(src, path)), { recursive: true });
  writeFileSync(join(src, path), text);
  return layerViolations(src).map((line) => line.replace(/^.*:\d+:\d+: /, ""));
}

it.each([
  ["shell/a.ts", 'import "../runtime/b.ts"; import "zod"; import "./c.ts";', []],
  ["runtime/a.ts", 'import { b } from "../shell/b.ts";', ["runtime may not import from shell"]],
  ["runtime/a.ts", 'export type { B } from "../compiler/b.ts";', ["runtime may not import from compiler"]],
  ["sandbox/deep/a.ts", 'await import("../../agent/b.ts");', ["sandbox may not import from agent"]],
  ["ui/a.tsx", 'import "../protocol/b.ts"; import "../sandbox/b.ts";', ["ui may not import from sandbox"]],
  ["misc/a.ts", "", ["misc has no place in the folder order of scripts/layers.ts"]],
])("judges %s: %s", (path, text, expected) => {
  expect(violationsOf(path, text)).toEqual(expected);
});
