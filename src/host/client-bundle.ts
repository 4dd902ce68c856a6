import { tryDecode } from "hono/utils/url";
import { LRUCache } from "lru-cache";
import { CLIENT_MODULES, SDK_VERSION } from "../generated/browser.ts";
import { droppable } from "../lib/memory.ts";
import { Pace } from "../lib/pace.ts";
import { type CompiledModule, type ModuleGraph, PUBLIC_FOLDER } from "../protocol/capsule.ts";
import type { ClientBundle, ClientPatch } from "../protocol/frame.ts";
import { chunkListOf } from "./client-chunks.ts";
import type { Build } from "./releases.ts";

/** Changes whenever what a page has loaded is out of date. */
export const clientVersionOf = (build: Build | undefined): string | null =>
  build ? `${build.capsule.hash.slice(0, 20)}-${SDK_VERSION}` : null;

const MS_PER_CHARACTER = 2e-4;

const framedCode = droppable(
  new LRUCache<string, string>({ maxSize: 2_000_000, sizeCalculation: (code) => code.length + 100 }),
);

/** A module's code as a frame runs it. This is done on serving, so that stored releases get it too. */
export async function codeInFrame({ code, hash }: CompiledModule): Promise<string> {
  if (!/\blocation\b/.test(code)) return code;
  const known = framedCode.get(hash);
  if (known) return known;
  const { withVirtualLocation } = await import("./virtual-location.ts");
  await new Pace().spend(code.length * MS_PER_CHARACTER);
  try {
    const framed = withVirtualLocation(code);
    framedCode.set(hash, framed);
    return framed;
  } catch {
    // A module that is only loaded on demand may not parse, and the browser then says why.
    return code;
  }
}

async function byName(modules: CompiledModule[]): Promise<Record<string, string>> {
  const entries = [];
  for (const module of modules) entries.push([module.name, await codeInFrame(module)]);
  return Object.fromEntries(entries);
}

export const endpointPathsOf = ({ manifest }: Build): string[] =>
  Object.values(manifest.endpoints).map(({ path }) => path);

const publicFilesOf = ({ capsule }: Build) => capsule.assets.filter(({ path }) => path.startsWith(PUBLIC_FOLDER));

/** The paths that the server answers itself, where the page answers the rest. */
export const servedPathsOf = (build: Build): string[] => [
  ...endpointPathsOf(build),
  ...publicFilesOf(build)
    .map(({ path }) => `/${path.slice(PUBLIC_FOLDER.length)}`)
    .filter((path) => path !== "/index.html")
    .flatMap((path) => (path.endsWith("/index.html") ? [path, path.replace(/index\.html$/, "")] : path)),
];

/** Tells whether a path is one of those, however a URL spells it. It may have a query. */
export function servedTestOf(build: Build): (path: string) => boolean {
  const served = new Set(servedPathsOf(build).map((path) => path.normalize()));
  return (path) => served.has(tryDecode(path.replace(/\?.*/, ""), decodeURI).normalize());
}

/** A whole build in one download, for a frame. */
export async function clientBundleOf(build: Build): Promise<ClientBundle> {
  const { client, css } = build.capsule;
  return {
    title: build.manifest.name,
    entry: client.entry,
    modules: { ...CLIENT_MODULES, ...(await byName(client.modules)) },
    chunks: chunkListOf(client),
    css,
    endpoints: servedPathsOf(build),
    roles: build.manifest.auth?.roles,
  };
}

/** There is none when the server, a chunk or public/ has changed too, since a page then needs a new start. */
export async function clientPatchOf(from: Build, to: Build): Promise<ClientPatch | undefined> {
  const [old, { server, client, css }] = [from.capsule, to.capsule];
  const chunksOf = ({ chunks = [] }: ModuleGraph) => String(chunks.map(({ name, hash }) => name + hash).sort());
  if (old.server.hash !== server.hash || chunksOf(old.client) !== chunksOf(client)) return undefined;
  if (JSON.stringify(publicFilesOf(from)) !== JSON.stringify(publicFilesOf(to))) return undefined;
  const hashes = new Map(old.client.modules.map(({ name, hash }) => [name, hash]));
  const changed = client.modules.filter(({ name, hash }) => hashes.get(name) !== hash);
  const stateful = client.modules.filter(({ isStateless }) => !isStateless);
  const rerun = new Set([...changed, ...stateful].map(({ name }) => name));
  for (const name of rerun) for (const other of client.modules) if (other.imports.includes(name)) rerun.add(other.name);
  return {
    from: clientVersionOf(from) ?? "",
    to: clientVersionOf(to) ?? "",
    modules: await byName(changed),
    rerun: [...rerun],
    css: css === old.css ? undefined : css,
  };
}
