import { serveChecker } from "./serve-checker.ts";

export default serveChecker(async () => {
  const { typeCheckFor } = await import("../../src/compiler/typescript.ts");
  return { check: typeCheckFor("spike"), memoryBytes: () => 0 };
});
