import { mkdirSync, writeFileSync } from "node:fs";
import type { BuildStep } from "./step.ts";

export const ui: BuildStep = {
  name: "ui",
  inputs: ["src/ui/**", "src/protocol/**", "scripts/build/ui.ts"],
  outputs: ["dist/public/index.html"],
  async run() {
    mkdirSync("dist/public", { recursive: true });
    writeFileSync("dist/public/index.html", "<!doctype html><title>Capsule Builder</title>");
  },
};
