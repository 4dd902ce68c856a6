// Browsers cache nothing that a frame with an opaque origin asks for, so this page downloads for it.
import type { ClientBundle, ServedChunk } from "../../protocol/frame.ts";
import { base, isPreview, previewRoot, urlOf } from "./config.ts";

async function download(url: string): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** A frame downloads for itself the chunks that it may never need, and all where it has a host of its own. */
async function withCode(chunk: ServedChunk): Promise<ServedChunk> {
  return chunk.isLazy || previewRoot ? chunk : { ...chunk, blob: await (await download(base + chunk.path)).blob() };
}

/** A Preview's build is one download, which is quickest. A live app's is many, so that a release costs only its changes. */
export async function downloadBuild(build: string): Promise<ClientBundle> {
  const form = isPreview ? "client" : "index";
  const index: ClientBundle = await (await download(`${base}__lakebed/${form}/${build}.json`)).json();
  const downloadingChunks = Promise.all(index.chunks?.map(withCode) ?? []);
  if (isPreview) return { ...index, chunks: await downloadingChunks };
  const textAt = async (path: string) => (await download(base + path)).text();
  const [chunks, css, modules] = await Promise.all([
    downloadingChunks,
    textAt(index.css),
    Promise.all(Object.entries(index.modules).map(async ([name, path]) => [name, await textAt(path)])),
  ]);
  return { ...index, chunks, css, modules: Object.fromEntries(modules) };
}

/** Only what anyone may read, since this page's requests carry cookies. */
export async function downloadPicture(path: string): Promise<Blob | undefined> {
  const url = urlOf(path);
  if (!["__lakebed/assets/", "storage/public/"].some((route) => url.startsWith(base + route))) return undefined;
  return download(url).then(
    (response) => response.blob(),
    () => undefined,
  );
}
