import type { Chunk, SourceTree } from "../protocol/capsule.ts";
import { isApiError } from "../protocol/errors.ts";
import type { PackageTree } from "../protocol/packages.ts";
import type { Side } from "../protocol/sdk.ts";
import { type Asked, asksIn } from "./packages/asks.ts";
import { type Linked, linkPackages, type Problem } from "./packages/link.ts";
import type { Transformed } from "./transform.ts";
import { overWholeFile } from "./whole-file.ts";

const NO_PACKAGES: PackageTree = {
  hash: "",
  declared: new Set(),
  find: async () => undefined,
  at: async () => undefined,
};

/** The builder provides these itself, so an unknown part of one is a mistake, and no package to install. */
const isProvided = (specifier: string): boolean =>
  /^(?:lakebed|capsule|preact|react|react-dom|vitest)(?:\/|$)/.test(specifier);

export const isPackageImport = (specifier: string): boolean =>
  /^(?:@[\w.~-]+\/)?\w[\w.~-]*(?:\/|$)/.test(specifier) && !isProvided(specifier);

export const withoutPackages = (source: SourceTree): SourceTree => ({
  files: source.files,
  read: (path) => source.read(path),
});

const asked = new WeakMap<Transformed, Asked>();

/** What a file takes from packages. */
export async function askedBy(file: Transformed): Promise<Asked> {
  const known = asked.get(file);
  if (known) return known;
  const { asks, edits } = await overWholeFile(file.code, () => asksIn(file.code));
  const isWanted = ({ specifier }: { specifier: string }) => isPackageImport(specifier);
  const made = { asks: asks.filter(isWanted), edits: edits.filter(isWanted) };
  asked.set(file, made);
  return made;
}

export interface LinkedPackages {
  chunks: Chunk[];
  problems: Problem[];
  resources: Linked["resources"];
  read(hash: string): Promise<Uint8Array>;
}

/** The lock file is read only here, so an app that imports no package needs neither it nor the registry. */
export async function linkImports(source: SourceTree, side: Side, files: Asked[]): Promise<LinkedPackages> {
  const asks = files.flatMap((file) => file.asks);
  try {
    return await linkPackages((await source.packages?.()) ?? NO_PACKAGES, side, asks);
  } catch (error) {
    if (!isApiError(error)) throw error;
    const problem: Problem = { specifier: asks[0]?.specifier ?? "", refusal: error.message, cause: "unavailable" };
    return { chunks: [], problems: [problem], resources: new Map(), read: () => Promise.reject(error) };
  }
}
