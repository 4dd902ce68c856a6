import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from "diff";
import type { SourceTree } from "../protocol/capsule.ts";
import type { FileDiff } from "../protocol/versions.ts";

const MAX_DIFFED_FILE_BYTES = 500_000;
const MAX_DIFFED_BYTES = 4_000_000;
/** Bounds the time of one comparison by count, since production freezes the clock. */
const MAX_EDIT_LENGTH = 3000;

/** The text of these bytes, with any byte order mark, or `undefined` when they are not UTF-8 text. */
export function textOf(bytes: Uint8Array): string | undefined {
  try {
    return bytes.includes(0) ? undefined : new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

export function diffText(path: string, before: string, after: string): Pick<FileDiff, "added" | "removed" | "patch"> {
  const options = { context: 3, maxEditLength: MAX_EDIT_LENGTH };
  const patch = structuredPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, options);
  const countLines = (text: string) => text.match(/\n|[^\n]$/g)?.length ?? 0;
  if (!patch) return { added: countLines(after), removed: countLines(before), patch: null };
  const marked = (mark: string) => patch.hunks.flatMap(({ lines }) => lines.filter((line) => line[0] === mark)).length;
  return { added: marked("+"), removed: marked("-"), patch: formatPatch(patch, FILE_HEADERS_ONLY) };
}

export function changedPaths(before: SourceTree, after: SourceTree): string[] {
  const paths = [...new Set([...before.files.keys(), ...after.files.keys()])];
  return paths.filter((path) => before.files.get(path)?.hash !== after.files.get(path)?.hash).sort();
}

export async function diffTrees(before: SourceTree, after: SourceTree): Promise<FileDiff[]> {
  const diffs: FileDiff[] = [];
  let budget = MAX_DIFFED_BYTES;
  const readText = async (source: SourceTree, path: string) => {
    const size = source.files.get(path)?.size;
    if (size === undefined) return "";
    if (size > Math.min(budget, MAX_DIFFED_FILE_BYTES)) return undefined;
    budget -= size;
    return textOf(await source.read(path));
  };
  for (const path of changedPaths(before, after)) {
    const change = !before.files.has(path) ? "added" : after.files.has(path) ? "changed" : "deleted";
    const [was, is] = [await readText(before, path), await readText(after, path)];
    const lines =
      was === undefined || is === undefined ? { added: 0, removed: 0, patch: null } : diffText(path, was, is);
    diffs.push({ path, change, ...lines });
  }
  return diffs;
}
