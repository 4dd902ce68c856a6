import { posix } from "node:path";
import type { SourceTree } from "../protocol/capsule.ts";

export const SERVER_ENTRY = "server/index.ts";
export const CLIENT_ENTRY = "client/index.tsx";
export const STYLES_ENTRY = "client/styles.css";

const SUFFIXES = ["", ".ts", ".tsx", ".js", ".jsx", ".json", "/index.ts", "/index.tsx", "/index.js", "/index.jsx"];

const isOwn = (path: string) => !/(?:^|\/)(?:node_modules|\.lakebed)\//.test(path);

export const isScript = (path: string): boolean => /\.(?:[cm]?[jt]s|[jt]sx|json)$/.test(path);

export const isTestFile = (path: string): boolean => /\.test\.tsx?$/.test(path);

/** The capsule's folder, empty or ending in a slash: the shallowest with both entries, or failing that with one. */
export function findCapsuleRoot({ files }: SourceTree): string | undefined {
  const rootsOf = (entry: string) =>
    [...files.keys()]
      .filter((path) => isOwn(path) && `/${path}`.endsWith(`/${entry}`))
      .map((path) => path.slice(0, -entry.length));
  const depth = (root: string) => root.split("/").length;
  const complete = rootsOf(SERVER_ENTRY).filter((root) => files.has(root + CLIENT_ENTRY));
  const partial = files.has(SERVER_ENTRY) || files.has(CLIENT_ENTRY) ? "" : undefined;
  return complete.sort((a, b) => depth(a) - depth(b))[0] ?? partial;
}

export const capsuleFiles = ({ files }: SourceTree, root: string): string[] =>
  [...files.keys()].filter((path) => path.startsWith(root) && isOwn(path));

export const isPathImport = (specifier: string): boolean => /^(?:\.\.?(?:\/|$)|\/)/.test(specifier);

/** An accent is one character with its letter, or two, and an import need not spell it as the file's name does. */
function byOtherSpelling(files: SourceTree["files"], paths: string[]): string | undefined {
  const stored = new Map(files.keys().map((path) => [path.normalize(), path]));
  return paths.map((path) => stored.get(path.normalize())).find(Boolean);
}

/** Lakebed's resolution order. A leading slash means the capsule's root, and nothing outside it is found. */
export function resolveImport(
  { files }: SourceTree,
  root: string,
  importer: string,
  specifier: string,
): string | undefined {
  const from = specifier.startsWith("/") ? root : posix.dirname(importer);
  const base = posix.join(`./${from}`, specifier).replace(/\/$/, "");
  // The root itself is ".", which no path starts with.
  const paths = SUFFIXES.map((suffix) => (base + suffix).replace(/^\.\//, ""));
  const found = paths.find((path) => files.has(path)) ?? byOtherSpelling(files, paths);
  return found?.startsWith(root) ? found : undefined;
}

const PICTURE_TYPES: Record<string, string> = {
  ".avif": "image/avif",
  ".gif": "image/gif",
  ".ico": "image/x-icon",
  ".jpeg": "image/jpeg",
  ".jpg": "image/jpeg",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".webp": "image/webp",
};

const OTHER_ASSETS = "woff2 woff ttf otf mp3 wav ogg m4a mp4 webm vtt pdf wasm glb gltf hdr csv txt md geojson";

/** Importing such a file gives its URL. */
export const ASSET_EXTENSIONS = [...Object.keys(PICTURE_TYPES), ...OTHER_ASSETS.split(" ").map((name) => `.${name}`)];
export const isAsset = (path: string): boolean => ASSET_EXTENSIONS.includes(posix.extname(path).toLowerCase());
export const pictureTypeOf = (path: string): string | undefined => PICTURE_TYPES[posix.extname(path).toLowerCase()];
