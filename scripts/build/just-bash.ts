import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Plugin } from "esbuild";

const from = (path: string) => JSON.stringify(resolve(path));

const IMPORTS = [
  // With the standard codec, text commands drop a byte order mark and replace bytes that are not UTF-8.
  `import { LosslessDecoder as TextDecoder, LosslessEncoder as TextEncoder } from ${from("src/workspace/lossless-text.ts")};`,
  `import { yieldNowAndThen } from ${from("src/shell/yielding.ts")};`,
];

/** Each must match once in the pinned, minified release, or the build fails. `fe` decodes a string of bytes. */
const PATCHES = [
  {
    why: "A command's final output may be text or bytes, and only a strict decoder tells them apart",
    find: 'h$=new TextDecoder("utf-8",{fatal:!0})',
    put: 'h$=new globalThis.TextDecoder("utf-8",{fatal:!0,ignoreBOM:!0})',
  },
  {
    why: "`read` stores undecoded bytes, so é comes out as Ã©",
    find: "&&(S=S.slice(0,-1));let T=",
    put: "&&(S=S.slice(0,-1));S=fe(S);let T=",
  },
  { why: "So does `mapfile`", find: "be(e,a,i+y,f[y])", put: "be(e,a,i+y,fe(f[y]))" },
  {
    why: "A loop never leaves the microtask queue, so no Stop could reach it",
    find: "async executeStatement(t){",
    put: "async executeStatement(t){await yieldNowAndThen();",
  },
];

/** Mends just-bash as it is bundled. test/worker/shell.test.ts and the tests of Stop show each change. */
export const patchedJustBash: Plugin = {
  name: "patched-just-bash",
  setup(bundler) {
    bundler.onLoad({ filter: /just-bash[\\/]dist[\\/]bundle[\\/]browser\.js$/ }, ({ path }) => {
      const patched = PATCHES.reduce(
        (code, { why, find, put }) => {
          const parts = code.split(find);
          if (parts.length !== 2) throw new Error(`This patch no longer fits just-bash: ${why}`);
          return parts.join(put);
        },
        readFileSync(path, "utf8"),
      );
      return { contents: [...IMPORTS, patched].join("\n") };
    });
  },
};
