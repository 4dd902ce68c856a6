import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatch, structuredPatch } from "diff";
import { Pace } from "../lib/pace.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import type { FileDiff } from "../protocol/versions.ts";
import { msToStore } from "../storage/blobs.ts";

const MAX_DIFFED_FILE_BYTES = 500_000;
const MAX_DIFFED_BYTES = 4_000_000;
/** Bounds the time of one comparison by count, since production freezes the clock. */
const MAX_EDIT_LENGTH = 3000;
/** A comparison takes up to its edits times its lines. Past these it goes an edit at a time. */
const AT_ONCE = { edits: 200, steps: 1_000_000 };
const LINES_PER_MS = 1000;

/** The text of these bytes, with any byte order mark, or `undefined` when they are not UTF-8 text. */
export function textOf(bytes: Uint8Array): string | undefined {
  try {
    return bytes.includes(0) ? undefined : new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** No diff is shorter than the number of lines that only one side has. */
function fewestEdits(before: string[], after: string[]): number {
  const surplus = new Map<string, number>();
  for (const line of before) surplus.set(line, (surplus.get(line) ?? 0) + 1);
  for (const line of after) surplus.set(line, (surplus.get(line) ?? 0) - 1);
  return surplus.values().reduce((sum, count) => sum + Math.abs(count), 0);
}

async function patchOf(path: string, before: string, after: string): Promise<StructuredPatch | undefined> {
  const pace = new Pace();
  const [old, lines] = [before.split("\n"), after.split("\n")];
  const fewest = fewestEdits(old, lines);
  const linesMs = (old.length + lines.length) / LINES_PER_MS;
  await pace.spend(linesMs);
  // Splitting gives an empty text a line too.
  if (fewest > MAX_EDIT_LENGTH + 2) return undefined;
  const texts = [`a/${path}`, `b/${path}`, before, after, undefined, undefined] as const;
  const isOneSided = before === "" || after === "";
  const edits = isOneSided ? MAX_EDIT_LENGTH : Math.min(AT_ONCE.edits, AT_ONCE.steps / (old.length + lines.length));
  const atOnce = fewest <= edits + 2 && structuredPatch(...texts, { context: 3, maxEditLength: edits });
  await pace.spend(0.1 + 2 * linesMs + (atOnce ? fewest / 50 : 10));
  if (atOnce || isOneSided) return atOnce || undefined;
  return new Promise((callback) => structuredPatch(...texts, { context: 3, maxEditLength: MAX_EDIT_LENGTH, callback }));
}

export async function diffText(
  path: string,
  before: string,
  after: string,
): Promise<Pick<FileDiff, "added" | "removed" | "patch">> {
  const patch = await patchOf(path, before, after);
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
    await new Pace().spend(msToStore(size));
    return textOf(await source.read(path));
  };
  for (const path of changedPaths(before, after)) {
    const change = !before.files.has(path) ? "added" : after.files.has(path) ? "changed" : "deleted";
    const [was, is] = [await readText(before, path), await readText(after, path)];
    const lines =
      was === undefined || is === undefined ? { added: 0, removed: 0, patch: null } : await diffText(path, was, is);
    diffs.push({ path, change, ...lines });
  }
  return diffs;
}
