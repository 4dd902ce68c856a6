import type { FileDiff } from "../../protocol/versions.ts";
import { changedPaths, diffTrees } from "../diff.ts";
import type { Versions } from "../versions.ts";
import { agentsSince, type Step } from "./lineage.ts";

type Content = { hash: string; size: number } | undefined;

/** Changes that a run made to one file, with nobody else's between them. */
interface Stretch {
  before: Content;
  after: Content;
}

function joined(first: FileDiff, next: FileDiff): FileDiff {
  const hunks = next.patch?.replace(/^--- .*\n\+\+\+ .*\n/, "");
  return {
    path: first.path,
    change: first.change === "added" && next.change === "changed" ? "added" : next.change,
    added: first.added + next.added,
    removed: first.removed + next.removed,
    patch: first.patch === null || hunks === undefined ? null : first.patch + hunks,
  };
}

/** The versions between two that hold a run's own work, oldest first. */
export const stepsOfRun = async (versions: Versions, runId: string, from: string, to: string): Promise<Step[]> =>
  agentsSince(await versions.steps(to), from)
    .filter((step) => (step.runId ?? runId) === runId)
    .toReversed();

/** What a run itself changed between two versions. What people and other runs did meanwhile is left out. */
export async function runChanges(versions: Versions, runId: string, from: string, to: string): Promise<FileDiff[]> {
  const stretches = new Map<string, Stretch[]>();
  for (const { id } of await stepsOfRun(versions, runId, from, to)) {
    const [was, is] = [await versions.sourceBefore(id), await versions.source(id)];
    for (const path of changedPaths(was, is)) {
      const [before, after] = [was.files.get(path), is.files.get(path)];
      const earlier = stretches.get(path) ?? [];
      const last = earlier.at(-1);
      if (last && last.after?.hash === before?.hash) last.after = after;
      else stretches.set(path, [...earlier, { before, after }]);
    }
  }

  const diffs = new Map<string, FileDiff>();
  for (let index = 0; stretches.values().some(({ length }) => length > index); index++) {
    const side = (which: keyof Stretch) => {
      const files = [...stretches].map(([path, all]) => [path, all[index]?.[which]] as const);
      return versions.sourceWith(new Map(files.flatMap(([path, content]) => (content ? [[path, content]] : []))));
    };
    for (const diff of await diffTrees(side("before"), side("after"))) {
      const first = diffs.get(diff.path);
      diffs.set(diff.path, first ? joined(first, diff) : diff);
    }
  }
  return [...diffs.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}
