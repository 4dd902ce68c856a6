// These libraries ship only minified code. Biome lays it out in lines, and the diffs in patches/ apply to that.
import { execFileSync } from "node:child_process";
import { existsSync, globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { applyPatch, parsePatch } from "diff";
import type { BuildStep } from "./step.ts";

const OUT = "dist/patched";

/** Each package's patched file. */
export const PATCHED_FILES = {
  "just-bash": "dist/bundle/browser.js",
  "just-git": "dist/index.js",
  "@rollup/browser": "dist/es/rollup.browser.js",
};

/** Apart from biome.json, so that a change of this project's style breaks no patch. */
const LAYOUT = { formatter: { indentStyle: "space", lineWidth: 120 }, files: { maxSize: 10_000_000 } };

const flat = (name: string) => name.replace("/", "+");

export const patchedCopyOf = (name: string): string => join(OUT, `${flat(name)}.js`);

function laidOut(code: string): string {
  const cwd = mkdtempSync(join(tmpdir(), "layout-"));
  try {
    writeFileSync(join(cwd, "biome.json"), JSON.stringify(LAYOUT));
    writeFileSync(join(cwd, "code.js"), code);
    const biome = resolve("node_modules/@biomejs/biome/bin/biome");
    execFileSync(process.execPath, [biome, "format", "--write", "code.js"], { cwd, stdio: "pipe" });
    return readFileSync(join(cwd, "code.js"), "utf8");
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** Applies a folder's patches in the order of their names. Every line of context must match. */
export function withPatches(code: string, folder: string): string {
  // Minified names change with each release, so a patch that still fitted could mean something else.
  if (!existsSync(folder)) throw new Error(`There is no ${folder}. See "Updating a library" in patches/README.md`);
  return globSync("*.patch", { cwd: folder })
    .sort()
    .reduce((text, name) => {
      const path = join(folder, name);
      const [diff, ...others] = parsePatch(readFileSync(path, "utf8"));
      if (!diff?.hunks.length || others.length > 0) throw new Error(`${path} must be a unified diff of one file`);
      const result = applyPatch(text, diff);
      if (result === false) throw new Error(`${path} no longer applies. See patches/README.md`);
      return result;
    }, code);
}

export const patches: BuildStep = {
  name: "patches",
  inputs: ["patches/*/*.patch", "scripts/build/patches.ts"],
  outputs: Object.keys(PATCHED_FILES).map(patchedCopyOf),
  async run() {
    rmSync(OUT, { recursive: true, force: true });
    mkdirSync(OUT, { recursive: true });
    for (const [name, file] of Object.entries(PATCHED_FILES)) {
      const read = (path: string) => readFileSync(join("node_modules", name, path), "utf8");
      const original = laidOut(read(file));
      writeFileSync(join(OUT, `${flat(name)}.original.js`), original);
      const { version } = JSON.parse(read("package.json"));
      writeFileSync(patchedCopyOf(name), withPatches(original, `patches/${flat(name)}@${version}`));
    }
  },
};
