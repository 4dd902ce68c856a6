import { rollup } from "@rollup/browser";
import { withMemory } from "../lib/memory.ts";
import { Pace, pause } from "../lib/pace.ts";
import { ApiError, messageOf } from "../protocol/errors.ts";

/** Rollup holds the trees of all modules at once. */
const BYTES_PER_CHARACTER = 30;
const CHARACTERS_PER_MS = 1000;

export interface Bundle {
  code: string;
  /** The URLs that it imports. */
  imports: string[];
}

/**
 * Joins modules into one. `resolve` gives a module's name, or a URL, which stays an import, as do the names in `apart`.
 * Import this file lazily.
 */
export async function bundle(
  entry: string,
  modules: ReadonlyMap<string, string>,
  resolve: (specifier: string, importer: string) => string = (specifier) => specifier,
  apart: string[] = [],
): Promise<Bundle> {
  function resolveId(specifier: string, importer?: string) {
    const id = importer === undefined ? specifier : resolve(specifier, importer);
    if (modules.has(id)) return id;
    if (/^https?:\/\//.test(id) || apart.includes(id)) return { id, external: true };
    throw new Error(`${importer} imports "${specifier}", which cannot be bundled`);
  }
  const pace = new Pace();
  /** Rollup parses a module as soon as it has it, so modules are handed over one by one. */
  let lastLoad: Promise<void> = Promise.resolve();
  async function load(id: string) {
    const code = modules.get(id) ?? "";
    lastLoad = lastLoad.then(() => pace.spend(0.5 + code.length / CHARACTERS_PER_MS));
    await lastLoad;
    return code;
  }
  async function run(): Promise<Bundle> {
    const build = await rollup({
      input: entry,
      // The bundle runs all that Preview ran.
      treeshake: false,
      logLevel: "silent",
      plugins: [{ name: "modules", resolveId, load }],
    });
    await pause();
    const [{ code, imports, dynamicImports }] = (await build.generate({ format: "es", inlineDynamicImports: true }))
      .output;
    await build.close();
    return { code, imports: [...imports, ...dynamicImports].filter((id) => URL.canParse(id)) };
  }
  try {
    const characters = modules.values().reduce((sum, { length }) => sum + length, 0);
    return await withMemory(characters * BYTES_PER_CHARACTER, run);
  } catch (error) {
    throw new ApiError("refused", `The app could not be bundled: ${messageOf(error)}`);
  }
}
