import { LRUCache } from "lru-cache";
import * as z from "zod";
import { droppable } from "../../lib/memory.ts";
import type { InstalledPackage } from "../../protocol/packages.ts";

const text = z.string().optional().catch(undefined);

/** A field of the wrong type counts as absent, as it does for npm. */
const Manifest = z.object({
  main: text,
  module: text,
  style: text,
  types: text,
  typings: text,
  exports: z.unknown().optional(),
  imports: z.unknown().optional(),
  browser: z
    .union([z.string(), z.record(z.string(), z.union([z.string(), z.boolean()]))])
    .optional()
    .catch(undefined),
  sideEffects: z
    .union([z.boolean(), z.array(z.string())])
    .optional()
    .catch(undefined),
});
export type Manifest = z.infer<typeof Manifest>;

const manifests = droppable(new LRUCache<string, Manifest>({ maxSize: 1_500_000 }), 2);

function parse(bytes: Uint8Array): Manifest {
  try {
    return Manifest.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    return {};
  }
}

/** The package.json of a package, or of a folder in it. One that is missing or broken says nothing. */
export async function manifestOf(pkg: InstalledPackage, folder = ""): Promise<Manifest> {
  const path = folder ? `${folder}/package.json` : "package.json";
  const size = pkg.files.get(path);
  if (size === undefined) return {};
  const key = `${pkg.integrity} ${path}`;
  const manifest = manifests.get(key) ?? parse(await pkg.read(path));
  manifests.set(key, manifest, { size: size + 200 });
  return manifest;
}
