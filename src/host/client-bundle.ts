import { CLIENT_MODULES, SDK_VERSION } from "../generated/browser.ts";
import type { ClientBundle } from "../protocol/frame.ts";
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
