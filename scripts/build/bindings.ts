import { mkdirSync, writeFileSync } from "node:fs";
import type { BuildStep } from "./step.ts";

const OUT = "dist/bindings.json";

/** wrangler.toml as Miniflare takes it. It is read here, since loading wrangler would double the builder's time to start. */
export const bindings: BuildStep = {
  name: "bindings",
  inputs: ["wrangler.toml", "scripts/build/bindings.ts"],
  outputs: [OUT],
  async run() {
    const { unstable_getMiniflareWorkerOptions, unstable_readConfig } = await import("wrangler");
    const config = unstable_readConfig({ config: "wrangler.toml" });
    const { workerOptions } = unstable_getMiniflareWorkerOptions(config);
    // wrangler's `bindings` holds the secrets of .dev.vars, and this file is part of the package.
    const { bindings: _settings, modulesRules: _rules, rootPath: _root, assets, ...rest } = workerOptions;
    const options = {
      ...rest,
      // Miniflare would download a browser for it.
      browserRendering: undefined,
      // Stored objects are filed under this name.
      name: config.name,
      // Relative, since the package is installed elsewhere.
      assets: { ...Object(assets), directory: config.assets?.directory },
    };
    mkdirSync("dist", { recursive: true });
    writeFileSync(OUT, JSON.stringify(options));
  },
};
