import { hash } from "node:crypto";
import { html, raw } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { HOLDER_CSS, PAGE_SCRIPTS, SDK_VERSION } from "../generated/browser.ts";
import { appsDomainAt, rootOfHost } from "../protocol/addresses.ts";
import { ASSET_ROUTE, type Asset } from "../protocol/capsule.ts";
import { ApiError } from "../protocol/errors.ts";
import { FRAME_SANDBOX, HOLDER_PARAMETER, type HolderConfig, type SiteConfig } from "../protocol/frame.ts";
import { clientVersionOf } from "./client-bundle.ts";
import { clientFilesOf } from "./client-files.ts";
import { type AppContext, baseOf, kindOf } from "./context.ts";
import type { Build } from "./releases.ts";
import { IMMUTABLE, OWN_PAGE, REVALIDATED } from "./responses.ts";

type Page = Response | Promise<Response>;

const COMMON = { "x-content-type-options": "nosniff", "cache-control": "no-store" };

const HEAD = raw(`<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">`);

/** Lets exactly this inline script or style run. */
export const allowed = (text: string): string => `'sha256-${hash("sha256", text, "base64")}'`;

const FAVICONS = ["favicon.svg", "favicon.ico", "public/favicon.svg", "public/favicon.png", "public/favicon.ico"];

export function faviconOf(build: Build | undefined): Asset | undefined {
  const paths = [build?.manifest.favicon?.replace(/^\.?\//, ""), ...FAVICONS];
  return paths.flatMap((path) => build?.capsule.assets.find((asset) => asset.path === path) ?? [])[0];
}

function titleAndIcon(c: AppContext) {
  const { build } = c.env.app;
  const icon = faviconOf(build);
  const iconUrl = icon ? `${baseOf(c)}${ASSET_ROUTE}${encodeURI(icon.path)}?v=${icon.hash.slice(0, 16)}` : "data:,";
  return html`<title>${build?.manifest.name ?? "Preview"}</title>
<link rel="icon" href="${iconUrl}">`;
}

/** The trusted page. It runs on the builder's origin, so nothing of the app's may be more than text in it. */
function holderPage(c: AppContext): Page {
  const { keys, isPreview, previewLabel, settings } = c.env.app;
  const base = baseOf(c);
  const appsDomain = appsDomainAt(settings, base);
  const previewRoot = previewLabel && appsDomain && rootOfHost(`${previewLabel}.${appsDomain}`, base);
  const config: HolderConfig = { base, appId: keys.id, isPreview, previewRoot, sdk: SDK_VERSION };
  const policy = [
    "default-src 'none'",
    `script-src ${allowed(PAGE_SCRIPTS.holder)}`,
    `style-src ${allowed(HOLDER_CSS)}`,
    "img-src 'self' data:",
    // It asks whether the app's other addresses answer.
    "connect-src *",
    "frame-src * blob: data: mailto: tel: sms:",
    "base-uri 'none'",
    "frame-ancestors 'self'",
  ];
  const page = html`<!doctype html>
<html lang="en" data-config="${JSON.stringify(config)}">
${HEAD}
${titleAndIcon(c)}
<style>${raw(HOLDER_CSS)}</style>
<body><noscript>This app needs JavaScript.</noscript><script>${raw(PAGE_SCRIPTS.holder)}</script></body>
</html>`;
  return c.html(page, 200, {
    ...COMMON,
    "cache-control": REVALIDATED,
    "content-security-policy": policy.join("; "),
    "referrer-policy": "same-origin",
  });
}

/** A live app as an ordinary page, at a host of its own. */
async function sitePage(c: AppContext, build: Build): Promise<Response> {
  const { index, imports, preloads, siteScript } = await clientFilesOf(build, "origin");
  const config: SiteConfig = { appId: c.env.app.keys.id, entry: index.entry, build: clientVersionOf(build) ?? "" };
  const page = html`<!doctype html>
<html lang="en" data-config="${JSON.stringify(config)}">
${HEAD}
${titleAndIcon(c)}
<link rel="stylesheet" href="/${index.css}">
<script type="importmap">${raw(JSON.stringify({ imports }).replaceAll("<", "\\u003c"))}</script>
<script type="module" src="/${siteScript}"></script>
${preloads.map((path) => html`<link rel="modulepreload" href="/${path}">`)}
<body><noscript>This app needs JavaScript.</noscript><div id="app"></div></body>
</html>`;
  return c.html(page, 200, { ...COMMON, ...OWN_PAGE, "cache-control": REVALIDATED });
}

/** What a browser gets at any of an app's routes. A Preview's own host has only the frame. */
export function appPage(c: AppContext): Page {
  const { build, isPreview } = c.env.app;
  if (kindOf(c) === "frame") return holderPage(c);
  return build && !isPreview ? sitePage(c, build) : c.notFound();
}

/** The app's frame. It is empty until the trusted page hands it a build. */
export function framePage(c: AppContext): Page {
  const page = html`<!doctype html>
<html lang="en">
${HEAD}
<body><div id="app"></div><script>${raw(PAGE_SCRIPTS.bridge)}</script></body>
</html>`;
  const headers = { ...COMMON, "referrer-policy": "no-referrer" };
  if (kindOf(c) === "frame") {
    const policy = `sandbox ${FRAME_SANDBOX}; frame-ancestors 'self'`;
    const caching = c.req.query("v") === SDK_VERSION ? IMMUTABLE : "no-store";
    return c.html(page, 200, { ...headers, "content-security-policy": policy, "cache-control": caching });
  }
  if (!c.env.app.isPreview) return c.notFound();
  // The frame runs whatever its parent sends. Whoever has this Preview's token may name that parent.
  const holder = c.req.query(HOLDER_PARAMETER) ?? "";
  if (!/^https?:\/\/[\w.:[\]-]+$/.test(holder)) throw new ApiError("bad_request", "Open this Preview from the builder");
  return c.html(page, 200, { ...headers, ...OWN_PAGE, "content-security-policy": `frame-ancestors ${holder}` });
}

/** A dead end, with the way back to the app. */
export function noticePage(c: AppContext, status: ContentfulStatusCode, text: string): Page {
  const page = html`<!doctype html>
<html lang="en">
${HEAD}
<title>Sign-in</title>
<body style="margin:30vh 2rem;text-align:center;font:1rem system-ui,sans-serif"><p>${text}</p><a href="${baseOf(c)}">Back to the app</a></body>
</html>`;
  return c.html(page, status, {
    ...COMMON,
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
  });
}
