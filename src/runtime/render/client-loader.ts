import { CLIENT_MODULES } from "../../generated/browser.ts";
import { RENDER_MODULES } from "../../generated/render.ts";
import type { Chunk, ModuleGraph, ReadContent } from "../../protocol/capsule.ts";
import type { GuestCall } from "../../sandbox/guest-call.ts";
import { loaderOf } from "../modules.ts";

const NAME = "[\\w$]+";

const escaped = (text: string) => text.replace(/[^\w\s]/g, "\\$&");

/** What stands between `import` or `export` and the name, in each static import of it. */
const clausesIn = (code: string, name: string) =>
  Array.from(
    code.matchAll(new RegExp(`\\b(?:import|export)\\b([^;"'()]*)${escaped(JSON.stringify(name))}`, "g")),
    ([, clause = ""]) => clause,
  );

/** The chunks that the app's starting modules import, in the order in which they come to them. */
export function packagesOf({ entry, modules, chunks = [] }: ModuleGraph): string[] {
  const names = new Set([entry]);
  for (const name of chunks.length > 0 ? names : []) {
    const { code = "", imports = [] } = modules.find((module) => module.name === name) ?? {};
    for (const imported of imports) if (clausesIn(code, imported).length > 0) names.add(imported);
  }
  return [...names].filter((name) => chunks.some((chunk) => chunk.name === name));
}

/** A module with each export that the app takes from a chunk, and nothing behind them. */
function absentModule(name: string, { modules }: ModuleGraph): string {
  const names = new Set(["default"]);
  for (const { code } of modules.filter(({ imports }) => imports.includes(name))) {
    for (const clause of clausesIn(code, name)) {
      for (const [, imported = ""] of clause.matchAll(new RegExp(`[{,]\\s*(${NAME})`, "g"))) names.add(imported);
      const namespace = new RegExp(`\\*\\s*as\\s+(${NAME})`).exec(clause)?.[1];
      const members = namespace ? code.matchAll(new RegExp(`${escaped(namespace)}\\.([a-zA-Z_$][\\w$]*)`, "g")) : [];
      for (const [, member = ""] of members) names.add(member);
    }
  }
  const exports = [...names].map((exported) => `absent as ${exported}`);
  return `import { absent } from "lakebed/internal/absent"; export { ${exports.join(", ")} };`;
}

/** A guest runs a module once, so for each page the app's modules have new names. */
export const inRound = (name: string, round: number): string => (round === 0 ? name : `${name}?round=${round}`);

export const withoutRounds = (text: string): string => text.replace(/\?round=\d+/g, "");

/** Loads the app's modules and the SDK, with the chunks named in `absent` left out. */
export function appLoaderOf(client: ModuleGraph, absent: ReadonlySet<string>, round: number): GuestCall["load"] {
  const loadSdk = loaderOf(client, { ...CLIENT_MODULES, ...RENDER_MODULES });
  const own = new Map(client.modules.map((module) => [module.name, module]));
  return (name) => {
    const module = own.get(withoutRounds(name));
    if (!module) return absent.has(name) ? absentModule(name, client) : (loadSdk(name) ?? loadLazily(name));
    let { code } = module;
    for (const imported of module.imports.filter((other) => own.has(other)))
      code = code.replaceAll(JSON.stringify(imported), () => JSON.stringify(inRound(imported, round)));
    return code;
  };
}

/** What only `import()` reaches never arrives on the server. */
export const loadLazily: GuestCall["load"] = () => "await new Promise(() => {});";

/** These chunks and all that they import. */
function closureOf({ chunks = [] }: ModuleGraph, first: string[]): Chunk[] {
  const names = new Set(first);
  for (const name of names)
    for (const imported of chunks.find((chunk) => chunk.name === name)?.imports ?? []) names.add(imported);
  return chunks.filter(({ name }) => names.has(name));
}

/** The fewest of these packages without which the others fit in `maxBytes`. */
export function largestPackagesOf(client: ModuleGraph, names: string[], maxBytes: number): string[] {
  const bytesOf = (some: string[]) => closureOf(client, some).reduce((sum, { size }) => sum + size, 0);
  const kept = names.toSorted((a, b) => bytesOf([a]) - bytesOf([b]));
  while (bytesOf(kept) > maxBytes) kept.pop();
  return names.filter((name) => !kept.includes(name));
}

/** The code of a chunk and of those that it imports, by name, but for those in `loaded`. */
export async function readChunks(
  client: ModuleGraph,
  first: string,
  loaded: ReadonlySet<string>,
  read: ReadContent,
): Promise<Map<string, string>> {
  const code = new Map<string, string>();
  for (const { name, hash } of closureOf(client, [first]))
    if (!loaded.has(name)) code.set(name, new TextDecoder().decode(await read(hash)));
  return code;
}
