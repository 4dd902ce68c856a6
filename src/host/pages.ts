import { hash } from "node:crypto";
import { html, raw } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { HOLDER_CSS, PAGE_SCRIPTS, SDK_VERSION } from "../generated/browser.ts";
import { appsDomainAt, rootOfHost } from "../protocol/addresses.ts";
import { assetUrlOf } from "../protocol/capsule.ts";
import { ApiError } from "../protocol/errors.ts";
import { FRAME_SANDBOX, HOLDER_PARAMETER, type HolderConfig, type SiteConfig } from "../protocol/frame.ts";
import { SHORTCUT_HEADER } from "../protocol/objects.ts";
import { HANDOVER_ID } from "../protocol/pages.ts";
import { JOINED_SDK } from "../protocol/sdk.ts";
import { faviconOf } from "./assets.ts";
import { clientVersionOf } from "./client-bundle.ts";
import { clientFilesOf } from "./client-files.ts";
import { type AppContext, baseOf, kindOf, kindOfBase } from "./context.ts";
import { manifestUrlOf } from "./discovery.ts";
import type { Build } from "./releases.ts";
import { headMarkupOf, langOf } from "./render/head.ts";
import { inScript } from "./render/markup.ts";
import type { RenderedPage } from "./render/page.ts";
import type { PageDocument } from "./render/page-cache.ts";
import { documentOf, pathIn, respond } from "./render/respond.ts";
import { IMMUTABLE, OWN_PAGE, REVALIDATED } from "./responses.ts";

type Page = Response | Promise<Response>;

const COMMON = { "x-content-type-options": "nosniff", "cache-control": "no-store" };

/** A larger sheet is worth its round trip, since a browser keeps it for the next page. */
const MAX_INLINE_CSS = 100_000;

const HEAD = raw(`<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">`);

/** Lets exactly this inline script or style run. */
export const allowed = (text: string): string => `'sha256-${hash("sha256", text, "base64")}'`;

/** What is in the head of every page of an app, whether that is the app's own or the trusted one. */
function headOf(c: AppContext, page: RenderedPage | undefined) {
  const { build, isPreview } = c.env.app;
  const name = build?.manifest.name ?? "Preview";
  const icon = faviconOf(build);
  const iconUrl = icon ? baseOf(c) + assetUrlOf(icon) : "data:,";
  const manifest = manifestUrlOf(c, page);
  return html`${HEAD}
<title>${page?.title ?? name}</title>
<link rel="icon" href="${iconUrl}">
${manifest && html`<link rel="manifest" href="${manifest}">`}
${isPreview && raw('<meta name="robots" content="noindex">')}
${page && raw(headMarkupOf(page, name, { isOnBuilder: kindOf(c) === "frame" }))}`;
}

const NEEDS_SCRIPT = raw("<noscript>This app needs JavaScript.</noscript>");

const headersOf = (c: AppContext, page: RenderedPage | undefined) => ({
  ...COMMON,
  "cache-control": REVALIDATED,
  ...(page && { [SHORTCUT_HEADER]: "yes" }),
  ...((c.env.app.isPreview || page?.noindex) && { "x-robots-tag": "noindex" }),
});

/** The trusted page. It runs on the builder's origin, so nothing of the app's may be more than text in it. */
async function holderPage(c: AppContext, page: RenderedPage | undefined): Promise<PageDocument> {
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
    "manifest-src 'self'",
    // It asks whether the app's other addresses answer.
    "connect-src *",
    "frame-src * blob: data: mailto: tel: sms:",
    "base-uri 'none'",
    "frame-ancestors 'self'",
  ];
  const text = await html`<!doctype html>
<html lang="${langOf(page)}" data-config="${JSON.stringify(config)}">
${headOf(c, page)}
<style>${raw(HOLDER_CSS)}</style>
<body>${page ? html`<div id="text">${raw(page.outline)}</div>` : NEEDS_SCRIPT}<script>${raw(PAGE_SCRIPTS.holder)}</script></body>
</html>`;
  // Where the app has a host of its own, this page only leads there.
  const isOnlyAddress = page && kindOfBase(c.env.app.addresses.storedSiteUrl ?? base) === "frame";
  return documentOf(String(text), isOnlyAddress ? page.status : 200, {
    ...headersOf(c, page),
    "content-security-policy": policy.join("; "),
    "referrer-policy": "same-origin",
  });
}

/** A live app as an ordinary page, at a host of its own. */
async function sitePage(c: AppContext, build: Build, page: RenderedPage | undefined): Promise<PageDocument> {
  const { index, imports, preloads, siteScript } = await clientFilesOf(build, "origin");
  const { entry, title: name } = index;
  const config: SiteConfig = { appId: c.env.app.keys.id, entry, build: clientVersionOf(build) ?? "", name };
  const { css } = build.capsule;
  const styles =
    page && css.length <= MAX_INLINE_CSS
      ? html`<style>${raw(css.replace(/<(?=\/style)/gi, "\\3c "))}</style>`
      : html`<link rel="stylesheet" href="/${index.css}">`;
  const body = page
    ? html`<div id="app">${raw(page.html)}</div><script type="application/json" id="${HANDOVER_ID}">${raw(page.handover)}</script>`
    : html`${NEEDS_SCRIPT}<div id="app"></div>`;
  const text = await html`<!doctype html>
<html lang="${langOf(page)}" data-config="${JSON.stringify(config)}">
${headOf(c, page)}
<script type="importmap">${raw(inScript(JSON.stringify({ imports })))}</script>
<script type="module" id="app-script" src="/${siteScript}"></script>
${page && html`<script>${raw(PAGE_SCRIPTS.early)}</script>`}
${preloads.map((path) => html`<link rel="modulepreload" href="/${path}">`)}
${styles}
<body>${body}</body></html>`;
  // The two largest scripts start with the first byte. Firefox would ignore the import map after a `modulepreload`.
  const link = [imports[JOINED_SDK], `/${siteScript}`]
    .map((path) => `<${path}>; rel=preload; as=script; crossorigin`)
    .join();
  return documentOf(String(text), page?.status ?? 200, { ...headersOf(c, page), ...OWN_PAGE, link });
}

/** What a browser gets at any of an app's routes. A Preview's own host has only the frame. */
export async function appPage(c: AppContext): Promise<Response> {
  const { app } = c.env;
  const isFramed = kindOf(c) === "frame";
  if (!isFramed && app.isPreview) return c.notFound();
  function write(page: RenderedPage | undefined): Promise<PageDocument> {
    if (isFramed) return holderPage(c, page);
    if (app.build) return sitePage(c, app.build, page);
    throw new ApiError("not_found", "Nothing is deployed here");
  }
  // A browser only passes through these, and their addresses may hold a ticket.
  const isOnItsWay = c.req.path.startsWith("/__lakebed/");
  return respond(
    c.req.raw,
    await (isOnItsWay ? write(undefined) : app.pages.document(baseOf(c), pathIn(c.req.raw), write)),
  );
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
