import type { PackageTree } from "./packages.ts";
import type { Dialect } from "./sdk.ts";

/** A project's files at one moment. Later writes do not change it. */
export interface SourceTree {
  /** By path relative to /app. `hash` is the SHA-256 of the bytes, in hex. */
  files: ReadonlyMap<string, { hash: string; size: number }>;
  read(path: string): Promise<Uint8Array>;
  /** What these files' lock file names. A `Candidate`'s source has it. */
  packages?(): Promise<PackageTree>;
}

/** Gives the bytes of what a build names by hash: an asset or a chunk. */
export type ReadContent = (hash: string) => Promise<Uint8Array>;

export const NOT_A_CAPSULE = "This project holds no capsule: it needs server/index.ts and client/index.tsx";

/**
 * A project's file is the module `capsule/<path relative to /app>`, in QuickJS and in a page's import map alike.
 * Such a name has an extension, and the SDK's `capsule/*` modules have none.
 */
export const MODULE_PREFIX = "capsule/";

/** One source file as an ES module, with its line numbers kept. */
export interface CompiledModule {
  /** `MODULE_PREFIX` and the file's path. */
  name: string;
  /** Every import in it is a module's name or an allowed bare import, so that loading needs no resolution. */
  code: string;
  /** SHA-256 of `code`, in hex. */
  hash: string;
  /** What `code` imports, statically or dynamically. */
  imports: string[];
  /** Source-map mappings from `code` back to the file's columns. */
  mappings?: string;
  /** It only declares functions and simple constants. */
  isStateless?: boolean;
}

/** Packages' code as one ES module. A build holds only its hash, so that an edit neither copies nor sends it again. */
export interface Chunk {
  /** What other modules import it by. It starts with `MODULE_PREFIX` and `node_modules/`. */
  name: string;
  /** SHA-256 of its code as UTF-8, in hex. */
  hash: string;
  size: number;
  /** The chunks and the SDK's modules that it imports statically. */
  imports: string[];
}

/** An entry module and everything of the project's that it reaches. */
export interface ModuleGraph {
  entry: string;
  modules: CompiledModule[];
  chunks?: Chunk[];
  /** The app's, and so the same for its server, its client and its tests. */
  dialect: Dialect;
  /** Changes whenever a module, a chunk or the dialect does. */
  hash: string;
}

export const ASSET_ROUTE = "__lakebed/assets/";

/** What is in it is also served at the app's root. */
export const PUBLIC_FOLDER = "public/";

/** A file served as it is. */
export interface Asset {
  /** Relative to the capsule's root. */
  path: string;
  hash: string;
  size: number;
  contentType: string;
}

/** Relative to the app's base. */
export const assetUrlOf = ({ path, hash }: Asset): string =>
  `${ASSET_ROUTE}${path.split("/").map(encodeURIComponent).join("/")}?v=${hash.slice(0, 16)}`;

export interface CompiledCapsule {
  /** The capsule's folder within /app: empty, or ending in a slash. */
  root: string;
  server: ModuleGraph;
  client: ModuleGraph;
  css: string;
  assets: Asset[];
  /** Its pages are rendered on the server. Unset in older builds. */
  isRendered?: true;
  /** Changes whenever any of the above does. */
  hash: string;
}

/** The hashes of all that a host must hold beside a build. */
export const contentsOf = ({ assets, server, client }: CompiledCapsule): string[] => [
  ...new Set([...assets, ...(server.chunks ?? []), ...(client.chunks ?? [])].map(({ hash }) => hash)),
];
