import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { layerViolations } from "../../scripts/layers.ts";
import { clockViolations } from "../../scripts/one-clock.ts";

function violationsOf(files: Record<string, string>): string[] {
  const src = mkdtempSync(join(tmpdir(), "layers-"));
  onTestFinished(() => rmSync(src, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(src, path)), { recursive: true });
    writeFileSync(join(src, path), text);
  }
  return [...layerViolations(src), ...clockViolations(src)].map((line) => line.replace(/^.*:\d+:\d+: /, ""));
}

it.each([
  ["shell/a.ts", 'import "../runtime/b.ts"; import "zod"; import "./c.ts";', []],
  ["runtime/a.ts", 'import { b } from "../shell/b.ts";', ["runtime may not import from shell"]],
  ["runtime/a.ts", 'export type { B } from "../compiler/b.ts";', ["runtime may not import from compiler"]],
  ["sandbox/deep/a.ts", 'await import("../../agent/b.ts");', ["sandbox may not import from agent"]],
  ["ui/a.tsx", 'import "../protocol/b.ts"; import "../sandbox/b.ts";', ["ui may not import from sandbox"]],
  ["misc/a.ts", "", ["misc has no place in the folder order of scripts/layers.ts"]],
  ["host/a.ts", "const at = new Date();", ["time comes from lib/clock.ts, not new Date()"]],
  ["http/a.ts", "await scheduler.wait(1);", ["time comes from lib/clock.ts, not scheduler.wait"]],
  ["host/a.ts", "new Date(clock.now());", []],
  ["ui/a.ts", "setTimeout(draw);", []],
])("judges %s: %s", (path, text, expected) => {
  expect(violationsOf({ [path]: text })).toEqual(expected);
});

it("refuses a circle of imports in protocol/, even through types, and allows two ways to one file", () => {
  const files = { "protocol/a.ts": 'import "./b.ts"; import "./c.ts";', "protocol/b.ts": 'import "./c.ts";' };
  expect(violationsOf({ ...files, "protocol/c.ts": "" })).toEqual([]);
  expect(violationsOf({ ...files, "protocol/c.ts": 'import type { A } from "./a.ts";' })).toEqual([
    "imports run in a circle: a.ts > b.ts > c.ts > a.ts",
  ]);
});
