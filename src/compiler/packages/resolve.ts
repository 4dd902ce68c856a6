import { builtinModules } from "node:module";
import { posix } from "node:path";
import { exports as exported, imports as imported } from "resolve.exports";
import type { InstalledPackage, PackageTree } from "../../protocol/packages.ts";
import { isPathImport } from "../layout.ts";
import { type Manifest, manifestOf } from "./manifest.ts";

export interface PackageFile {
  pkg: InstalledPackage;
  /** Within the package. */
  path: string;
}

export interface Refusal {
  refusal: string;
  /** `blank` is a module that the package's `browser` field replaces with nothing. */
  cause: "uninstalled" | "undeclared" | "node" | "missing" | "blank" | "unavailable";
}

export type Resolution = PackageFile | Refusal;

/** The keys of `exports` that match, beside `default`. `style` looks for CSS, and `types` for declarations. */
export type Conditions = readonly string[];

export const BROWSER: Conditions = ["browser", "import", "module", "production"];
export const WORKER: Conditions = ["worker", "workerd", ...BROWSER];

export const readPackageText = async ({ pkg, path }: PackageFile): Promise<string> =>
  new TextDecoder().decode(await pkg.read(path));

export const packageNameOf = (specifier: string): string => /^(?:@[^/]*\/)?[^/]*/.exec(specifier)?.[0] ?? specifier;

export const isNodeModule = (specifier: string): boolean =>
  /^(?:node|bun):/.test(specifier) || builtinModules.includes(specifier);

const missing = (refusal: string): Refusal => ({ refusal, cause: "missing" });
const clean = (path: string) => posix.join(".", path).replace(/^\.$|\/$/, "");

function spellingsOf(path: string, conditions: Conditions): string[] {
  if (conditions.includes("types")) {
    const declared = path.replace(/(?:\.d)?\.([cm]?)[jt]s$/, ".d.$1ts");
    return [declared, `${path}.d.ts`, `${path}.d.mts`, `${path}.d.cts`].filter((name) => /\.d\.[cm]?ts$/.test(name));
  }
  const scripts = conditions.includes("require") ? [".js", ".cjs", ".json"] : [".mjs", ".js", ".cjs", ".json"];
  return ["", ...(conditions.includes("style") ? [".css"] : scripts)].map((extension) => path + extension);
}

function mainsOf(manifest: Manifest, conditions: Conditions): (string | undefined)[] {
  const { browser, module, main, style, types, typings } = manifest;
  if (conditions.includes("types")) return [types, typings, main, module];
  if (conditions.includes("style")) return [style, main?.endsWith(".css") ? main : undefined];
  const forBrowser = typeof browser === "string" && conditions.includes("browser") ? browser : undefined;
  if (conditions.includes("require")) return [forBrowser, main, module];
  // Beside `module`, this is most often a script for a <script> tag, which holds its own copy of each dependency.
  const isBundle = module && /\bumd\b|\.min\.js$/.test(forBrowser ?? "");
  return [isBundle ? undefined : forBrowser, module, main];
}

/** A file, or else a folder's main file. */
async function fileAt(pkg: InstalledPackage, path: string, conditions: Conditions): Promise<string | undefined> {
  const find = (base: string) => spellingsOf(clean(base), conditions).find((name) => pkg.files.has(name));
  const file = path && find(path);
  if (file) return file;
  for (const main of mainsOf(await manifestOf(pkg, path), conditions)) {
    const found = main && (find(posix.join(path, main)) ?? find(posix.join(path, main, "index")));
    if (found) return found;
  }
  return find(posix.join(path, "index"));
}

async function browserMapOf(pkg: InstalledPackage, conditions: Conditions): Promise<[string, string | boolean][]> {
  const { browser } = await manifestOf(pkg);
  const applies = conditions.includes("browser") && !conditions.includes("types");
  return applies && typeof browser === "object" ? Object.entries(browser) : [];
}

const blank = (pkg: InstalledPackage, name: string): Refusal => ({
  refusal: `${pkg.name} leaves out "${name}" in a browser`,
  cause: "blank",
});

async function inPackage(pkg: InstalledPackage, wanted: string, conditions: Conditions): Promise<Resolution> {
  let path = await fileAt(pkg, clean(wanted), conditions);
  for (const [from, to] of await browserMapOf(pkg, conditions)) {
    const spellings = isPathImport(from) ? spellingsOf(clean(from), conditions) : [from];
    if (to === true || !spellings.includes(path ?? clean(wanted))) continue;
    if (to === false) return blank(pkg, from);
    path = (await fileAt(pkg, clean(to), conditions)) ?? path;
    break;
  }
  if (wanted.endsWith(".node") || (!path && pkg.files.has("binding.gyp")))
    return { refusal: `${pkg.name} needs native code ("${clean(wanted)}"), which a capsule cannot run`, cause: "node" };
  if (path) return { pkg, path };
  return missing(`${pkg.name} ${pkg.version} has no ${clean(wanted) ? `file "${clean(wanted)}"` : "main file"}`);
}

function targetsOf(
  read: typeof exported | typeof imported,
  manifest: Manifest,
  entry: string,
  conditions: Conditions,
): string[] {
  try {
    return read({ ...manifest, name: "." }, entry, { unsafe: true, conditions }) || [];
  } catch {
    // The library throws for an entry that is not listed.
    return [];
  }
}

async function fromOutside(pkg: InstalledPackage, subpath: string, conditions: Conditions): Promise<Resolution> {
  const manifest = await manifestOf(pkg);
  if (!manifest.exports) return inPackage(pkg, `.${subpath}`, conditions);
  const targets = targetsOf(exported, manifest, `.${subpath}`, conditions);
  // Some list only one of the two, though a bundler can load either.
  if (targets.length === 0)
    targets.push(...targetsOf(exported, manifest, `.${subpath}`, [...conditions, "import", "require"]));
  let found: Resolution | undefined;
  for (const target of targets) {
    found = await inPackage(pkg, target, conditions);
    if ("pkg" in found) break;
  }
  if (found) return found;
  if (targetsOf(exported, manifest, `.${subpath}`, ["node", "import", "require"]).length > 0)
    return { refusal: `${pkg.name}${subpath} is only for Node, which a capsule does not have`, cause: "node" };
  return missing(`${pkg.name} ${pkg.version} does not export "${pkg.name}${subpath}"`);
}

function notFound(from: PackageFile | undefined, specifier: string): Refusal {
  const name = packageNameOf(specifier);
  if (isNodeModule(specifier)) {
    const subject = from ? `${from.pkg.name} needs "${specifier}" (in ${from.path}). That` : `"${specifier}"`;
    return { refusal: `${subject} is part of Node, which a capsule does not have`, cause: "node" };
  }
  const subject = from ? `${from.pkg.name} needs "${name}", which` : `The package "${name}"`;
  return { refusal: `${subject} is not installed. Run \`npm install ${name}\``, cause: "uninstalled" };
}

async function byName(
  tree: PackageTree,
  from: PackageFile | undefined,
  specifier: string,
  conditions: Conditions,
): Promise<Resolution> {
  const name = packageNameOf(specifier);
  const isSelf = from?.pkg.name === name && Boolean((await manifestOf(from.pkg)).exports);
  const pkg = isSelf ? from?.pkg : await tree.find(name, from?.pkg);
  if (!pkg) return notFound(from, specifier);
  if (!from && !tree.declared.has(name)) {
    const refusal = `"${name}" is installed only because another package needs it. To import it, run \`npm install ${name}\``;
    return { refusal, cause: "undeclared" };
  }
  return fromOutside(pkg, specifier.slice(name.length), conditions);
}

/** The file that an import means, as a bundler finds it. `from` is the importing file, unless that is the app's own. */
export async function resolvePackageImport(
  tree: PackageTree,
  from: PackageFile | undefined,
  specifier: string,
  conditions: Conditions,
): Promise<Resolution> {
  if (!from) return byName(tree, from, specifier, conditions);
  const { pkg, path } = from;
  if (isPathImport(specifier)) return inPackage(pkg, posix.join(posix.dirname(path), specifier), conditions);
  const [target = specifier] = specifier.startsWith("#")
    ? targetsOf(imported, await manifestOf(pkg), specifier, conditions)
    : (await browserMapOf(pkg, conditions)).filter(([name]) => name === specifier).map(([, to]) => to);
  if (target === false) return blank(pkg, specifier);
  const wanted = target === true ? specifier : target;
  if (wanted.startsWith("#")) return missing(`${pkg.name} ${pkg.version} does not define "${specifier}"`);
  return isPathImport(wanted) ? inPackage(pkg, wanted, conditions) : byName(tree, from, wanted, conditions);
}
