import { rollup } from "@rollup/browser";
import { ApiError, messageOf } from "../protocol/errors.ts";

export interface Bundle {
  code: string;
  /** The URLs that it imports. */
  imports: string[];
}

/** Joins modules into one. `resolve` gives a module's name, or a URL, which stays an import. Import this file lazily. */
export async function bundle(
  entry: string,
  modules: ReadonlyMap<string, string>,
  resolve: (specifier: string, importer: string) => string = (specifier) => specifier,
): Promise<Bundle> {
  function resolveId(specifier: string, importer?: string) {
    const id = importer === undefined ? specifier : resolve(specifier, importer);
    if (modules.has(id)) return id;
    if (/^https?:\/\//.test(id)) return { id, external: true };
    throw new Error(`${importer} imports "${specifier}", which cannot be bundled`);
  }
  try {
    const build = await rollup({
      input: entry,
      // The bundle runs all that Preview ran.
      treeshake: false,
      logLevel: "silent",
      plugins: [{ name: "modules", resolveId, load: (id) => modules.get(id) }],
    });
    const [{ code, imports, dynamicImports }] = (await build.generate({ format: "es", inlineDynamicImports: true }))
      .output;
    await build.close();
    return { code, imports: [...imports, ...dynamicImports].filter((id) => URL.canParse(id)) };
  } catch (error) {
    throw new ApiError("refused", `The app could not be bundled: ${messageOf(error)}`);
  }
}
