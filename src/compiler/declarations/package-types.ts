// The declarations that a type check needs of an app's packages.
import { LRUCache } from "lru-cache";
import { sha256Hex } from "../../lib/digest.ts";
import { droppable, MIB, withMemory } from "../../lib/memory.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import { isApiError } from "../../protocol/errors.ts";
import type { PackageTree } from "../../protocol/packages.ts";
import { isPackageImport } from "../package-imports.ts";
import { packageNameOf } from "../packages/resolve.ts";
import type { PackageTypes } from "../type-check.ts";
import { importedBy, membersUsed } from "./import-clause.ts";
import { flatNameOf, OverBudget, Shaker } from "./shake.ts";

/** Without comments and spaces. The checker's trees for that much take about 20 MiB. */
const MAX_DECLARATION_CHARACTERS = 600_000;
const SHAKING_BYTES = 16 * MIB;

/** The names that are imported from one specifier, each with the members that are used of it, where those are known. */
type Uses = [name: string, members: string[] | undefined][];

const STATEMENT = /\b(import|export)\s+(?:type\s+(?!from\b))?([\w$\s{},*]+?)\s*from\s*["']([^"'\n]+)["']/g;
const WHOLE = /\bimport\s*(\(\s*)?["']([^"'\n]+)["']/g;

/** It reads the source, since compiled code has lost its imports of types. */
function usesIn(texts: Iterable<string>): Map<string, Uses> {
  const uses = new Map<string, Uses>();
  const add = (specifier: string, more: Uses) => uses.set(specifier, [...(uses.get(specifier) ?? []), ...more]);
  for (const text of texts) {
    for (const [statement, keyword, clause = "", specifier = ""] of text.matchAll(STATEMENT)) {
      if (!isPackageImport(specifier)) continue;
      const rest = text.replace(statement, "");
      const imported = importedBy(clause.replace(/(?<=[{,]\s*)type\s+/g, ""));
      add(
        specifier,
        imported.map(({ name, local }) => [name, keyword === "import" ? membersUsed(rest, local)?.sort() : undefined]),
      );
    }
    for (const [, isCall, specifier = ""] of text.matchAll(WHOLE))
      if (isPackageImport(specifier)) add(specifier, isCall ? [["*", undefined]] : []);
  }
  return uses;
}

const ANY = "<A=any,B=any,C=any,D=any>=any;";

/** Every name is there, as a value and as a type, and anything goes. */
function looseModule(uses: Uses): string {
  const names = Map.groupBy(
    uses.flatMap(
      ([name, members = []]): Uses => (name === "*" ? members.map((member) => [member, []]) : [[name, members]]),
    ),
    ([name]) => name,
  );
  const lines = [...names].map(([name, same], at) => {
    const members = [...new Set(same.flatMap(([, members = []]) => members))].map(
      (member, n) => `type _${n}${ANY}export{_${n} as ${member}};`,
    );
    return `declare const _${at}:any;type _${at}${ANY}declare namespace _${at}{${members.join("")}}export{_${at} as ${name}};`;
  });
  const isWhole = uses.some(([name, members]) => name === "*" && !members);
  return isWhole ? "declare const all:any;export=all;" : `${lines.join("\n")}export{};`;
}

async function shake(
  tree: PackageTree,
  uses: [string, Uses][],
  tooLarge: string[],
): Promise<PackageTypes & { isLasting: boolean }> {
  const shaker = new Shaker(tree, MAX_DECLARATION_CHARACTERS);
  const paths: Record<string, string> = {};
  const loose = new Map<string, string>();
  let isLasting = true;
  for (const [specifier, used] of uses) {
    const name = packageNameOf(specifier);
    try {
      const found = used.length === 0 || tooLarge.includes(name) ? undefined : await shaker.find(undefined, specifier);
      if (typeof found === "object") {
        for (const [imported, members] of used) await shaker.keep(found, imported, members);
        paths[specifier] = flatNameOf(found.file);
        continue;
      }
    } catch (error) {
      if (error instanceof OverBudget) return shake(tree, uses, [...tooLarge, name]);
      // The build says why the package cannot be had.
      if (!isApiError(error)) throw error;
      isLasting = false;
    }
    paths[specifier] = `loose+${loose.size}`;
    loose.set(paths[specifier], looseModule(used));
  }
  const files = new Map(
    [...shaker.texts(), ...loose].map(([name, text]) => [name, { text, version: sha256Hex(text) }]),
  );
  const hash = sha256Hex(JSON.stringify([paths, [...files.values()].map(({ version }) => version)]));
  const untyped = uses
    .filter(([specifier, used]) => used.length > 0 && loose.has(paths[specifier] ?? ""))
    .map(([specifier]) => specifier);
  return { hash, files, paths, untyped, tooLarge, isLasting };
}

const shaken = droppable(
  new LRUCache<string, PackageTypes>({
    maxSize: 3 * MIB,
    sizeCalculation: ({ files }) => files.values().reduce((sum, { text }) => sum + text.length + 200, 100),
  }),
);

/** `texts` come in the order in which their packages deserve the budget. It is unset when they import none that is declared. */
export async function packageTypesFor(source: SourceTree, texts: Iterable<string>): Promise<PackageTypes | undefined> {
  const all = [...usesIn(texts)];
  if (all.length === 0) return undefined;
  const tree = await source.packages?.().catch((error) => (isApiError(error) ? undefined : Promise.reject(error)));
  if (!tree) return undefined;
  const key = sha256Hex(JSON.stringify([tree.hash, all]));
  if (shaken.has(key)) return shaken.get(key);
  const uses = all.filter(([specifier]) => tree.declared.has(packageNameOf(specifier)));
  if (uses.length === 0) return undefined;
  const { isLasting, ...types } = await withMemory(SHAKING_BYTES, () => shake(tree, uses, []));
  if (isLasting) shaken.set(key, types);
  return types;
}
