import type { BuildOptions, Plugin } from "esbuild";
import { GUEST_LIBRARIES, type GuestLibrary } from "../../src/protocol/guest.ts";

/** formdata-polyfill imports a `Blob` and a `File` made for Node. It gets the guest's. */
const guestBlobs: Plugin = {
  name: "guest-blobs",
  setup(build) {
    build.onResolve({ filter: /^fetch-blob/ }, ({ path }) => ({ path, namespace: "guest" }));
    build.onLoad({ filter: /./, namespace: "guest" }, ({ path }) => ({
      contents: `export default ${path === "fetch-blob" ? "Blob" : "File"}`,
    }));
  },
};

const OPTIONS: Record<GuestLibrary, BuildOptions> = {
  // event-target-shim would extend the global `Event`, and reading that global is what loads it.
  events: { define: { window: "own" }, banner: { js: "const own = { DOMException };" } },
  forms: { plugins: [guestBlobs] },
  // It would transfer each chunk with `structuredClone`, which in a guest copies byte by byte.
  streams: { define: { structuredClone: "undefined" } },
};

export type Bundle = (entry: string, options: BuildOptions) => Promise<string>;

/** A module as the body of a function that returns its exports. */
export async function functionBody(bundle: Bundle, entry: string, options: BuildOptions): Promise<string> {
  return `"use strict";${await bundle(entry, { format: "iife", globalName: "library", ...options })}return library;`;
}

export async function guestLibraries(bundle: Bundle) {
  const code: Record<string, string> = {};
  for (const name of Object.keys(GUEST_LIBRARIES) as GuestLibrary[])
    code[name] = await functionBody(bundle, `src/sdk/guest/libraries/${name}.ts`, OPTIONS[name]);
  return code;
}
