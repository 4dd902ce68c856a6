import { importFrom, LOSSLESS_TEXT, patched } from "./patch.ts";

/** `fe` decodes a string of bytes. */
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

/** test/worker/shell.test.ts and the tests of Stop show each change. */
export const patchedJustBash = patched(
  "just-bash",
  /just-bash[\\/]dist[\\/]bundle[\\/]browser\.js$/,
  [LOSSLESS_TEXT, importFrom("src/shell/yielding.ts", "yieldNowAndThen")],
  PATCHES,
);
