import type { SourceTree } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { BUDGETS, type Profile } from "../protocol/profile.ts";
import { buildApp, uniqueDiagnostics } from "./compile.ts";
import { scanForDatabaseHabits } from "./database-rule.ts";
import { isScanned, scanForLakebed, scanForLegacyCalls } from "./deploy-rules.ts";
import { leftoverImports } from "./dialect.ts";
import { scanForFetch } from "./fetch-rule.ts";
import { scanForFrame } from "./frame-rules.ts";
import type { GraphResult } from "./graph.ts";
import { capsuleFiles, isScript, isTestFile, resolveImport } from "./layout.ts";
import { scanForReactHabits } from "./react-habits.ts";
import { scanForMissingGlobals } from "./server-globals.ts";
import { scanForOldTailwind } from "./tailwind-rule.ts";
import { buildTestGraph } from "./test-graph.ts";
import { readText, SourceError } from "./text.ts";
import { type TypeCheck, UNCHECKED_CODE, withTestContext } from "./type-check.ts";

/** The checker's complaints about a module that the import check has already explained. */
const MISSING_MODULE = ["TS2307", "TS2591", "TS2882", "TS2792"];

const inOrder = (a: Diagnostic, b: Diagnostic) =>
  a.path.localeCompare(b.path) || a.line - b.line || a.column - b.column;

/** Only a warning where a released app passed without it, and in a file whose code may be the client's alone. */
function missingGlobals(server: GraphResult, client: GraphResult): Diagnostic[] {
  return [...server.compiled].flatMap(([path, file]) => {
    const severity = server.graph.dialect === "lakebed" || client.compiled.has(path) ? "warning" : "error";
    return scanForMissingGlobals(file).map((found): Diagnostic => ({ path, ...found, severity, code: "global" }));
  });
}

const databaseHabits = ({ compiled }: GraphResult): Diagnostic[] =>
  [...compiled].flatMap(([path, file]) =>
    scanForDatabaseHabits(file).map((found): Diagnostic => ({ path, ...found, severity: "warning", code: "database" })),
  );

/** Syntax, imports, the rules of the target and of the dialect, what silently does nothing, and strict types. */
export async function lintCapsule(source: SourceTree, profile: Profile, checkTypes: TypeCheck): Promise<Diagnostic[]> {
  const { dialect, lakebed } = profile;
  const { root, server, client, diagnostics: found } = await buildApp(source, profile);
  const paths = capsuleFiles(source, root);
  const graphs = [server, client];
  if (dialect === "capsule" && !lakebed) found.push(...leftoverImports(graphs));
  // A test that needs Node is skipped by `tests`, and could not be checked without Node's types.
  const needsNode = new Set<string>();
  for (const path of paths.filter(isTestFile)) {
    const result = await buildTestGraph(source, root, path, dialect);
    found.push(...result.diagnostics);
    if (result.nodeImports.length === 0) graphs.push(result);
    else needsNode.add(path);
  }

  if (BUDGETS[dialect].other.fetchRefusal)
    found.push(...scanForFetch(server, (importer, specifier) => resolveImport(source, root, importer, specifier)));
  if (profile.address === "frame") {
    for (const [path, file] of server.compiled) found.push(...scanForFrame(path, file, "server"));
    for (const [path, file] of client.compiled) found.push(...scanForFrame(path, file, "client"));
  }
  found.push(...scanForReactHabits(client), ...scanForOldTailwind(client));
  const files = new Map<string, { text: string; version: string }>();
  const hints: Diagnostic[] = [];
  const reached = new Set(graphs.flatMap(({ texts }) => [...texts.keys()]));
  const isRoot = (path: string) =>
    /\.tsx?$/.test(path) &&
    !needsNode.has(path) &&
    (reached.has(path) || /^(?:server|client|shared)\/|\.d\.ts$/.test(path.slice(root.length)));
  for (const path of paths.filter((path) => isScript(path) || isScanned(root, path))) {
    try {
      const text = await readText(source, path);
      files.set(path, {
        text: isTestFile(path) ? withTestContext(text) : text,
        version: source.files.get(path)?.hash ?? "",
      });
      if (!isScanned(root, path)) continue;
      if (lakebed) found.push(...scanForLakebed(path, text, lakebed));
      else hints.push(...scanForLegacyCalls(path, text));
    } catch (error) {
      if (!(error instanceof SourceError)) throw error;
      if (isRoot(path)) found.push(error.diagnostic);
    }
  }

  const roots = [...files.keys()].filter(isRoot);
  const outsideApp = new Set(roots.filter((path) => !server.texts.has(path) && !client.texts.has(path)));
  const typed = await checkTypes({ root, dialect, files, roots, outsideApp });
  const sameLine = (a: Diagnostic) => (b: Diagnostic) => a.path === b.path && a.line === b.line;
  const imports = found.filter(({ code }) => code === "import");
  // For a syntax error, the checker's words are the better ones.
  const errors = typed.filter(({ code }) => code !== UNCHECKED_CODE);
  const kept = found.filter((own) => own.code !== undefined || !errors.some(sameLine(own)));
  const fresh = typed.filter((error) => !(MISSING_MODULE.includes(error.code ?? "") && imports.some(sameLine(error))));
  // An app may have a `.limit()` of its own, so a hint stands only beside an error.
  const explaining = hints.filter(
    (hint) =>
      errors.some(sameLine(hint)) && !errors.some((error) => sameLine(hint)(error) && error.message === hint.message),
  );
  const untyped = databaseHabits(server).filter(
    (own) => ![...errors, ...kept].some((other) => sameLine(own)(other) && other.message === own.message),
  );
  // The checker has already named what a browser lacks too.
  const missing = missingGlobals(server, client).filter(
    (own) => !errors.some((error) => sameLine(own)(error) && error.column === own.column),
  );
  return uniqueDiagnostics([...kept, ...fresh, ...explaining, ...untyped, ...missing]).sort(inOrder);
}
