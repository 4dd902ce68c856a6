import { CLIENT_MODULES } from "../generated/browser.ts";
import { SERVER_MODULES } from "../generated/guest.ts";
import { MODULE_PREFIX, type ModuleGraph, type SourceTree } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { ManifestError } from "../protocol/manifest.ts";
import { BARE_IMPORTS } from "../protocol/sdk.ts";
import { GuestError, missingExportIn } from "../sandbox/errors.ts";
import { appFaultOf } from "./faults.ts";
import { locate, type Position, packagesIn, withPackage } from "./modules.ts";

const pathOf = (module: string) => module.slice(MODULE_PREFIX.length);
const word = (name: string) => `(?<![\\w$])${name.replace(/\W/g, "\\$&")}(?![\\w$])`;

/** For a name that a `lakebed/*` module lacks. The bundle of its `capsule/*` module ends in a list of what that adds. */
function adviceToMoveUp(module: string, name: string): string {
  const wider = module.replace(/^lakebed\//, "capsule/");
  const code = SERVER_MODULES[wider] ?? CLIENT_MODULES[wider];
  const [, list = ""] = /export\s*\{([^}]*)\};?\s*$/.exec(code ?? "") ?? [];
  if (!list.split(",").some((entry) => entry.trim().split(" ").at(-1) === name)) return "";
  return `. Only ${wider} has it, and Lakebed cannot host an app that imports that: see /docs/dialects.md`;
}

/** In the first of these modules that has them, where the last of the names follows the others. */
async function search(source: SourceTree, modules: string[], names: string[]): Promise<Position | undefined> {
  for (const path of modules.map(pathOf).filter((name) => /\.[jt]sx?$/.test(name))) {
    const text = new TextDecoder().decode(await source.read(path));
    let offset = 0;
    for (const name of names) {
      const found = text.slice(offset).search(word(name));
      offset = found < 0 ? Number.NaN : offset + found;
    }
    if (Number.isNaN(offset)) continue;
    const lines = text.slice(0, offset).split("\n");
    return { path, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
  }
  return undefined;
}

/**
 * A failure of running code, at the place in the project's files that is to blame. `handler` is the one that ran.
 * What the app is not to blame for is thrown again.
 */
export async function explain(
  thrown: unknown,
  graph: ModuleGraph,
  source: SourceTree,
  handler?: string,
): Promise<Diagnostic[]> {
  const error = appFaultOf(thrown);
  const all = graph.modules.map(({ name }) => name);
  const at = (position: Position | undefined, message: string): Diagnostic => ({
    ...(position ?? { path: pathOf(graph.entry), line: 1, column: 1 }),
    severity: "error",
    message,
  });
  if (error instanceof ManifestError) {
    return Promise.all(
      error.flaws.map(async ({ names, message }) => at(await search(source, all, names.slice(1)), message)),
    );
  }
  const { missing, module } = missingExportIn(error);
  if (missing && module) {
    const isSdk = BARE_IMPORTS.test.includes(module);
    const importers = graph.modules
      .filter(({ imports }) => imports.some((name) => (isSdk ? name === module : name.startsWith(module))))
      .map(({ name }) => name);
    const position = await search(source, importers, [missing === "default" ? "import" : missing]);
    const advice = adviceToMoveUp(module, missing);
    return [
      at(position, `${isSdk ? module : module.replace(MODULE_PREFIX, "")} has no export named "${missing}"${advice}`),
    ];
  }
  // QuickJS finds this after it has parsed the module, and gives it no place.
  const undeclared = /^exported variable '(.+)' does not exist$/.exec(error.message)?.[1];
  if (undeclared) {
    const exporters = graph.modules.filter(({ code }) =>
      new RegExp(`\\bexport\\s*\\{[^}]*${word(undeclared)}`).test(code),
    );
    const position = await search(
      source,
      exporters.map(({ name }) => name),
      ["export", undeclared],
    );
    return [at(position, `"${undeclared}" is exported, but this file does not declare it`)];
  }
  const stack = error instanceof GuestError ? error.guestStack : "";
  // A package that fails as it loads has none of the app's lines on its stack, so its import stands for it.
  const name = handler ?? packagesIn(stack, graph)?.[0];
  const position = locate(stack, graph) ?? (name ? await search(source, all, [name]) : undefined);
  const kind = error instanceof GuestError && error.guestName !== "Error" ? `${error.guestName}: ` : "";
  return [at(position, withPackage(kind + error.message, stack, graph))];
}
