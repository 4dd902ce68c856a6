import { type Diagnostic, formatDiagnostic } from "../protocol/diagnostics.ts";

/** One thing that makes an operation fail. Its `identity` stays the same when other edits move it to another line. */
export interface Problem {
  identity: string;
  text: string;
}

export const withoutPositions = (text: string): string => text.replace(/:\d+:\d+/g, "");

export const problem = (text: string, identity = withoutPositions(text)): Problem => ({ identity, text });

export const problemsAmong = (diagnostics: Diagnostic[]): Problem[] =>
  diagnostics.filter(({ severity }) => severity === "error").map((found) => problem(formatDiagnostic(found)));

/** Splits off what was there before, by each identity in turn. Each earlier item excuses only one like it. */
export function splitOffOld<Item>(
  items: Item[],
  earlier: Item[],
  identities: ((item: Item) => string)[],
): { fresh: Item[]; old: Item[] } {
  const old = new Set<Item>();
  let unused = earlier;
  for (const identityOf of identities) {
    const excuses = Map.groupBy(unused, identityOf);
    for (const item of items) if (!old.has(item) && excuses.get(identityOf(item))?.shift()) old.add(item);
    unused = [...excuses.values()].flat();
  }
  return { fresh: items.filter((item) => !old.has(item)), old: items.filter((item) => old.has(item)) };
}

export const splitProblems = <Item extends Problem>(problems: Item[], earlier: Item[]) =>
  splitOffOld(problems, earlier, [({ identity }) => identity]);
