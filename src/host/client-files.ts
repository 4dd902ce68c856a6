import { CLIENT_MODULES, JOINED_SDKS, PAGE_SCRIPTS } from "../generated/browser.ts";
import { sha256Hex } from "../lib/digest.ts";
import type { AddressKind } from "../protocol/addresses.ts";
import type { ClientBundle } from "../protocol/frame.ts";
import { JOINED_SDK, SIGN_IN_MODULE } from "../protocol/sdk.ts";
import { codeInFrame, servedPathsOf } from "./client-bundle.ts";
import { chunkListOf, encodeName, startingModulesOf } from "./client-chunks.ts";
import type { Build } from "./releases.ts";

export const FILES_ROUTE = "__lakebed/files/";

const STYLES = "styles.css";
const SITE_SCRIPT = "site.js";

/** A live app's client as separate files. Each path holds a hash, so a browser downloads only what a release changed. */
export interface ClientFiles {
  /** With a path from the app's root in place of each module's code, and of the CSS. */
  index: ClientBundle;
  /** The import map of a page at the app's own host. */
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
  const starting = startingModulesOf(client);
  // Loading compat changes how Preact behaves.
  const { code, facades } = JOINED_SDKS[starting.includes("preact/compat") ? "withCompat" : "plain"];
  const modules: Record<string, string> = { [JOINED_SDK]: pathOf(JOINED_SDK, code) };
  // A frame's trusted page downloads all that is listed. Nothing lists what a chunk imports with `import()`.
  const used = startingModulesOf(
    client,
    client.modules.flatMap(({ imports }) => imports),
  );
  for (const [name, text] of Object.entries(CLIENT_MODULES)) {
    // Each is served, since an older release's page may ask for it.
    const path = pathOf(name, text);
    const mayBeAsked = name !== SIGN_IN_MODULE && (kind === "origin" || client.chunks?.length);
    if (!facades[name] && (mayBeAsked || used.includes(name))) modules[name] = path;
  }
  for (const module of client.modules)
    modules[module.name] = pathOf(module.name, kind === "frame" ? await codeInFrame(module) : module.code);
  const chunks = chunkListOf(client);
  const paths = { ...modules, ...Object.fromEntries(chunks?.map(({ name, path }) => [name, path]) ?? []) };
  const imports = Object.fromEntries([
    ...Object.entries(paths).map(([name, path]) => [name, `/${path}`]),
    ...Object.entries(facades).map(([name, text]) => [name, `data:text/javascript,${text}`]),
  ]);
  // The app's lazy modules too, since only the current release serves those.
  const preloaded = new Set([JOINED_SDK, ...starting, ...client.modules.map(({ name }) => name)]);
  const preloads = [...preloaded].flatMap((name) => paths[name] ?? []);
  const index = {
    title: build.manifest.name,
    entry: client.entry,
    modules,
    facades,
    chunks,
    css: pathOf(STYLES, css, "text/css"),
    endpoints: servedPathsOf(build),
  };
  return { index, imports, preloads, siteScript: pathOf(SITE_SCRIPT, PAGE_SCRIPTS.site), contents };
}

const known = { origin: new WeakMap<Build, ClientFiles>(), frame: new WeakMap<Build, ClientFiles>() };

export async function clientFilesOf(build: Build, kind: AddressKind): Promise<ClientFiles> {
  const files = known[kind].get(build) ?? (await filesOf(build, kind));
  known[kind].set(build, files);
  return files;
}
