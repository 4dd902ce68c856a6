import { type Asset, MODULE_PREFIX, type SourceTree } from "../protocol/capsule.ts";
import { isApiError } from "../protocol/errors.ts";
import type { PackageTree } from "../protocol/packages.ts";
import type { Side } from "../protocol/sdk.ts";
import { assetModule, EMPTY_MODULE } from "./assets.ts";
import { isAsset } from "./layout.ts";
import { type Asked, asksIn } from "./packages/asks.ts";
import { type Linked, linkPackages, type Problem } from "./packages/link.ts";
import { type Sheet, Sheets } from "./styles/sheets.ts";
import type { Transformed } from "./transform.ts";
import { overWholeFile } from "./whole-file.ts";

const NO_PACKAGES: PackageTree = {
  hash: "",
  declared: new Set(),
  find: async () => undefined,
  at: async () => undefined,
};

/** These are modules of the SDK, so an unknown part of one is a mistake, and no package to install. */
const isOfSdk = (specifier: string): boolean =>
  /^(?:lakebed|capsule|preact|react|react-dom|vitest)(?:\/|$)/.test(specifier);

export const isPackageImport = (specifier: string): boolean =>
  /^(?:@[\w.~-]+\/)?\w[\w.~-]*(?:\/|$)/.test(specifier) && !isOfSdk(specifier);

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

interface LinkedPackages extends Pick<Linked, "chunks" | "problems" | "resources"> {
  assets: Asset[];
  /** The small modules that go with the chunks: each asset's URL, and an empty one for a stylesheet. */
  modules: Map<string, Transformed>;
  contents: Map<string, () => Promise<Uint8Array>>;
}

/** The assets of each result of linking, which are read once for their hashes. */
const knownAssets = new WeakMap<Linked["resources"], Sheet["assets"]>();

async function assetsAmong(resources: Linked["resources"], sheets: Sheets): Promise<Sheet["assets"]> {
  const known = knownAssets.get(resources);
  if (known) return known;
  const assets: Sheet["assets"] = [];
  for (const place of [...resources.values()].flat()) if (isAsset(place.path)) assets.push(await sheets.assetAt(place));
  knownAssets.set(resources, assets);
  return assets;
}

/** The lock file is read only here, so an app that imports no package needs neither it nor the registry. */
export async function linkImports(
  source: SourceTree,
  root: string,
  side: Side,
  files: Asked[],
): Promise<LinkedPackages> {
  const asks = files.flatMap((file) => file.asks);
  const made: LinkedPackages = {
    chunks: [],
    problems: [],
    resources: new Map(),
    assets: [],
    modules: new Map(),
    contents: new Map(),
  };
  try {
    const tree = (await source.packages?.()) ?? NO_PACKAGES;
    const { chunks, problems, resources, blanks, read } = await linkPackages(tree, side, asks);
    const sheets = new Sheets(source, root);
    for (const { hash } of chunks) made.contents.set(hash, () => read(hash));
    for (const name of blanks) made.modules.set(name, { ...EMPTY_MODULE });
    for (const { from, ...asset } of await assetsAmong(resources, sheets)) {
      made.assets.push(asset);
      made.modules.set(MODULE_PREFIX + asset.path, assetModule(asset));
      made.contents.set(asset.hash, () => sheets.bytesAt(from));
    }
    return { ...made, chunks, problems, resources };
  } catch (error) {
    if (!isApiError(error)) throw error;
    const problem: Problem = { specifier: asks[0]?.specifier ?? "", refusal: error.message, cause: "unavailable" };
    return { ...made, problems: [problem] };
  }
}
