import { serveChecker } from "./serve-checker.ts";
import compiled from "./tsc.wasm";
import { createWasmChecker } from "./wasm-checker.ts";

export default serveChecker(async () => createWasmChecker(compiled));
