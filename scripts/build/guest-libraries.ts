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

/** Each library as the body of a function that returns its exports. */
export async function guestLibraries(bundle: (entry: string, options: BuildOptions) => Promise<string>) {
  const code: Record<string, string> = {};
  for (const name of Object.keys(GUEST_LIBRARIES) as GuestLibrary[]) {
    const options: BuildOptions = { format: "iife", globalName: "library", ...OPTIONS[name] };
    code[name] = `"use strict";${await bundle(`src/sdk/guest/libraries/${name}.ts`, options)}return library;`;
  }
  return code;
}
