import { API } from "typescript/sync";
import { instantiateWasmSync, WasmTransport } from "typescript/wasm";
import { AMBIENT_DECLARATIONS, compilerOptionsFor, type TypeCheck } from "../../src/compiler/type-check.ts";
import { DECLARATIONS } from "../../src/generated/declarations.ts";
import type { Checker } from "./serve-checker.ts";

const APP = "/app/";
const SDK = "/types";
const AMBIENT = `${SDK}/ambient.d.ts`;

/** The product's `TypeCheck`, done by one long-lived instance of TypeScript 7's wasm32-wasip1 build. */
export function createWasmChecker(compiled: WebAssembly.Module): Checker {
  const instance = instantiateWasmSync(compiled);
  const transport = new WasmTransport({ instance, cwd: APP });
  const api = new API({ transport });

  // The standard library is inside the wasm, so only the SDK and Preact are written to its file system.
  for (const [path, text] of Object.entries(DECLARATIONS)) {
    if (!path.startsWith("lib/")) transport.setFile(`${SDK}/${path}`, text);
  }
  transport.setFile(AMBIENT, AMBIENT_DECLARATIONS);

  const check: TypeCheck = async ({ root, files, roots }) => {
    for (const [path, { text }] of files) transport.setFile(APP + path, text);
    const compilerOptions = compilerOptionsFor(SDK, (APP + root).slice(0, -1));
    const config = api.parseJsonConfigFileContent(
      { compilerOptions, files: [AMBIENT, ...roots] },
      { configDirectory: APP },
    );
    const program = api.createProgram(config.fileNames, config.options);
    try {
      const syntax = program.getSyntacticDiagnostics();
      return (syntax.length > 0 ? syntax : program.getSemanticDiagnostics()).map((found) => ({
        path: found.fileName?.replace(APP, "") ?? "",
        line: (found.startPosition?.line ?? 0) + 1,
        column: (found.startPosition?.character ?? 0) + 1,
        severity: "error",
        code: `TS${found.code}`,
        message: found.text,
      }));
    } finally {
      program.dispose();
      for (const path of files.keys()) transport.removeFile(APP + path);
    }
  };

  const { memory } = instance.exports as { memory: WebAssembly.Memory };
  return { check, memoryBytes: () => memory.buffer.byteLength };
}
