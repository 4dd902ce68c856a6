import { CLIENT_MODULES, PAGE_SCRIPTS } from "../generated/browser.ts";
import { sha256Hex } from "../lib/digest.ts";
import type { AddressKind } from "../protocol/addresses.ts";
import type { ClientBundle } from "../protocol/frame.ts";
import { codeInFrame, endpointPathsOf } from "./client-bundle.ts";
import { chunkListOf, encodeName, startingModulesOf } from "./client-chunks.ts";
import type { Build } from "./releases.ts";

export const FILES_ROUTE = "__lakebed/files/";

const STYLES = "styles.css";
const SITE_SCRIPT = "site.js";

/** A live app's client as separate files. Each path holds a hash, so a browser downloads only what a release changed. */
export interface ClientFiles {
  /** With a path from the app's root in place of each module's code, and of the CSS. */
  index: ClientBundle;
  /** For an import map: the path of every module and chunk, by name. */
  imports: Record<string, string>;
  /** The paths that a page should ask for at once. */
  preloads: string[];
  /** What starts the app at a host of its own. */
  siteScript: string;
  /** By hash. */
  contents: Map<string, { text: string; type: string }>;
}

async function filesOf(build: Build, kind: AddressKind): Promise<ClientFiles> {
  const { client, css } = build.capsule;
  const contents: ClientFiles["contents"] = new Map();
  function pathOf(name: string, text: string, type = "text/javascript"): string {
    const hash = sha256Hex(type + text).slice(0, 20);
    contents.set(hash, { text, type });
    return `${FILES_ROUTE}${hash}/${encodeName(name)}`;
  }
  const modules = Object.fromEntries(Object.entries(CLIENT_MODULES).map(([name, code]) => [name, pathOf(name, code)]));
  for (const module of client.modules)
    modules[module.name] = pathOf(module.name, kind === "frame" ? await codeInFrame(module) : module.code);
  const chunks = chunkListOf(client);
  const imports = { ...modules, ...Object.fromEntries(chunks?.map(({ name, path }) => [name, path]) ?? []) };
  // The app's lazy modules too, since only the current release serves those.
  const preloaded = new Set([...startingModulesOf(client), ...client.modules.map(({ name }) => name)]);
  const preloads = [...preloaded].flatMap((name) => imports[name] ?? []);
  const index = {
    title: build.manifest.name,
    entry: client.entry,
    modules,
    chunks,
    css: pathOf(STYLES, css, "text/css"),
    endpoints: endpointPathsOf(build),
  };
  return { index, imports, preloads, siteScript: pathOf(SITE_SCRIPT, PAGE_SCRIPTS.site), contents };
}

const known = { origin: new WeakMap<Build, ClientFiles>(), frame: new WeakMap<Build, ClientFiles>() };

export async function clientFilesOf(build: Build, kind: AddressKind): Promise<ClientFiles> {
  const files = known[kind].get(build) ?? (await filesOf(build, kind));
  known[kind].set(build, files);
  return files;
}
