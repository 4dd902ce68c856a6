// The declarations that a type check needs of an app's packages.
import { LRUCache } from "lru-cache";
import { sha256Hex } from "../../lib/digest.ts";
import { droppable, MIB, withMemory } from "../../lib/memory.ts";
import { Pace } from "../../lib/pace.ts";
import type { SourceTree } from "../../protocol/capsule.ts";
import { isApiError } from "../../protocol/errors.ts";
import { type PackageTree, typesPackageOf } from "../../protocol/packages.ts";
import { isAsset } from "../layout.ts";
import { isPackageImport } from "../package-imports.ts";
import { packageNameOf } from "../packages/resolve.ts";
import type { PackageTypes } from "../type-check.ts";
import { importedBy, membersUsed } from "./import-clause.ts";
import { MAX_READ_CHARACTERS, nameOf, OverBudget, Shaker } from "./shake.ts";
import { BYTES_PER_CHARACTER } from "./statements.ts";

const SHAKING_BYTES = MAX_READ_CHARACTERS * BYTES_PER_CHARACTER;
const CHARACTERS_PER_MS = 200_000;

/** The names that are imported from one specifier, each with the members that are used of it, where those are known. */
type Uses = [name: string, members: string[] | undefined][];

const STATEMENT =
  /\b(import|export)\b\s*(?:type\b(?!\s+from\b))?((?:(?!\b(?:import|export)\b)[\p{ID_Continue}$\s{},*]|\/\/.*\n|\/\*(?:(?!\*\/)[\s\S]){0,500}\*\/)+?)\bfrom\s*["']([^"'\n]+)["']/gu;
const WHOLE = /\b(?:import|declare\s+module)\s*(\(\s*)?["']([^"'\n]+)["']/g;

/** Pictures, fonts and style sheets have the same types as the app's own. */
const hasTypes = (specifier: string) =>
  isPackageImport(specifier) &&
  !(specifier !== packageNameOf(specifier) && (isAsset(specifier) || /\.css$/.test(specifier)));

/** It reads the source, since compiled code has lost its imports of types. */
async function usesIn(texts: Iterable<string>): Promise<Map<string, Uses>> {
  const uses = new Map<string, Uses>();
  const add = (specifier: string, more: Uses) => uses.set(specifier, [...(uses.get(specifier) ?? []), ...more]);
  const pace = new Pace();
  for (const text of texts) {
    await pace.spend(text.length / CHARACTERS_PER_MS);
    for (const [statement, keyword, clause = "", specifier = ""] of text.matchAll(STATEMENT)) {
      if (!hasTypes(specifier)) continue;
      const rest = keyword === "import" ? text.replace(statement, "") : undefined;
      for (const { name, local } of importedBy(clause)) {
        add(specifier, [[name, rest === undefined ? undefined : membersUsed(rest, local)?.sort()]]);
        await pace.spend(text.length / CHARACTERS_PER_MS);
      }
    }
    for (const [, isCall, specifier = ""] of text.matchAll(WHOLE))
      if (hasTypes(specifier)) add(specifier, isCall ? [["*", undefined]] : []);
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
  const shaker = new Shaker(tree);
  const paths: Record<string, string> = {};
  const loose = new Map<string, string>();
  let isLasting = true;
  for (const [specifier, used] of uses) {
    const name = packageNameOf(specifier);
    try {
      const found = tooLarge.includes(name) ? undefined : await shaker.find(undefined, specifier);
      if (typeof found === "object") {
        await shaker.use(found);
        for (const [imported, members] of used) {
          await shaker.keep(found, imported, members);
          for (const each of imported === "*" ? (members ?? []) : [imported]) await shaker.keepAlike(found, each);
        }
        paths[specifier] = nameOf(found.file);
        continue;
      }
    } catch (error) {
      if (error instanceof OverBudget) return shake(tree, uses, [...tooLarge, name]);
      // The build says why the package cannot be had.
      if (!isApiError(error)) throw error;
      isLasting = false;
    }
    paths[specifier] = `${name}/loose+${loose.size}`;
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
  const all = [...(await usesIn(texts))];
  if (all.length === 0) return undefined;
  const tree = await source.packages?.().catch((error) => (isApiError(error) ? undefined : Promise.reject(error)));
  if (!tree) return undefined;
  const key = sha256Hex(JSON.stringify([tree.hash, all]));
  if (shaken.has(key)) return shaken.get(key);
  const isDeclared = (name: string) => tree.declared.has(name) || tree.declared.has(typesPackageOf(name));
  const uses = all.filter(([specifier]) => isDeclared(packageNameOf(specifier)));
  if (uses.length === 0) return undefined;
  const { isLasting, ...types } = await withMemory(SHAKING_BYTES, () => shake(tree, uses, []));
  if (isLasting) shaken.set(key, types);
  return types;
}
