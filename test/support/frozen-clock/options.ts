import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { workerOptions } from "../../../src/cli/serve.ts";

const ENTRY = `import * as product from "./index.js";
import { freeze } from "./freeze.js";
freeze(product);
export * from "./index.js";
export default product.default;`;

/** The same Worker for Miniflare, behind an entry that freezes its clock. */
export function withFrozenClock<Options extends ReturnType<typeof workerOptions>>(options: Options): Options {
  const module = (name: string, contents: string) => ({
    type: "ESModule",
    path: join(options.modulesRoot, name),
    contents,
  });
  const freeze = readFileSync(join(import.meta.dirname, "freeze.js"), "utf8");
  return { ...options, modules: [module("frozen.js", ENTRY), module("freeze.js", freeze), ...options.modules] };
}
