import type { AppGrants } from "../protocol/app.ts";
import type { ReleasesApi } from "../protocol/app-host.ts";
import { type CompiledCapsule, contentsOf, type ReadContent } from "../protocol/capsule.ts";
import type { Switched } from "../protocol/hosting.ts";

/** Sends a host the assets and chunks that it lacks, one at a time to bound memory, and has it serve the build. */
export async function publish(
  host: ReleasesApi,
  { capsule, readContent }: { capsule: CompiledCapsule; readContent: ReadContent },
  grants: AppGrants,
  confirmed: string[] = [],
): Promise<Switched> {
  const hashes = contentsOf(capsule);
  for (const hash of hashes.length > 0 ? await host.missingAssets(hashes) : [])
    await host.putAsset(await readContent(hash));
  return host.activate(capsule, grants, confirmed);
}
