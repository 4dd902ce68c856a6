// A build first installs what package.json declares and the app imports, as after an import or an edit by hand.
import { LRUCache } from "lru-cache";
import { importedPackages } from "../compiler/imported-packages.ts";
import { findCapsuleRoot } from "../compiler/layout.ts";
import { droppable } from "../lib/memory.ts";
import { namesUnanswered } from "../packages/edges.ts";
import { manifestPaths, readManifests } from "../packages/manifests.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { section } from "./format.ts";
import { install, layoutOf } from "./packages.ts";
import type { Project } from "./project.ts";
import { refusalOf } from "./report.ts";

export interface AutoInstall {
  /** What to say of one that was made. */
  lines: string[];
  failure?: Diagnostic;
}

/** By the two files' hashes, so that an edit of the app reads neither. */
const knownBehind = droppable(
  new LRUCache<string, string[]>({ maxSize: 200_000, sizeCalculation: (names) => 200 + 60 * names.length }),
);

/** The declared packages that the lock lacks, or lacks a part of. */
async function namesBehind(source: SourceTree, root: string): Promise<string[]> {
  const [declared, locked] = manifestPaths(source, root).map((path) => source.files.get(path)?.hash);
  if (!declared) return [];
  const key = `${declared} ${locked}`;
  const known = knownBehind.get(key);
  if (known) return known;
  // An app that imports no package builds whatever its package.json holds. The compiler tells any other app of it.
  const layout = await readManifests(source, root).then(layoutOf, (error) => refusalOf(error) && new Map());
  const names = namesUnanswered(layout);
  knownBehind.set(key, names);
  return names;
}

/** Call it in the project's turn. One that succeeds leaves nothing for the next, and one that fails changes no file. */
export async function installIfBehind(project: Project, signal?: AbortSignal): Promise<AutoInstall> {
  const source = await project.source();
  const root = findCapsuleRoot(source);
  const behind = root === undefined ? [] : await namesBehind(source, root);
  if (root === undefined || behind.length === 0) return { lines: [] };
  const imported = await importedPackages(source, root);
  if (!behind.some((name) => imported.has(name))) return { lines: [] };
  const [path] = manifestPaths(source, root);
  try {
    const { text } = await install(project, { needed: [...imported] }, signal);
    return { lines: section(`installed first, as ${path} asks`, text.split("\n")) };
  } catch (error) {
    signal?.throwIfAborted();
    const message = `Its packages could not be installed. ${refusalOf(error).message}`;
    return { lines: [], failure: { path, line: 1, column: 1, severity: "error", code: "install", message } };
  }
}
