import * as ts from "typescript-isolate";
import { reading } from "./meter.ts";
import { syntaxErrorOf } from "./syntax.ts";

/** TypeScript's own, slower transform, for the few files that sucrase would get wrong. */
export function transpile(path: string, text: string): { code: string; mappings: string } {
  const { outputText, sourceMapText, diagnostics } = reading(text, () =>
    ts.transpileModule(text, {
      fileName: path.endsWith("x") ? "file.tsx" : "file.ts",
      reportDiagnostics: true,
      compilerOptions: {
        target: ts.ScriptTarget.ES2022,
        module: ts.ModuleKind.ESNext,
        jsx: ts.JsxEmit.ReactJSX,
        jsxImportSource: "preact",
        sourceMap: true,
      },
    }),
  );
  const [first] = diagnostics ?? [];
  if (first) throw syntaxErrorOf(path, text, first);
  return {
    code: outputText.replace(/\/\/# sourceMappingURL=\S+$/, ""),
    mappings: JSON.parse(sourceMapText ?? "{}").mappings,
  };
}
