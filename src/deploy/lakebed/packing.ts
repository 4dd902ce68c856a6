// Rollup's tree of a package's code would not fit in memory, nor that code in Lakebed's limit. So chunks stay modules of
// their own, and travel compressed.
import { gzipSync } from "node:zlib";
import { parse } from "es-module-lexer/js";
import type { Bundle } from "../../compiler/bundle.ts";
import { UNPACK_MODULE } from "../../generated/deploy.ts";
import { withMemory } from "../../lib/memory.ts";
import { Pace } from "../../lib/pace.ts";
import type { Chunk, ReadContent } from "../../protocol/capsule.ts";
import { PACKED_URL, type PackedClient } from "../../protocol/packed-client.ts";
import { namePackages, packagesOf } from "../../runtime/modules.ts";

const APP = "app";
/** As bytes, as text, as the lexer holds it, and as JSON. */
const COPIES = 8;
const CHARACTERS_PER_MS = 10_000;

/** A part of the client, and its size before it is encoded. */
export interface Weight {
  what: string;
  bytes: number;
}

/** One file of the app's bundle and its chunks. `urlOf` gives the address of an import that is no chunk, if it has one. */
export async function packClient(
  app: Bundle,
  chunks: Chunk[],
  readContent: ReadContent,
  urlOf: (specifier: string) => string | undefined,
): Promise<Bundle & { weights: Weight[] }> {
  const names = new Set(chunks.map(({ name }) => name));
  const imports = new Set(app.imports);
  const pace = new Pace();

  async function pack(code: string): Promise<string> {
    const parts: string[] = [];
    let [piece, done] = ["", 0];
    for (const { type, specifier, start, end } of parse(code)[0]) {
      const url = specifier && urlOf(specifier);
      if (!specifier || (!url && !names.has(specifier))) continue;
      // Only the span of a dynamic import holds its quotes.
      const quotes = type === "dynamic" ? 0 : 1;
      piece += code.slice(done, start - quotes);
      done = end + quotes;
      if (url) {
        imports.add(url);
        piece += JSON.stringify(url);
      } else if (type === "dynamic") {
        piece += `${PACKED_URL}(${JSON.stringify(specifier)})`;
      } else {
        parts.push(piece, specifier);
        piece = "";
      }
    }
    const packed = gzipSync(JSON.stringify([...parts, piece + code.slice(done)])).toString("base64");
    await pace.spend(code.length / CHARACTERS_PER_MS);
    return packed;
  }

  const modules: PackedClient["modules"] = { [APP]: await withMemory(app.code.length * COPIES, () => pack(app.code)) };
  const bytesByPackage = new Map<string, number>();
  for (const { name, hash, size } of chunks) {
    const packed = await withMemory(size * COPIES, async () => pack(new TextDecoder().decode(await readContent(hash))));
    modules[name] = packed;
    const what = namePackages(packagesOf(name, chunks));
    bytesByPackage.set(what, (bytesByPackage.get(what) ?? 0) + Buffer.byteLength(packed, "base64"));
  }
  return {
    code: `const PACKED = ${JSON.stringify({ entry: APP, modules } satisfies PackedClient)};\n${UNPACK_MODULE}`,
    imports: [...imports],
    weights: [...bytesByPackage].map(([what, bytes]) => ({ what, bytes })),
  };
}
