import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { AMBIENT_DECLARATIONS, compilerOptionsFor } from "../../src/compiler/type-check.ts";
import { DECLARATIONS } from "../../src/generated/declarations.ts";
import { findingsOf } from "./findings.ts";
import type { Fixture } from "./fixtures.ts";

const TSC = join(import.meta.dirname, "../../node_modules/typescript/bin/tsc");

const tsc = (args: string[], cwd?: string) => spawnSync(process.execPath, [TSC, ...args], { cwd, encoding: "utf8" });

export const nativeVersion = (): string => tsc(["--version"]).stdout.replace("Version", "tsc").trim();

function writeAll(root: string, files: [string, string][]): void {
  for (const [path, text] of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

/** What native tsc reports, given the product's options and SDK. It brings its own standard library. */
export function checkNatively({ name, files }: Fixture): string[] {
  const root = mkdtempSync(join(tmpdir(), "capsule-parity-"));
  try {
    const config = {
      compilerOptions: compilerOptionsFor("../types", "."),
      files: ["../types/ambient.d.ts", ...Object.keys(files).filter((path) => /\.tsx?$/.test(path))],
    };
    const sdk = Object.entries(DECLARATIONS).filter(([path]) => !path.startsWith("lib/"));
    writeAll(join(root, "types"), [...sdk, ["ambient.d.ts", AMBIENT_DECLARATIONS]]);
    writeAll(join(root, "app"), [...Object.entries(files), ["tsconfig.json", JSON.stringify(config)]]);

    const { stdout, stderr, status } = tsc(["--pretty", "false"], join(root, "app"));
    const errors = [...stdout.matchAll(/^(.+)\((\d+),(\d+)\): error (TS\d+):/gm)];
    if (status !== 0 && errors.length === 0) throw new Error(`tsc failed on ${name}:\n${stdout}${stderr}`);
    return findingsOf(
      errors.map(([, path = "", line, column, code]) => ({ path, line: Number(line), column: Number(column), code })),
    );
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
