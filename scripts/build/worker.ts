import { copyFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import { PACKAGE_ALIASES } from "./aliases.ts";
import { PATCHED_FILES, patchedCopyOf } from "./patches.ts";
import { METERED_QUICKJS } from "./quickjs.ts";
import type { BuildStep } from "./step.ts";
import { METERED_TYPESCRIPT, TYPESCRIPT_FILE } from "./typescript.ts";

const OUT = "dist/worker";

/** workerd compiles Wasm only from modules of its own, so each `.wasm` import stays an import of a copied file. */
const wasmModules: Plugin = {
  name: "wasm-modules",
  setup(bundler) {
    bundler.onResolve({ filter: /\.wasm$/ }, ({ path, resolveDir }) => {
      const original = createRequire(join(resolveDir, "index.js")).resolve(path);
      copyFileSync(basename(path) === "RELEASE_SYNC.wasm" ? METERED_QUICKJS : original, join(OUT, basename(path)));
      return { path: `./${basename(path)}`, external: true };
    });
  },
};

/** With the standard codec, these drop a byte order mark and replace bytes that are not UTF-8. */
const NEED_LOSSLESS_TEXT = ["just-bash", "just-git"];
const LOSSLESS_TEXT = `import { LosslessDecoder as TextDecoder, LosslessEncoder as TextEncoder }
  from ${JSON.stringify(resolve("src/workspace/lossless-text.ts"))};`;

/** A patched copy is loaded under the original's path, so that its imports find the package's own dependencies. */
const patchedLibraries: Plugin = {
  name: "patched-libraries",
  setup(bundler) {
    const endingIn = (path: string) => new RegExp(`/${path}$`.replaceAll("/", "[\\\\/]"));
    bundler.onLoad({ filter: endingIn(TYPESCRIPT_FILE) }, () => ({ contents: readFileSync(METERED_TYPESCRIPT) }));
    for (const [name, file] of Object.entries(PATCHED_FILES)) {
      const filter = endingIn(`${name}/${file}`);
      const codec = NEED_LOSSLESS_TEXT.includes(name) ? LOSSLESS_TEXT : "";
      bundler.onLoad({ filter }, () => ({ contents: codec + readFileSync(patchedCopyOf(name), "utf8") }));
    }
  },
};

export const worker: BuildStep = {
  name: "worker",
  inputs: [
    "package.json",
    "src/*.ts",
    "src/!(ui|sdk|cli)/**",
    "scripts/build/{worker,aliases,patches,typescript}.ts",
    "patches/*/*.patch",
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
      plugins: [wasmModules, patchedLibraries],
      logLevel: "warning",
    });
  },
};
