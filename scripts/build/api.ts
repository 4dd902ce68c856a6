import { readFileSync, writeFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { type BuildStep, writeGenerated } from "./step.ts";

const OUT = "src/generated/api.ts";

/** A URL, so that this folder's type check, which is Node's, does not follow it into the Worker's. */
const DESCRIBER = new URL("../../src/routes/openapi.ts", import.meta.url).href;

/** What `npx openapi-typescript` prints for a document. */
export async function typesOf(document: object): Promise<string> {
  // It prints with the compiler's JavaScript API, which TypeScript 7 does not have.
  const hooks = registerHooks({
    resolve: (name, context, next) => next(name === "typescript" ? "typescript-isolate" : name, context),
  });
  const generator = await import("openapi-typescript").finally(() => hooks.deregister());
  return generator.astToString(await generator.default(JSON.stringify(document)));
}

/** /openapi.json, and from it the types of the page's and the command line's calls, which cannot see the Worker's own. */
export const api: BuildStep = {
  name: "api",
  inputs: ["package.json", "src/{routes,http,protocol,lib}/**", "scripts/build/api.ts"],
  outputs: [OUT, "src/generated/openapi.ts"],
  async run() {
    const { version } = JSON.parse(readFileSync("package.json", "utf8"));
    const document: { paths: Record<string, object> } = (await import(DESCRIBER)).openApiDocument(version);
    const routes = Object.entries(document.paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `  "${method.toUpperCase()} ${path}": paths["${path}"]["${method}"];\n`),
    );
    writeGenerated("openapi", { OPENAPI: { type: "object", value: document } });
    writeFileSync(OUT, `${await typesOf(document)}export interface routes {\n${routes.join("")}}\n`);
  },
};
