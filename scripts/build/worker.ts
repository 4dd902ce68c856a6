import { copyFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { build, type Plugin } from "esbuild";
import { PACKAGE_ALIASES } from "./aliases.ts";
import { patchedJustBash } from "./just-bash.ts";
import { patchedJustGit } from "./just-git.ts";
import type { BuildStep } from "./step.ts";

const OUT = "dist/worker";

/** workerd compiles Wasm only from modules of its own, so each `.wasm` import stays an import of a copied file. */
const wasmModules: Plugin = {
  name: "wasm-modules",
  setup(bundler) {
    bundler.onResolve({ filter: /\.wasm$/ }, ({ path, resolveDir }) => {
      copyFileSync(createRequire(join(resolveDir, "index.js")).resolve(path), join(OUT, basename(path)));
      return { path: `./${basename(path)}`, external: true };
    });
  },
};

/** Rollup fetches its Wasm by URL, which workerd cannot compile. Its loader takes a module just as well. */
const rollupWasm: Plugin = {
  name: "rollup-wasm",
  setup(bundler) {
    bundler.onLoad({ filter: /rollup\.browser\.js$/ }, ({ path }) => {
      const byUrl = 'new URL("bindings_wasm_bg.wasm",import.meta.url)';
      const code = readFileSync(path, "utf8");
      if (!code.includes(byUrl)) throw new Error(`${path} no longer loads its Wasm with ${byUrl}`);
      return { contents: `import rollupWasm from "./bindings_wasm_bg.wasm";${code.replace(byUrl, "rollupWasm")}` };
    });
  },
};

export const worker: BuildStep = {
  name: "worker",
  inputs: [
    "package.json",
    "src/*.ts",
    "src/!(ui|sdk|cli)/**",
    "scripts/build/{worker,aliases,patch,just-bash,just-git}.ts",
  ],
  outputs: [`${OUT}/index.js`],
  async run() {
    rmSync(OUT, { recursive: true, force: true });
    mkdirSync(OUT, { recursive: true });
    await build({
      entryPoints: ["src/index.ts"],
      outdir: OUT,
      bundle: true,
      splitting: true,
      minify: true,
      format: "esm",
      target: "es2024",
      platform: "browser",
      conditions: ["workerd", "worker"],
      alias: PACKAGE_ALIASES,
      external: ["cloudflare:*", "node:*"],
      // `process` exists in workerd, and without this TypeScript takes its Node path.
      define: { "process.browser": "true" },
      loader: { ".md": "text" },
      plugins: [wasmModules, rollupWasm, patchedJustBash, patchedJustGit],
      logLevel: "warning",
    });
  },
};
