import { Pace } from "../lib/pace.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import { CLIENT_ENTRY, isPathImport, isScript, resolveImport, SERVER_ENTRY, STYLES_ENTRY } from "./layout.ts";
import { packageNameOf } from "./packages/resolve.ts";
import { readText, SourceError } from "./text.ts";
import { transformFile } from "./transform.ts";

const CSS_IMPORT = /(?:@import\s*|url\(\s*)["']?([^"'\s()]+)/g;

async function specifiersIn(source: SourceTree, path: string): Promise<string[]> {
  const hash = source.files.get(path)?.hash;
  if (hash === undefined || !(isScript(path) || path.endsWith(".css"))) return [];
  try {
    const text = await readText(source, path);
    if (!isScript(path)) return Array.from(text.matchAll(CSS_IMPORT), ([, specifier = ""]) => specifier);
    return (await transformFile(path, hash, text)).imports.map(({ specifier }) => specifier);
  } catch (error) {
    // The build tells of a broken file.
    if (error instanceof SourceError) return [];
    throw error;
  }
}

/** The names of the packages that an app's entries reach, installed or not. A repository's other files do not count. */
export async function importedPackages(source: SourceTree, root: string): Promise<Set<string>> {
  const names = new Set<string>();
  const paths = new Set([SERVER_ENTRY, CLIENT_ENTRY, STYLES_ENTRY].map((entry) => root + entry));
  const pace = new Pace();
  for (const path of paths) {
    const specifiers = await specifiersIn(source, path);
    for (const specifier of specifiers) {
      const mayBeOwn = isPathImport(specifier) || path.endsWith(".css");
      const own = mayBeOwn && resolveImport(source, root, path, specifier);
      if (own) paths.add(own);
      else if (!isPathImport(specifier)) names.add(packageNameOf(specifier));
    }
    await pace.spend(0.01 * (1 + specifiers.length));
  }
  return names;
}
