import { ASSET_ROUTE, type Asset, PUBLIC_FOLDER } from "../protocol/capsule.ts";
import { streamBlob } from "../storage/blob-stream.ts";
import { type AppContext, kindOf } from "./context.ts";
import type { Build } from "./releases.ts";
import { IMMUTABLE, ownHeadersOf, REVALIDATED, UNTRUSTED } from "./responses.ts";

export const assetAt = (build: Build | undefined, path: string): Asset | undefined =>
  build?.capsule.assets.find((asset) => asset.path.normalize() === path.normalize());

/** The file of public/ that a path at the app's root means. The root itself is always the app. */
export function publicFileAt(build: Build | undefined, path: string): Asset | undefined {
  if (path === "/" || path === "/index.html") return undefined;
  return assetAt(build, PUBLIC_FOLDER + path.slice(1).replace(/\/$/, "/index.html"));
}

const FAVICONS = ["favicon.svg", "favicon.ico", "public/favicon.svg", "public/favicon.png", "public/favicon.ico"];

export function faviconOf(build: Build | undefined): Asset | undefined {
  const paths = [build?.manifest.favicon?.replace(/^\.?\//, ""), ...FAVICONS];
  return paths.flatMap((path) => (path && assetAt(build, path)) || [])[0];
}

/** One range, which is all that a media element asks for. */
function rangeOf(header: string | undefined, size: number): { start: number; end: number } | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(header ?? "") ?? [];
  if (!first) return last ? { start: Math.max(0, size - Number(last)), end: size } : undefined;
  return { start: Number(first), end: last ? Math.min(size, Number(last) + 1) : size };
}

export async function serveAsset(c: AppContext, asset: Asset | undefined): Promise<Response> {
  const isNamedByHash = c.req.query("v") === asset?.hash.slice(0, 16);
  // At a Preview's own host, an asset's hash stands in for the token.
  if (!asset || (c.env.app.isPreview && !c.env.principal && !isNamedByHash)) return c.notFound();
  const { hash, size, contentType, path } = asset;
  // At its own host, what the app puts in public/ is as much the app as its page is.
  const isOwn = kindOf(c) === "origin" && path.startsWith(PUBLIC_FOLDER) && !c.req.path.includes(ASSET_ROUTE);
  const headers = {
    ...(isOwn ? ownHeadersOf(c.env.app) : UNTRUSTED),
    "content-type": contentType.startsWith("text/") ? `${contentType}; charset=utf-8` : contentType,
    "cache-control": isNamedByHash ? IMMUTABLE : REVALIDATED,
    "accept-ranges": "bytes",
    etag: `"${hash}"`,
  };
  const isSame = (c.req.header("if-range") ?? headers.etag) === headers.etag;
  const range = isSame ? rangeOf(c.req.header("range"), size) : undefined;
  if (!range) return c.body(await streamBlob(c.env.app.sql, hash), 200, headers);
  if (range.start >= range.end) return c.body(null, 416, { ...headers, "content-range": `bytes */${size}` });
  const contentRange = `bytes ${range.start}-${range.end - 1}/${size}`;
  return c.body(await streamBlob(c.env.app.sql, hash, range), 206, { ...headers, "content-range": contentRange });
}
