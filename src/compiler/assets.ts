import { lookup } from "mrmime";
import { type Asset, assetUrlOf, PUBLIC_FOLDER, type SourceTree } from "../protocol/capsule.ts";
import { capsuleFiles, pictureTypeOf } from "./layout.ts";
import type { Transformed } from "./transform.ts";

const MAX_FAVICON_BYTES = 65_536;

export const contentTypeOf = (path: string): string =>
  pictureTypeOf(path) ?? lookup(path) ?? "application/octet-stream";

/** `path` is relative to /app. */
export function assetAt({ files }: SourceTree, root: string, path: string): Asset {
  const { hash = "", size = 0 } = files.get(path) ?? {};
  return { path: path.slice(root.length), contentType: contentTypeOf(path), hash, size };
}

/** What a stylesheet is as a module. */
export const EMPTY_MODULE: Transformed = { code: "", isStateless: true, imports: [], exports: [], reexports: [] };

export function assetModule(asset: Asset): Transformed {
  const code = `export default (globalThis.__LAKEBED_PLATFORM__?.base ?? "/") + ${JSON.stringify(assetUrlOf(asset))};`;
  return { code, isStateless: true, imports: [], exports: ["default"], reexports: [] };
}

/** What is served though nothing imports it: public/, the pictures under assets/, and any small one that `favicon` could name. */
export function standingAssets(source: SourceTree, root: string, serverCode: string): Asset[] {
  return capsuleFiles(source, root).flatMap((fullPath) => {
    const path = fullPath.slice(root.length);
    if (path.startsWith(PUBLIC_FOLDER)) return /\/\.(?!well-known\/)/.test(path) ? [] : assetAt(source, root, fullPath);
    if (!pictureTypeOf(path)) return [];
    const asset = assetAt(source, root, fullPath);
    const mayBeIcon =
      asset.size <= MAX_FAVICON_BYTES && (/^favicon\.(?:svg|ico)$/.test(path) || serverCode.includes(path));
    return path.startsWith("assets/") || mayBeIcon ? asset : [];
  });
}
