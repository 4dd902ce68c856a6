import type { SourceTree } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import type { Profile } from "../protocol/profile.ts";
import { requireCapsuleRoot, uniqueDiagnostics } from "./compile.ts";
import { isScanned, scanForDeploy, scanForRelease } from "./deploy-rules.ts";
import { scanForFrame } from "./frame-rules.ts";
import { buildGraph } from "./graph.ts";
import { CLIENT_ENTRY, capsuleFiles, isTestFile, SERVER_ENTRY } from "./layout.ts";
import { buildTestGraph } from "./test-graph.ts";
import { readText, SourceError } from "./text.ts";
import { type TypeCheck, UNCHECKED_CODE, withTestContext } from "./type-check.ts";

/** The checker's complaints about a module that the import check has already explained. */
const MISSING_MODULE = ["TS2307", "TS2591", "TS2882", "TS2792"];

const inOrder = (a: Diagnostic, b: Diagnostic) =>
  a.path.localeCompare(b.path) || a.line - b.line || a.column - b.column;

/** Syntax, imports, deploy rules, what a frame lacks, and strict types. */
export async function lintCapsule(source: SourceTree, profile: Profile, checkTypes: TypeCheck): Promise<Diagnostic[]> {
  const root = requireCapsuleRoot(source);
  const paths = capsuleFiles(source, root);
  const server = await buildGraph(source, root, root + SERVER_ENTRY, "server");
  const client = await buildGraph(source, root, root + CLIENT_ENTRY, "client");
  const graphs = [server, client];
  const found = [...server.diagnostics, ...client.diagnostics];
  // A test that needs Node is skipped by `tests`, and could not be checked without Node's types.
  const needsNode = new Set<string>();
  for (const path of paths.filter(isTestFile)) {
    const result = await buildTestGraph(source, root, path);
    found.push(...result.diagnostics);
    if (result.nodeImports.length === 0) graphs.push(result);
    else needsNode.add(path);
  }

  if (profile.address === "frame") {
    for (const [path, file] of server.compiled) found.push(...scanForFrame(path, file, "server"));
    for (const [path, file] of client.compiled) found.push(...scanForFrame(path, file, "client"));
  }
  const files = new Map<string, { text: string; version: string }>();
  const reached = new Set(graphs.flatMap(({ texts }) => [...texts.keys()]));
  const isRoot = (path: string) =>
    /\.tsx?$/.test(path) &&
    !needsNode.has(path) &&
    (reached.has(path) || /^(?:server|client|shared)\/|\.d\.ts$/.test(path.slice(root.length)));
  for (const path of paths.filter((path) => /\.(?:[cm]?[jt]s|[jt]sx|json)$/.test(path) || isScanned(root, path))) {
    try {
      const text = await readText(source, path);
      files.set(path, {
        text: isTestFile(path) ? withTestContext(text) : text,
        version: source.files.get(path)?.hash ?? "",
      });
      if (isScanned(root, path))
        found.push(...scanForDeploy(path, text, profile), ...scanForRelease(path, text, profile));
    } catch (error) {
      if (!(error instanceof SourceError)) throw error;
      if (isRoot(path)) found.push(error.diagnostic);
    }
  }

  const roots = [...files.keys()].filter(isRoot);
  const outsideApp = new Set(roots.filter((path) => !server.texts.has(path) && !client.texts.has(path)));
  const typed = await checkTypes({ root, files, roots, outsideApp });
  const sameLine = (a: Diagnostic) => (b: Diagnostic) => a.path === b.path && a.line === b.line;
  const imports = found.filter(({ code }) => code === "import");
  // For a syntax error, the checker's words are the better ones.
  const errors = typed.filter(({ code }) => code !== UNCHECKED_CODE);
  const kept = found.filter((own) => own.code !== undefined || !errors.some(sameLine(own)));
  const fresh = typed.filter((error) => !(MISSING_MODULE.includes(error.code ?? "") && imports.some(sameLine(error))));
  return uniqueDiagnostics([...kept, ...fresh]).sort(inOrder);
}
