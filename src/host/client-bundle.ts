import { CLIENT_MODULES, SDK_VERSION } from "../generated/browser.ts";
import type { ClientBundle, ClientPatch } from "../protocol/frame.ts";
import type { Build } from "./releases.ts";

/** Changes whenever what a page has loaded is out of date. */
export const clientVersionOf = (build: Build | undefined): string | null =>
  build ? `${build.capsule.hash.slice(0, 20)}-${SDK_VERSION}` : null;

/** One download for the trusted page, since browsers cache nothing that a frame with an opaque origin asks for. */
export function clientBundleOf({ capsule: { client, css }, manifest }: Build): ClientBundle {
  const own = client.modules.map(({ name, code }) => [name, code]);
  return {
    title: manifest.name,
    entry: client.entry,
    modules: { ...CLIENT_MODULES, ...Object.fromEntries(own) },
    css,
    endpoints: Object.values(manifest.endpoints).map(({ path }) => path),
  };
}

/** There is none when the server has changed too, since a page then needs a new start. */
export function clientPatchOf(from: Build, to: Build): ClientPatch | undefined {
  const [old, { server, client, css }] = [from.capsule, to.capsule];
  if (old.server.hash !== server.hash) return undefined;
  const hashes = new Map(old.client.modules.map(({ name, hash }) => [name, hash]));
  const changed = client.modules.filter(({ name, hash }) => hashes.get(name) !== hash);
  const stateful = client.modules.filter(({ isStateless }) => !isStateless);
  const rerun = new Set([...changed, ...stateful].map(({ name }) => name));
  for (const name of rerun) for (const other of client.modules) if (other.imports.includes(name)) rerun.add(other.name);
  return {
    from: clientVersionOf(from) ?? "",
    to: clientVersionOf(to) ?? "",
    modules: Object.fromEntries(changed.map(({ name, code }) => [name, code])),
    rerun: [...rerun],
    css: css === old.css ? undefined : css,
  };
}
