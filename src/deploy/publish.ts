import type { AppGrants } from "../protocol/app.ts";
import type { ReleasesApi } from "../protocol/app-host.ts";
import type { CompiledCapsule, SourceTree } from "../protocol/capsule.ts";
import type { Switched } from "../protocol/hosting.ts";

/** Sends a host the assets that it lacks, one at a time to bound memory, and has it serve the build. */
export async function publish(
  host: ReleasesApi,
  capsule: CompiledCapsule,
  source: SourceTree,
  grants: AppGrants,
  confirmed: string[] = [],
): Promise<Switched> {
  const paths = new Map(capsule.assets.map(({ hash, path }) => [hash, capsule.root + path]));
  const missing = new Set(paths.size > 0 ? await host.missingAssets([...paths.keys()]) : []);
  for (const [hash, path] of paths) {
    if (missing.has(hash)) await host.putAsset(await source.read(path));
  }
  return host.activate(capsule, grants, confirmed);
}
