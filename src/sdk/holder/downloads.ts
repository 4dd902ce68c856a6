// Browsers cache nothing that a frame with an opaque origin asks for, so this page downloads for it.
import type { ClientBundle } from "../../protocol/frame.ts";
import { base, isPreview, urlOf } from "./config.ts";

async function download(url: string): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** A Preview's build is one download, which is quickest. A live app's is many, so that a release costs only its changes. */
export async function downloadBuild(build: string): Promise<ClientBundle> {
  if (isPreview) return (await download(`${base}__lakebed/client/${build}.json`)).json();
  const index: ClientBundle = await (await download(`${base}__lakebed/index/${build}.json`)).json();
  const textAt = async (path: string) => (await download(base + path)).text();
  const [css, modules] = await Promise.all([
    textAt(index.css),
    Promise.all(Object.entries(index.modules).map(async ([name, path]) => [name, await textAt(path)])),
  ]);
  return { ...index, css, modules: Object.fromEntries(modules) };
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
