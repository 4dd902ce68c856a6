import { Pace } from "../lib/pace.ts";
import type { SourceTree } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { BUDGETS, type Profile } from "../protocol/profile.ts";
import { buildApp, uniqueDiagnostics } from "./compile.ts";
import { scanForDatabaseHabits } from "./database-rule.ts";
import { packageTypesFor } from "./declarations/package-types.ts";
import { isScanned, scanForLakebed, scanForLegacyCalls } from "./deploy-rules.ts";
import { leftoverImports } from "./dialect.ts";
import { scanForFetch } from "./fetch-rule.ts";
import { scanForFrame } from "./frame-rules.ts";
import { type GraphResult, importDiagnostic } from "./graph.ts";
import { capsuleFiles, isScript, isTestFile, resolveImport } from "./layout.ts";
import { scanForReactHabits } from "./react-habits.ts";
import { inEachFile } from "./scan.ts";
import { scanForMissingGlobals } from "./server-globals.ts";
import { scanForSignIn } from "./sign-in-rule.ts";
import { scanForOldTailwind } from "./tailwind-rule.ts";
import { buildTestGraph } from "./test-graph.ts";
import { readText, SourceError } from "./text.ts";
import { type TypeCheck, UNCHECKED_CODE, withTestContext } from "./type-check.ts";

/** The checker's complaints about a module that the import check has already explained. */
const MISSING_MODULE = ["TS2307", "TS2591", "TS2882", "TS2792"];

/** Its complaints about code that would be right if a package had types. */
const FOLLOWS_FROM_ANY = ["TS7006", "TS7031", "TS2347", "TS2503", "TS2694"];

const inOrder = (a: Diagnostic, b: Diagnostic) =>
  a.path.localeCompare(b.path) || a.line - b.line || a.column - b.column;

/** Only a warning where a released app passed without it, and in a file whose code may be the client's alone. */
function missingGlobals(server: GraphResult, client: GraphResult): Promise<Diagnostic[]> {
  return inEachFile(server.compiled, async (file, path) => {
    const severity = server.graph.dialect === "lakebed" || client.compiled.has(path) ? "warning" : "error";
    return (await scanForMissingGlobals(file)).map((found) => ({ ...found, severity, code: "global" }));
  });
}

const databaseHabits = ({ compiled, graph }: GraphResult): Promise<Diagnostic[]> =>
  inEachFile(compiled, async (file) =>
    (await scanForDatabaseHabits[graph.dialect](file)).map((found) => ({
      ...found,
      severity: "warning",
      code: "database",
    })),
  );

/** Gives those of `diagnostics` that are on the same line as another. */
function byLine(diagnostics: Diagnostic[]): (other: Diagnostic) => Diagnostic[] {
  const lineOf = ({ path, line }: Diagnostic) => `${line} ${path}`;
  const lines = Map.groupBy(diagnostics, lineOf);
  return (other) => lines.get(lineOf(other)) ?? [];
}

/** Syntax, imports, the rules of the target and of the dialect, what silently does nothing, and strict types. */
export async function lintCapsule(source: SourceTree, profile: Profile, checkTypes: TypeCheck): Promise<Diagnostic[]> {
  const { dialect, lakebed } = profile;
  const { root, server, client, diagnostics: found } = await buildApp(source, profile);
  const paths = capsuleFiles(source, root);
  const graphs = [server, client];
  if (dialect === "capsule" && !lakebed)
    found.push(...leftoverImports(graphs), ...(await scanForSignIn(server, client)));
  // A test that needs Node is skipped by `tests`, and could not be checked without Node's types.
  const needsNode = new Set<string>();
  for (const path of paths.filter(isTestFile)) {
    const result = await buildTestGraph(source, root, path, dialect);
    found.push(...result.diagnostics);
    if (result.nodeImports.length === 0) graphs.push(result);
    else needsNode.add(path);
  }

  if (BUDGETS[dialect].other.fetchRefusal)
    found.push(
      ...(await scanForFetch(server, (importer, specifier) => resolveImport(source, root, importer, specifier))),
    );
  if (profile.address === "frame")
    found.push(...(await scanForFrame(server.compiled, "server")), ...(await scanForFrame(client.compiled, "client")));
  found.push(...(await scanForReactHabits(client)), ...(await scanForOldTailwind(client)));
  const files = new Map<string, { text: string; version: string }>();
  const pace = new Pace();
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
      await pace.spend(text.length / 50_000);
      if (lakebed) found.push(...scanForLakebed(path, text, lakebed));
      else hints.push(...scanForLegacyCalls(path, text));
    } catch (error) {
      if (!(error instanceof SourceError)) throw error;
      if (isRoot(path)) found.push(error.diagnostic);
    }
  }

  const roots = [...files.keys()].filter(isRoot);
  const outsideApp = new Set(roots.filter((path) => !server.texts.has(path) && !client.texts.has(path)));
  const checked = [...new Set([...reached, ...roots])];
  const packages = await packageTypesFor(
    source,
    checked.map((path) => files.get(path)?.text ?? ""),
  );
  const all = await checkTypes({ root, dialect, files, roots, packages, imported: [...reached], outsideApp });
  const importsUntyped = (path: string) =>
    packages?.untyped.some((specifier) => files.get(path)?.text.includes(specifier));
  const typed = all.filter(({ path, code = "" }) => !(FOLLOWS_FROM_ANY.includes(code) && importsUntyped(path)));
  for (const name of packages?.tooLarge ?? []) {
    const [path = "", { text = "" } = {}] =
      [...files].find(([, { text }]) => text.includes(`"${name}`) || text.includes(`'${name}`)) ?? [];
    const message = `The types of ${name} pass the checker's budget for packages, so its uses are not checked`;
    found.push({ ...importDiagnostic(path, text, name, message), severity: "warning", code: "package-types" });
  }
  const importsBeside = byLine(found.filter(({ code }) => code === "import"));
  // For a syntax error, the checker's words are the better ones.
  const errorsBeside = byLine(typed.filter(({ code }) => code !== UNCHECKED_CODE));
  const kept = found.filter((own) => own.code !== undefined || errorsBeside(own).length === 0);
  const fresh = typed.filter(
    (error) => !(MISSING_MODULE.includes(error.code ?? "") && importsBeside(error).length > 0),
  );
  // An app may have a `.limit()` of its own, so a hint stands only beside an error.
  const explaining = hints.filter(
    (hint) => errorsBeside(hint).length > 0 && !errorsBeside(hint).some(({ message }) => message === hint.message),
  );
  const keptBeside = byLine(kept);
  const untyped = (await databaseHabits(server)).filter(
    (own) => ![...errorsBeside(own), ...keptBeside(own)].some(({ message }) => message === own.message),
  );
  // The checker has already named what a browser lacks too.
  const missing = (await missingGlobals(server, client)).filter(
    (own) => !errorsBeside(own).some(({ column }) => column === own.column),
  );
  return uniqueDiagnostics([...kept, ...fresh, ...explaining, ...untyped, ...missing]).sort(inOrder);
}
