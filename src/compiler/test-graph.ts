import { builtinModules } from "node:module";
import * as z from "zod";
import type { SourceTree } from "../protocol/capsule.ts";
import type { Dialect } from "../protocol/sdk.ts";
import { buildGraph, type GraphResult } from "./graph.ts";
import { readText } from "./text.ts";

const names = z.record(z.string(), z.unknown()).optional();
const PackageJson = z.object({ dependencies: names, devDependencies: names });

/** What npm would install for the capsule, from its own package.json and the repository's. */
async function declaredPackages(source: SourceTree, root: string): Promise<string[]> {
  const declared: string[] = [];
  for (const path of new Set([`${root}package.json`, "package.json"])) {
    try {
      const { dependencies, devDependencies } = PackageJson.parse(JSON.parse(await readText(source, path)));
      declared.push(...Object.keys({ ...dependencies, ...devDependencies }));
    } catch {
      // One that is missing or broken declares nothing.
    }
  }
  return declared;
}

function isForNode(specifier: string, declared: string[]): boolean {
  if (/^(?:node|bun):/.test(specifier) || builtinModules.includes(specifier)) return true;
  // The builder provides these itself, so an unknown part of one is a mistake.
  if (/^(?:lakebed|capsule|preact)(?:\/|$)/.test(specifier)) return false;
  return declared.some((name) => `${specifier}/`.startsWith(`${name}/`));
}

/** Compiles a test file. Imports that only Node could provide are in `nodeImports`, and are no diagnostics. */
export async function buildTestGraph(
  source: SourceTree,
  root: string,
  path: string,
  dialect: Dialect,
): Promise<GraphResult & { nodeImports: string[] }> {
  const result = await buildGraph(source, root, path, "test", dialect);
  const declared = result.packages.size > 0 ? await declaredPackages(source, root) : [];
  const forNode = new Map([...result.packages].filter(([, specifier]) => isForNode(specifier, declared)));
  return {
    ...result,
    diagnostics: result.diagnostics.filter((found) => !forNode.has(found)),
    nodeImports: [...new Set(forNode.values())],
  };
}
