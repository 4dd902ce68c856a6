import * as z from "zod";
import type { SourceTree } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import type { Dialect } from "../protocol/sdk.ts";
import { buildGraph, type GraphResult } from "./graph.ts";
import { isTestFile } from "./layout.ts";
import { withoutPackages } from "./package-imports.ts";
import type { Problem } from "./packages/link.ts";
import { isNodeModule, packageNameOf } from "./packages/resolve.ts";
import { readText } from "./text.ts";

const names = z.record(z.string(), z.unknown()).optional();
const PackageJson = z.object({ dependencies: names, devDependencies: names });

/** What npm would install for the capsule, from its own package.json and the repository's. */
async function declaredPackages(source: SourceTree, root: string): Promise<Map<string, "app" | "tool">> {
  const declared = new Map<string, "app" | "tool">();
  for (const path of new Set(["package.json", `${root}package.json`])) {
    try {
      const { dependencies = {}, devDependencies = {} } = PackageJson.parse(JSON.parse(await readText(source, path)));
      for (const name of Object.keys(devDependencies)) declared.set(name, "tool");
      for (const name of Object.keys(dependencies)) declared.set(name, "app");
    } catch {
      // One that is missing or broken declares nothing.
    }
  }
  // The builder provides these itself, so an unknown part of one is a mistake.
  for (const name of ["lakebed", "capsule", "preact"]) declared.delete(name);
  return declared;
}

type TestGraph = GraphResult & {
  nodeImports: string[];
  /** What keeps one of those from loading, where that is not Node. */
  obstacle?: Problem;
};

function leavingToNode(result: GraphResult, forNode: [Diagnostic, { specifier: string }][]): TestGraph {
  const left = new Set(forNode.map(([found]) => found));
  return {
    ...result,
    diagnostics: result.diagnostics.filter((found) => !left.has(found)),
    nodeImports: [...new Set(forNode.map(([, { specifier }]) => specifier))],
  };
}

/** Compiles a test file. Imports that only Node could provide are in `nodeImports`, and are no diagnostics. */
export async function buildTestGraph(
  source: SourceTree,
  root: string,
  path: string,
  dialect: Dialect,
): Promise<TestGraph> {
  // A test that is plainly for Node is known as such with no package downloaded.
  const bare = await buildGraph(withoutPackages(source), root, path, "test", dialect);
  if (bare.packages.size === 0) return leavingToNode(bare, []);
  const declared = await declaredPackages(source, root);
  const imports = [...bare.packages];
  const ofApp = new Set(
    imports.flatMap(([found, { specifier }]) => (isTestFile(found.path) ? [] : packageNameOf(specifier))),
  );
  const isTool = (name: string) => declared.get(name) === "tool" && !ofApp.has(name);
  const isKnown = (specifier: string) => isNodeModule(specifier) || declared.has(packageNameOf(specifier));
  const needsNode = imports.some(
    ([, { specifier }]) => isTool(packageNameOf(specifier)) || (isNodeModule(specifier) && !declared.has(specifier)),
  );
  if (needsNode)
    return leavingToNode(
      bare,
      imports.filter(([, { specifier }]) => isKnown(specifier)),
    );
  const result = await buildGraph(source, root, path, "test", dialect);
  // A name that a package does not export is the test's own mistake.
  const forNode = [...result.packages].filter(([, { specifier, name }]) => isKnown(specifier) && name === undefined);
  const [found, problem] = forNode[0] ?? [];
  const isForNode = forNode.some(([, { cause }]) => cause === "node");
  const obstacle = found && problem && !isForNode ? { ...problem, refusal: found.message } : undefined;
  return { ...leavingToNode(result, forNode), obstacle };
}
