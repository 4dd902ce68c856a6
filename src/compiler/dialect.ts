import type { SourceTree } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { CAPSULE_MODULES, type Dialect } from "../protocol/sdk.ts";
import { type GraphResult, importDiagnostic } from "./graph.ts";
import { CLIENT_ENTRY, findCapsuleRoot, isPathImport, isScript, resolveImport, SERVER_ENTRY } from "./layout.ts";
import { readText, SourceError } from "./text.ts";
import { transformFile } from "./transform.ts";

const IMPORT = /\b(?:from|import)[\s(]*["']([^"'\n]+)["']/g;

const isCapsuleModule = (specifier: string) => Object.values(CAPSULE_MODULES).includes(specifier);

/** A file that does not compile is read as text, so that a syntax error does not change the dialect too. */
async function specifiersIn(source: SourceTree, path: string): Promise<string[]> {
  let text = "";
  try {
    text = await readText(source, path);
    const { imports } = await transformFile(path, source.files.get(path)?.hash ?? "", text);
    return imports.map(({ specifier }) => specifier);
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    return Array.from(text.matchAll(IMPORT), ([, specifier = ""]) => specifier);
  }
}

/** One import of `capsule/*` in the code that ships decides for the whole app. Tests, types and unused files do not. */
export async function dialectOf(source: SourceTree): Promise<Dialect> {
  const root = findCapsuleRoot(source) ?? "";
  const paths = new Set([root + SERVER_ENTRY, root + CLIENT_ENTRY].filter((path) => source.files.has(path)));
  for (const path of paths) {
    const specifiers = await specifiersIn(source, path);
    if (specifiers.some(isCapsuleModule)) return "capsule";
    for (const specifier of specifiers.filter(isPathImport)) {
      const imported = resolveImport(source, root, path, specifier);
      if (imported && isScript(imported)) paths.add(imported);
    }
  }
  return "lakebed";
}

function importsOf(graphs: GraphResult[], isWanted: (specifier: string) => boolean) {
  return graphs.flatMap(({ compiled, texts }) =>
    [...compiled].flatMap(([path, { imports }]) =>
      imports
        .filter(({ specifier }) => isWanted(specifier))
        .map(({ specifier }) => ({ path, text: texts.get(path) ?? "", specifier })),
    ),
  );
}

/** One error, however many files import `capsule/*`, since they have one cause. */
export function refuseForLakebed(graphs: GraphResult[]): Diagnostic[] {
  const sites = importsOf(graphs, isCapsuleModule);
  const [first] = sites;
  if (!first) return [];
  const paths = [...new Set(sites.map(({ path }) => path))].join(", ");
  const message = `The target is Lakebed, which does not have capsule/*. Import lakebed/* instead in ${paths}, or deploy with --target builtin`;
  return [{ ...importDiagnostic(first.path, first.text, first.specifier, message), code: "deploy" }];
}

/** The same for a server's packages. It was built without them, so each is among its diagnostics. */
export function refuseServerPackages(server: GraphResult): GraphResult {
  const refused = [...server.packages].filter(([, { cause }]) => cause === "uninstalled");
  const [first] = refused;
  if (!first) return server;
  const names = [...new Set(refused.map(([, { specifier }]) => `"${specifier}"`))].join(", ");
  const message = `The target is Lakebed, whose servers cannot import packages. Do without ${names} on the server, or deploy with --target builtin`;
  const others = server.diagnostics.filter((found) => server.packages.get(found)?.cause !== "uninstalled");
  return { ...server, diagnostics: [{ ...first[0], message }, ...others] };
}

/** In an app that has moved up, such an import works, but suggests rules that no longer hold. */
export function leftoverImports(graphs: GraphResult[]): Diagnostic[] {
  return importsOf(graphs, (specifier) => /^lakebed\/(?:server|client)$/.test(specifier)).map(
    ({ path, text, specifier }) => {
      const message = `This app imports capsule/* elsewhere, so all of it runs in that dialect. Import "${specifier.replace("lakebed", "capsule")}" here too`;
      return { ...importDiagnostic(path, text, specifier, message), severity: "warning", code: "dialect" };
    },
  );
}
