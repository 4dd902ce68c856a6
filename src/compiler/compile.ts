import { sha256Hex } from "../lib/digest.ts";
import { type CompiledCapsule, NOT_A_CAPSULE, type ReadContent, type SourceTree } from "../protocol/capsule.ts";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Profile } from "../protocol/profile.ts";
import { standingAssets } from "./assets.ts";
import { refuseForLakebed, refuseServerPackages } from "./dialect.ts";
import { buildGraph, type Contents } from "./graph.ts";
import { CLIENT_ENTRY, findCapsuleRoot, SERVER_ENTRY } from "./layout.ts";
import { withoutPackages } from "./package-imports.ts";
import { compileStyles } from "./styles/tailwind.ts";

function requireCapsuleRoot(source: SourceTree): string {
  const root = findCapsuleRoot(source);
  if (root === undefined) throw new ApiError("refused", NOT_A_CAPSULE);
  return root;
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
  const styles = await compileStyles(source, root, client);
  const diagnostics = uniqueDiagnostics([...refused, ...[server, client, styles].flatMap((part) => part.diagnostics)]);
  return { root, server, client, styles, diagnostics };
}

/** Gives a capsule only when there is no diagnostic. Types are not checked here. */
export async function compileCapsule(
  source: SourceTree,
  profile: Profile,
): Promise<{ capsule?: CompiledCapsule; readContent: ReadContent; diagnostics: Diagnostic[] }> {
  const { root, server, client, styles, diagnostics: found } = await buildApp(source, profile);
  const contents: Contents = new Map([server, client, styles].flatMap((part) => [...part.contents]));
  const readContent = readerOf(contents);
  const diagnostics = found.filter(({ severity }) => severity === "error");
  if (diagnostics.length > 0) return { readContent, diagnostics };

  const standing = standingAssets(source, root, [...server.texts.values()].join("\n"));
  for (const { hash, path } of standing) contents.set(hash, () => source.read(root + path));
  const all = [...standing, ...server.assets, ...client.assets, ...styles.assets];
  const assets = [...new Map(all.map((asset) => [asset.path, asset])).values()];
  const { css } = styles;
  const hash = sha256Hex(JSON.stringify([server.graph.hash, client.graph.hash, css, assets, "rendered"]));
  return {
    capsule: { root, server: server.graph, client: client.graph, css, assets, isRendered: true, hash },
    readContent,
    diagnostics,
  };
}
