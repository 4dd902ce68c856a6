import { spawnSync } from "node:child_process";
import { layerViolations } from "./layers.ts";
import { clockViolations } from "./one-clock.ts";

const PROJECTS = [".", "src/host", "src/ui", "src/sdk", "src/cli", "test/support/stripe"];

const passes = (script: string, ...args: string[]) =>
  spawnSync(process.execPath, [script, ...args], { stdio: "inherit" }).status === 0;

const violations = [...layerViolations("src"), ...clockViolations("src")];
for (const violation of violations) console.error(violation);

const results = [
  violations.length === 0,
  passes("node_modules/@biomejs/biome/bin/biome", "check", "--error-on-warnings"),
  ...PROJECTS.map((project) => passes("node_modules/typescript/bin/tsc", "--project", project)),
  passes("node_modules/knip/bin/knip.js", "--no-progress"),
];
process.exit(results.every(Boolean) ? 0 : 1);
