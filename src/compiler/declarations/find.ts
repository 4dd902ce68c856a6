// The file of declarations that an import means.
import satisfies from "semver/functions/satisfies.js";
import { type PackageTree, typesPackageOf } from "../../protocol/packages.ts";
import { isPathImport } from "../layout.ts";
import { isPackageImport } from "../package-imports.ts";
import { manifestOf } from "../packages/manifest.ts";
import { isNodeModule, type PackageFile, packageNameOf, resolvePackageImport } from "../packages/resolve.ts";

/** What a condition such as `types@>=5.5` is held against. */
const TYPESCRIPT_VERSION = "6.0.0";

async function typesConditionsOf(tree: PackageTree, from: PackageFile | undefined, name: string): Promise<string[]> {
  const pkg = await tree.find(name, from?.pkg);
  const versioned = JSON.stringify((pkg && (await manifestOf(pkg)).exports) ?? "").match(/(?<=")types@[^"]+/g);
  const fitting = [...new Set(versioned)].filter((key) => satisfies(TYPESCRIPT_VERSION, key.slice("types@".length)));
  return ["types", ...fitting];
}

export async function findDeclarations(
  tree: PackageTree,
  from: PackageFile | undefined,
  specifier: string,
): Promise<PackageFile | undefined> {
  async function resolved(wanted: string, conditions: string[]) {
    const found = await resolvePackageImport(tree, from, wanted, conditions);
    return "pkg" in found ? found : undefined;
  }
  if (isPathImport(specifier) || specifier.startsWith("#")) return resolved(specifier, ["types", "import"]);
  // An app has none of Node, so its types would only let mistakes pass.
  if (!isPackageImport(specifier) || isNodeModule(specifier) || specifier === "node") return undefined;
  const name = packageNameOf(specifier);
  for (const holder of [name, typesPackageOf(name)]) {
    const types = await typesConditionsOf(tree, from, holder);
    // TypeScript goes on to the next condition when one leads to no declarations.
    for (const others of [["import", "browser"], ["import"], ["require"]]) {
      const found = await resolved(holder + specifier.slice(name.length), [...types, ...others]);
      if (found) return found;
    }
  }
  return undefined;
}
