import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { BuildOptions } from "esbuild";
import type { PageParser } from "../../src/protocol/headless.ts";
import { BARE_IMPORTS } from "../../src/protocol/sdk.ts";
import { type Bundle, functionBody } from "./guest-libraries.ts";

/** What linkedom imports of each parser. */
const IMPORTS: Record<PageParser, { name: string; from: string }> = {
  css: { name: "parse", from: "cssomnom/parse" },
  html: { name: "Parser", from: "htmlparser2" },
};

/** For a bundle with linkedom in it. Its `require` of `canvas` fails in a guest, and it then does without. */
export const WITHOUT_PARSERS: BuildOptions = {
  external: [...BARE_IMPORTS.test, "canvas"],
  alias: Object.fromEntries(Object.values(IMPORTS).map(({ from }) => [from, resolve("src/sdk/headless/parsers.ts")])),
};

/** The parsers in the versions that linkedom depends on. */
export async function pageParsers(bundle: Bundle) {
  const resolveDir = dirname(fileURLToPath(import.meta.resolve("linkedom")));
  const code: Record<string, string> = {};
  for (const [parser, { name, from }] of Object.entries(IMPORTS)) {
    const stdin = { contents: `export { ${name} } from "${from}";`, resolveDir };
    code[parser] = await functionBody(bundle, "", { entryPoints: [], stdin });
  }
  return code;
}
