// Whether a package is of any use to an app, judged by what its entry reaches.
import { MIB, withMemory } from "../lib/memory.ts";
import type { PackageTree } from "../protocol/packages.ts";
import type { Side } from "../protocol/sdk.ts";
import type { Ask } from "./packages/asks.ts";
import { isRefusal } from "./packages/bindings.ts";
import { linkPackages } from "./packages/link.ts";
import { Loader, type Source, TooLarge } from "./packages/loader.ts";
import { manifestOf } from "./packages/manifest.ts";

const LEASE_BYTES = 4 * MIB;
/** A package for Node shows it within a few files, and a set of icons has thousands. */
const MAX_FILES_LOOKED_AT = 24;
const EXPORTS_TRIED = 4;
const OTHER_PLATFORM = /\b(?:browser|web|client|edge|worker)\b/;

/** An app gets only the parts of an ES module that it imports. So one with no chief export may be of use in part. */
function mainExports(packageName: string, names: string[]): string[] {
  const own = packageName.replace(/.*\/|\W/g, "").toLowerCase();
  const chief = names.find((name) => name === "default" || name.toLowerCase() === own);
  return chief ? [chief] : names.slice(0, EXPORTS_TRIED);
}

/** What to link in order to be sure, or nothing when no file near the entry names a part of Node. */
async function suspicion(loader: Loader, specifier: string): Promise<Ask[]> {
  const entry = await loader.find(undefined, specifier);
  const whole: Ask = { specifier, kind: "lazy", name: "" };
  if (isRefusal(entry)) return entry.cause === "node" ? [whole] : [];
  const reached = new Set<Source>([entry]);
  for (const source of reached) {
    const { requests, parts } = source.script;
    const required = parts.flatMap(({ calls }) => calls).filter((call) => !call.isGuarded && !call.isDynamic);
    for (const next of [...requests, ...required.map((call) => call.specifier)]) {
      if (reached.size >= MAX_FILES_LOOKED_AT && next.startsWith(".")) continue;
      const found = await loader.find(source, next, !requests.includes(next));
      if (!isRefusal(found)) {
        if (reached.size < MAX_FILES_LOOKED_AT) reached.add(found);
      } else if (found.cause === "node") {
        const names = entry.script.isCommon ? [] : mainExports(specifier, [...entry.script.exports.keys()]);
        return names.length > 0 ? names.map((name) => ({ specifier, kind: "name", name })) : [whole];
      }
    }
  }
  return [];
}

async function reasonOn(tree: PackageTree, side: Side, name: string): Promise<string | undefined> {
  const asks = await withMemory(LEASE_BYTES, (lease) => suspicion(new Loader(tree, side, lease), name)).catch(
    // The build tells of that, if the app imports so much.
    (error) => (error instanceof TooLarge ? [] : Promise.reject(error)),
  );
  let reason: string | undefined;
  for (const ask of asks) {
    const problem = (await linkPackages(tree, side, [ask])).problems.find(({ cause }) => cause === "node");
    if (!problem) return undefined;
    reason ??= problem.refusal;
  }
  return reason;
}

/** Why neither the client nor the server could import it, where the cause is Node or native code. */
export async function whyNeedsNode(tree: PackageTree, name: string): Promise<string | undefined> {
  const reason = await reasonOn(tree, "client", name);
  const pkg = reason && (await tree.find(name));
  if (!pkg) return undefined;
  const entries = Object.keys(Object((await manifestOf(pkg)).exports));
  if (entries.some((entry) => entry.startsWith("./") && OTHER_PLATFORM.test(entry))) return undefined;
  return (await reasonOn(tree, "server", name)) && reason;
}
