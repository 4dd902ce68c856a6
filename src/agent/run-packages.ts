import { findCapsuleRoot } from "../compiler/layout.ts";
import { changesBetween, MAX_CHANGES_SHOWN, ownVersions } from "../packages/changes.ts";
import { readLock } from "../packages/manifests.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import type { PackageChange } from "../protocol/package-changes.ts";
import { changedPaths } from "../workspace/diff.ts";
import { stepsOfRun } from "../workspace/history/run-changes.ts";
import type { Versions } from "../workspace/versions.ts";

const versionsIn = async (source: SourceTree) =>
  ownVersions((await readLock(source, findCapsuleRoot(source) ?? "")).layout);

/** What a run itself installed and removed between two versions, by any means. */
export async function runPackages(
  versions: Versions,
  runId: string,
  from: string,
  to: string,
): Promise<PackageChange[] | undefined> {
  const [before, after, seen] = [new Map<string, string>(), new Map<string, string>(), new Set<string>()];
  for (const { id } of await stepsOfRun(versions, runId, from, to)) {
    const [older, newer] = [await versions.sourceBefore(id), await versions.source(id)];
    if (!changedPaths(older, newer).some((path) => path.endsWith("package-lock.json"))) continue;
    const [was, is] = [await versionsIn(older), await versionsIn(newer)];
    for (const { name, change, version } of changesBetween(was, is)) {
      const first = seen.has(name) ? undefined : was.get(name);
      if (first) before.set(name, first);
      seen.add(name);
      if (change === "removed") after.delete(name);
      else after.set(name, version);
    }
  }
  const changes = changesBetween(before, after).slice(0, MAX_CHANGES_SHOWN);
  return changes.length > 0 ? changes : undefined;
}
