import type { ClientBundle } from "../../protocol/frame.ts";
import type { Addresses } from "./addresses.ts";

const urlOfCode = (...parts: BlobPart[]) => URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));

/** A browser may refuse a blob whose origin is opaque. Trying it with `import()` would make Firefox ignore the import map. */
const canImportBlobs = () =>
  fetch(urlOfCode("")).then(
    () => true,
    () => false,
  );

/** The URL of each chunk, by name: of the trusted page's download where there is one, and otherwise at the app's host. */
export async function chunkUrlsOf(
  { chunks = [] }: ClientBundle,
  addresses: Addresses,
): Promise<Record<string, string>> {
  const usesBlobs = chunks.some(({ blob }) => blob) && (await canImportBlobs());
  return Object.fromEntries(
    chunks.map(({ name, path, blob }) => [
      name,
      usesBlobs && blob ? urlOfCode(blob, `\n//# sourceURL=${encodeURI(name)}`) : addresses.codeUrlOf(`/${path}`),
    ]),
  );
}
