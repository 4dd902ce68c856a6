import type { Work } from "../work.ts";
import type { Node } from "./parse.ts";

/** The next place where a match could start, or -1. */
export type StartFinder = (text: string, from: number) => number;

/** JavaScript's engine cannot be stopped, so it is given this much text at a time, and only plain alternatives. */
const WINDOW = 4096;
const MAX_PREFIX = 16;

/** Every match starts with one of these. */
function prefixesOf(node: Node): string[] {
  if (node.kind === "choice") return node.items.flatMap(prefixesOf);
  let prefix = "";
  for (const item of node.kind === "sequence" ? node.items : []) {
    if (item.kind === "place") continue;
    if (item.kind !== "character" || item.ignoresCase || !item.literal?.isWellFormed()) break;
    prefix += item.literal;
  }
  return [prefix];
}

export function startFinderOf(node: Node, work: Work): StartFinder {
  const prefixes = prefixesOf(node);
  const [only = "", second] = prefixes;
  if (only === "" || prefixes.includes("")) return (_, from) => from;
  if (second === undefined) {
    return (text, from) => {
      const found = text.indexOf(only, from);
      work.spend(((found < 0 ? text.length : found) - from) >> 4);
      return found;
    };
  }
  const sources = prefixes.map((prefix) => prefix.slice(0, MAX_PREFIX).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const any = new RegExp([...new Set(sources)].sort().join("|"));
  const stepsPerCharacter = Math.log2(sources.length) / 4;
  return (text, from) => {
    const found = text.slice(from, from + WINDOW + MAX_PREFIX).search(any);
    work.spend(stepsPerCharacter * (found < 0 ? Math.min(WINDOW, text.length - from) : found));
    if (found >= 0) return from + Math.min(found, WINDOW);
    return from + WINDOW < text.length ? from + WINDOW : -1;
  };
}
