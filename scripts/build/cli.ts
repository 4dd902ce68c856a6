import { rmSync } from "node:fs";
import { build } from "esbuild";
import type { BuildStep } from "./step.ts";

const OUT = "dist/cli";

/** The installed command. Node runs no TypeScript inside node_modules, and the package needs only these two at run time. */
export const cli: BuildStep = {
  name: "cli",
  inputs: ["src/cli/**", "src/{http,protocol,lib}/**", "scripts/build/cli.ts"],
  outputs: [`${OUT}/main.js`],
  async run() {
    rmSync(OUT, { recursive: true, force: true });
    await build({
      entryPoints: ["src/cli/main.ts"],
      outdir: OUT,
      bundle: true,
      splitting: true,
      format: "esm",
      platform: "node",
      target: "node22",
      external: ["miniflare", "wrangler"],
      // dotenv is CommonJS.
      banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
      logLevel: "warning",
    });
  },
};
