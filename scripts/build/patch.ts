import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Plugin } from "esbuild";

export interface Patch {
  why: string;
  /** It must match once in the pinned, minified release, or the build fails. */
  find: string;
  put: string;
}

export const importFrom = (path: string, names: string): string =>
  `import { ${names} } from ${JSON.stringify(resolve(path))};`;

/** With the standard codec, a library drops a byte order mark and replaces bytes that are not UTF-8. */
export const LOSSLESS_TEXT = importFrom(
  "src/workspace/lossless-text.ts",
  "LosslessDecoder as TextDecoder, LosslessEncoder as TextEncoder",
);

/** Mends one file of a library as it is bundled. */
export const patched = (name: string, file: RegExp, imports: string[], patches: Patch[]): Plugin => ({
  name: `patched-${name}`,
  setup(bundler) {
    bundler.onLoad({ filter: file }, ({ path }) => {
      const code = patches.reduce(
        (text, { why, find, put }) => {
          const parts = text.split(find);
          if (parts.length !== 2) throw new Error(`This patch no longer fits ${name}: ${why}`);
          return parts.join(put);
        },
        readFileSync(path, "utf8"),
      );
      return { contents: [...imports, code].join("\n") };
    });
  },
});
