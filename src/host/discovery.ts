// What crawlers and installers ask a site for. An endpoint or a file of public/ at the same path takes its place.
import { html } from "hono/html";
import { sha256Hex } from "../lib/digest.ts";
import { assetUrlOf } from "../protocol/capsule.ts";
import { faviconOf, publicFileAt } from "./assets.ts";
import { type AppContext, baseOf, kindOf } from "./context.ts";
import { contentOf } from "./render/head.ts";
import { mentions, type RenderedPage } from "./render/page.ts";
import { REVALIDATED, UNTRUSTED } from "./responses.ts";

/** Always the host's own, which is what the builder's origin may link to. */
export const MANIFEST_PATH = "__lakebed/manifest.webmanifest";
export const ICON_PATH = "__lakebed/icon.svg";

const OWN_MANIFESTS = ["/manifest.webmanifest", "/site.webmanifest", "/manifest.json"];
/** As JSX, a script and HTML set it. A browser reads only a page's first such link. */
const LINKS_MANIFEST = /\brel["']?\s*[:=,]\s*\\?["'`]manifest\b/;
const ICON_SIZES = [192, 512];

const send = (c: AppContext, type: string, text: string) =>
  c.body(text, 200, { ...UNTRUSTED, "content-type": `${type}; charset=utf-8`, "cache-control": REVALIDATED });

/** Unset where the app names its own, or this is not where the app should be installed from. */
export function manifestUrlOf(c: AppContext, page: RenderedPage | undefined): string | undefined {
  const { build, isLive, addresses } = c.env.app;
  if (!isLive || !build) return undefined;
  if (kindOf(c) === "frame")
    return addresses.storedSiteUrl === addresses.framedUrl ? baseOf(c) + MANIFEST_PATH : undefined;
  if (page?.head.tags.some(({ attributes }) => attributes.rel === "manifest")) return undefined;
  if (mentions(build.capsule.client, LINKS_MANIFEST)) return undefined;
  const isOwn = (path: string) =>
    publicFileAt(build, path) || c.env.app.capsule.findEndpoint("GET", path) !== undefined;
  return OWN_MANIFESTS.find(isOwn) ?? `/${MANIFEST_PATH}`;
}

function iconsOf(c: AppContext) {
  const { build } = c.env.app;
  const pictures = ICON_SIZES.flatMap((size) => {
    const file = publicFileAt(build, `/icon-${size}.png`);
    return file ? { src: baseOf(c) + assetUrlOf(file), sizes: `${size}x${size}`, type: file.contentType } : [];
  });
  if (pictures.length > 0) return pictures;
  const favicon = faviconOf(build);
  const type = "image/svg+xml";
  return [{ src: baseOf(c) + (favicon?.contentType === type ? assetUrlOf(favicon) : ICON_PATH), sizes: "any", type }];
}

export async function webManifest(c: AppContext): Promise<Response> {
  const { build, pages } = c.env.app;
  if (!build) return c.notFound();
  const home = await pages.page("/");
  const tags = home?.head.tags ?? [];
  const manifest = {
    id: baseOf(c),
    name: build.manifest.name,
    description: contentOf(tags, "description") ?? home?.description,
    lang: home?.head.lang,
    start_url: baseOf(c),
    scope: baseOf(c),
    display: "standalone",
    theme_color: contentOf(tags, "theme-color"),
    icons: iconsOf(c),
  };
  return send(c, "application/manifest+json", JSON.stringify(manifest));
}

/** For an app with no icon: its initial, on a colour that follows from its name. */
export async function letterIcon(c: AppContext): Promise<Response> {
  const name = c.env.app.build?.manifest.name ?? "";
  const hue = Number.parseInt(sha256Hex(name).slice(0, 4), 16) % 360;
  const icon = await html`<svg xmlns="http://www.w3.org/2000/svg" width="512" height="512" viewBox="0 0 512 512">
<rect width="512" height="512" rx="112" fill="hsl(${hue} 50% 32%)"/>
<text x="256" y="256" dy=".35em" text-anchor="middle" fill="#fff" font-family="system-ui,sans-serif" font-size="280" font-weight="600">${/[\p{L}\p{N}]/u.exec(name)?.[0].toUpperCase()}</text>
</svg>`;
  return send(c, "image/svg+xml", String(icon));
}

/** From the app's stored address, so that no visitor's `Host` is in what crawlers are told. */
async function siteUrlOf(c: AppContext): Promise<string> {
  const { addresses } = c.env.app;
  await addresses.current();
  return addresses.storedSiteUrl ?? baseOf(c);
}

async function robots(c: AppContext): Promise<Response> {
  return send(c, "text/plain", `User-agent: *\nAllow: /\n\nSitemap: ${await siteUrlOf(c)}sitemap.xml\n`);
}

async function sitemap(c: AppContext): Promise<Response> {
  const { app } = c.env;
  if (!app.build) return c.notFound();
  const urls = await app.sitemap.urls(app.build, await siteUrlOf(c));
  const xml = await html`<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
${urls.map((url) => html`<url><loc>${url}</loc></url>\n`)}</urlset>
`;
  return send(c, "application/xml", String(xml));
}

export const STANDARD_FILES = new Map([
  ["/robots.txt", robots],
  ["/sitemap.xml", sitemap],
  ["/manifest.webmanifest", webManifest],
]);
