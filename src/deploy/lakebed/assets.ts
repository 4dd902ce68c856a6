// Lakebed serves no files, so each asset that the code or the CSS names becomes a data URL.
import { ASSET_ROUTE, type Asset, type CompiledCapsule, type ModuleGraph } from "../../protocol/capsule.ts";
import type { DeployJob } from "../target.ts";

/** It gives the start of the asset's hash. */
const NAMED = String.raw`${ASSET_ROUTE}[^"?]*\?v=(\w+)`;
const ASSET_MODULE = new RegExp(`^export default [^\\n]*"${NAMED}";\\s*$`);
const IN_CSS = new RegExp(String.raw`url\(\s*["']?[^"'()]*?${NAMED}(#[^"')]*)?["']?\s*\)`, "g");
/** Every browser that runs an app takes WOFF2, so what follows that in a font's `src` would only take room. */
const AFTER_WOFF2 = /(format\(["']?woff2(?:-variations)?["']?\))(?:\s*,\s*url\([^)]*\)(?:\s*format\([^)]*\))?)+/g;

const find = ({ assets }: CompiledCapsule, start?: string) =>
  start ? assets.find(({ hash }) => hash.startsWith(start)) : undefined;

const sentCss = ({ css }: CompiledCapsule) => css.replace(AFTER_WOFF2, "$1");

const assetsInCss = (capsule: CompiledCapsule) =>
  [...sentCss(capsule).matchAll(IN_CSS)].flatMap(([, start]) => find(capsule, start) ?? []);

const assetOfModule = (capsule: CompiledCapsule, code: string) => find(capsule, ASSET_MODULE.exec(code)?.[1]);

/** Those that travel inside the bundles. */
export function inlinedAssetsOf(capsule: CompiledCapsule): Asset[] {
  const modules = [...capsule.client.modules, ...capsule.server.modules];
  return [...modules.flatMap(({ code }) => assetOfModule(capsule, code) ?? []), ...assetsInCss(capsule)];
}

const dataUrlOf = async ({ readContent }: DeployJob, { hash, contentType }: Asset) =>
  `data:${contentType.replaceAll(" ", "")};base64,${Buffer.from(await readContent(hash)).toString("base64")}`;

/** A graph's code by module name. */
export async function modulesWithAssets(job: DeployJob, graph: ModuleGraph): Promise<Map<string, string>> {
  const modules = new Map<string, string>();
  for (const { name, code } of graph.modules) {
    const asset = assetOfModule(job.capsule, code);
    modules.set(name, asset ? `export default ${JSON.stringify(await dataUrlOf(job, asset))};` : code);
  }
  return modules;
}

export async function cssWithAssets(job: DeployJob): Promise<string> {
  const { capsule } = job;
  const urls = new Map<Asset | undefined, string>();
  for (const asset of new Set(assetsInCss(capsule))) urls.set(asset, await dataUrlOf(job, asset));
  return sentCss(capsule).replace(IN_CSS, (whole, start: string, fragment = "") => {
    const url = urls.get(find(capsule, start));
    return url ? `url("${url}${fragment}")` : whole;
  });
}
