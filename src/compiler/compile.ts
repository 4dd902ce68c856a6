import { sha256Hex } from "../lib/digest.ts";
import {
  type Asset,
  type CompiledCapsule,
  NOT_A_CAPSULE,
  type ReadContent,
  type SourceTree,
} from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Profile } from "../protocol/profile.ts";
import { refuseForLakebed, refuseServerPackages } from "./dialect.ts";
import { buildGraph, type Contents } from "./graph.ts";
import { CLIENT_ENTRY, capsuleFiles, findCapsuleRoot, pictureTypeOf, SERVER_ENTRY } from "./layout.ts";
import { withoutPackages } from "./package-imports.ts";
import { compileCss } from "./tailwind.ts";

const MAX_FAVICON_BYTES = 65_536;

function requireCapsuleRoot(source: SourceTree): string {
  const root = findCapsuleRoot(source);
  if (root === undefined) throw new ApiError("refused", NOT_A_CAPSULE);
  return root;
}

/** The pictures under assets/, and any small one elsewhere that the capsule's `favicon` could name. */
function assetsOf(source: SourceTree, root: string, serverCode: string): Asset[] {
  return capsuleFiles(source, root).flatMap((fullPath) => {
    const path = fullPath.slice(root.length);
    const contentType = pictureTypeOf(path);
    const file = source.files.get(fullPath);
    if (!contentType || !file) return [];
    const mayBeIcon =
      file.size <= MAX_FAVICON_BYTES && (/^favicon\.(?:svg|ico)$/.test(path) || serverCode.includes(path));
    return path.startsWith("assets/") || mayBeIcon ? [{ path, contentType, ...file }] : [];
  });
}

export function uniqueDiagnostics(diagnostics: Diagnostic[]): Diagnostic[] {
  return [...new Map(diagnostics.map((found) => [JSON.stringify(found), found])).values()];
}

export const readerOf =
  (contents: Contents): ReadContent =>
  (hash) =>
    contents.get(hash)?.() ?? Promise.reject(new Error(`The build holds no content ${hash}`));

/** Both sides of an app, and what keeps it from building. */
export async function buildApp(source: SourceTree, { dialect, lakebed }: Profile) {
  const root = requireCapsuleRoot(source);
  const serverOf = (from: SourceTree) => buildGraph(from, root, root + SERVER_ENTRY, "server", dialect);
  const server = lakebed ? refuseServerPackages(await serverOf(withoutPackages(source))) : await serverOf(source);
  const client = await buildGraph(source, root, root + CLIENT_ENTRY, "client", dialect);
  const refused = lakebed ? refuseForLakebed([server, client]) : [];
  const diagnostics = uniqueDiagnostics([...refused, ...server.diagnostics, ...client.diagnostics]);
  return { root, server, client, diagnostics };
}

/** Gives a capsule only when there is no diagnostic. Types are not checked here. */
export async function compileCapsule(
  source: SourceTree,
  profile: Profile,
): Promise<{ capsule?: CompiledCapsule; readContent: ReadContent; diagnostics: Diagnostic[] }> {
  const { root, server, client, diagnostics } = await buildApp(source, profile);
  const contents: Contents = new Map([...server.contents, ...client.contents]);
  const readContent = readerOf(contents);
  if (diagnostics.length > 0) return { readContent, diagnostics };

  const css = await compileCss(client.texts.values());
  const assets = assetsOf(source, root, [...server.texts.values()].join("\n"));
  for (const { hash, path } of assets) contents.set(hash, () => source.read(root + path));
  const hash = sha256Hex(JSON.stringify([server.graph.hash, client.graph.hash, css, assets]));
  return { capsule: { root, server: server.graph, client: client.graph, css, assets, hash }, readContent, diagnostics };
}
