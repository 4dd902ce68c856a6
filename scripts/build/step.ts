import { createHash } from "node:crypto";
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** One part of the build. Paths are relative to the repository's root. */
export interface BuildStep {
  name: string;
  /** Globs of what the step reads. It is skipped while these files and the lockfile are unchanged. */
  inputs: string[];
  /** Files that must exist for the step to be skipped. */
  outputs: string[];
  run(): Promise<void>;
}

const STAMPS = "dist/stamps";

function fingerprint(globs: string[]): string {
  const hash = createHash("sha256");
  for (const path of globSync([...globs, "package-lock.json"]).sort()) {
    if (statSync(path).isFile()) hash.update(`${path}\0`).update(readFileSync(path));
  }
  return hash.digest("hex");
}

export async function runWhenStale(step: BuildStep): Promise<void> {
  const stamp = join(STAMPS, step.name);
  const current = fingerprint(step.inputs);
  if ([stamp, ...step.outputs].every(existsSync) && readFileSync(stamp, "utf8") === current) return;
  console.error(`Building ${step.name} ...`);
  // A step that fails may leave half of its output, which undoing the edit must not pass off as fresh.
  rmSync(stamp, { force: true });
  await step.run();
  mkdirSync(STAMPS, { recursive: true });
  writeFileSync(stamp, current);
}

/** Writes `src/generated/<name>.ts`, which exports each value under its key with the given type. */
export function writeGenerated(name: string, values: Record<string, { type: string; value: unknown }>): void {
  const lines = Object.entries(values).map(
    ([key, { type, value }]) => `export const ${key}: ${type} = ${JSON.stringify(value)};\n`,
  );
  mkdirSync("src/generated", { recursive: true });
  writeFileSync(`src/generated/${name}.ts`, lines.join(""));
}
