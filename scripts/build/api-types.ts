import ts from "typescript-isolate";
import { compilerOptionsFor, DIALECT_DECLARATIONS } from "../../src/compiler/type-check.ts";
import type { Dialect } from "../../src/protocol/sdk.ts";

const ENTRIES = ["server", "client", "testing"];

const isEmptyInterface = (node: ts.Node) => ts.isInterfaceDeclaration(node) && node.members.length === 0;
const isHidden = (node: ts.Node) =>
  (ts.isClassElement(node) && /^(?:#private|private )/.test(node.getText())) ||
  ts.getJSDocTags(node).some(({ tagName }) => tagName.text === "internal");

/** The statement that declares a name for a whole file. A member, a parameter and a module have none. */
function statementOf(declaration: ts.Node): ts.Node | undefined {
  const node = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  return node.parent && (ts.isSourceFile(node.parent) || ts.isModuleBlock(node.parent)) ? node : undefined;
}

function programOf(declarations: Record<string, string>, dialect: Dialect): ts.Program {
  const { options } = ts.convertCompilerOptionsFromJson(compilerOptionsFor("", "/app", dialect), "/");
  // Names are only followed, so neither the libraries nor Preact are needed.
  const readFile = (name: string) => (/^\/(?:lib|preact)\//.test(name) ? undefined : declarations[name.slice(1)]);
  const host: ts.CompilerHost = {
    ...ts.createCompilerHost(options),
    readFile,
    fileExists: (name) => name === `/${dialect}.ts` || readFile(name) !== undefined,
    directoryExists: undefined,
    getSourceFile(name, version) {
      const entries = ENTRIES.map((entry) => `export * as ${entry} from "${dialect}/${entry}";`).join("");
      const text = name === `/${dialect}.ts` ? entries : readFile(name);
      return text === undefined ? undefined : ts.createSourceFile(name, text, version, true);
    },
  };
  const roots = [`${dialect}.ts`, ...DIALECT_DECLARATIONS[dialect]];
  return ts.createProgram(
    roots.map((path) => `/${path}`),
    options,
    host,
  );
}

/** Each entry as one file: what an app can import, and the types that this mentions. */
function typesOf(declarations: Record<string, string>, dialect: Dialect): [string, string][] {
  const program = programOf(declarations, dialect);
  const checker = program.getTypeChecker();
  const resolved = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const exportsOf = (module: ts.Symbol | undefined) =>
    module ? checker.getExportsOfModule(resolved(module)).filter(({ name }) => !name.startsWith("__")) : [];
  const index = program.getSourceFile(`/${dialect}.ts`);
  const entries = new Map(
    exportsOf(index && checker.getSymbolAtLocation(index)).map((entry) => [entry.name, exportsOf(entry)]),
  );
  const servers = new Set(entries.get("server")?.map(resolved));

  return [...entries].map(([entry, exported]) => {
    const symbols = new Set(exported.map(resolved));
    const borrowed = new Set<string>();
    const texts: string[] = [];
    for (const symbol of symbols) {
      const parts = (symbol.declarations ?? []).filter((part, _, all) => all.length === 1 || !isEmptyInterface(part));
      for (const statement of parts.flatMap((each) => statementOf(each) ?? [])) {
        let text = statement.getFullText();
        const visit = (node: ts.Node): void => {
          if (isHidden(node)) text = text.replace(node.getFullText(), "");
          else ts.forEachChild(node, visit);
          const found = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
          if (found && entry !== "server" && servers.has(resolved(found))) borrowed.add(found.name);
          else if (found) symbols.add(resolved(found));
        };
        visit(statement);
        const isExported = exported.some((each) => each.name === symbol.name && resolved(each) === symbol);
        texts.push(text.replace(/^(?:export )?declare |^export /m, isExported ? "export " : "").trim());
      }
    }
    const renamed = exported.filter((each) => each.name !== resolved(each).name);
    const lines = [
      `// "${dialect}/${entry}". Only what is marked \`export\` can be imported.`,
      ...(borrowed.size > 0 ? [`import type { ${[...borrowed].sort().join(", ")} } from "${dialect}/server";`] : []),
      ...new Set(texts),
      ...renamed.map((each) => `export { ${resolved(each).name} as ${each.name} };`),
    ];
    return [`${dialect}/${entry}`, `${lines.join("\n")}\n`];
  });
}

/** What /docs shows of the declarations, by module. Names that start with `__` and `@internal` members are left out. */
export const apiTypesOf = (declarations: Record<string, string>): Record<string, string> =>
  Object.fromEntries([...typesOf(declarations, "lakebed"), ...typesOf(declarations, "capsule")]);
