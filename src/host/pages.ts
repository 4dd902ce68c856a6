import { html, raw } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { FRAME_SCRIPTS, HOLDER_CSS } from "../generated/browser.ts";
import { ASSET_ROUTE, type Asset } from "../protocol/capsule.ts";
import { randomId } from "../protocol/digest.ts";
import { FRAME_SANDBOX, type HolderConfig } from "../protocol/frame.ts";
import { type AppContext, baseOf } from "./context.ts";
import type { Build } from "./releases.ts";

const COMMON = { "x-content-type-options": "nosniff", "cache-control": "no-store" };

export function faviconOf(build: Build | undefined): Asset | undefined {
  const paths = [build?.manifest.favicon?.replace(/^\.?\//, ""), "favicon.svg", "favicon.ico"];
  return paths.flatMap((path) => build?.capsule.assets.find((asset) => asset.path === path) ?? [])[0];
}

/** The trusted page. It runs on the builder's origin, so nothing of the app's may be more than text in it. */
export function holderPage(c: AppContext): Response | Promise<Response> {
  const { build, keys, isPreview } = c.env.app;
  const config: HolderConfig = { base: baseOf(c), appId: keys.id, isPreview };
  const icon = faviconOf(build);
  const iconUrl = icon ? `${config.base}${ASSET_ROUTE}${encodeURI(icon.path)}?v=${icon.hash.slice(0, 16)}` : "data:,";
  const nonce = randomId(16);
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "connect-src 'self'",
    "frame-src * blob: data: mailto: tel: sms:",
    "base-uri 'none'",
    "frame-ancestors 'self'",
  ];
  const page = html`<!doctype html>
<html lang="en" data-config="${JSON.stringify(config)}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${build?.manifest.name ?? "Preview"}</title>
<link rel="icon" href="${iconUrl}">
<style nonce="${nonce}">${raw(HOLDER_CSS)}</style>
<body><noscript>This app needs JavaScript.</noscript><script nonce="${nonce}">${raw(FRAME_SCRIPTS.holder)}</script></body>
</html>`;
  return c.html(page, 200, {
    ...COMMON,
    "content-security-policy": policy.join("; "),
    "referrer-policy": "same-origin",
  });
}

/** The app's frame. It is empty until the trusted page hands it a build. */
export function framePage(c: AppContext): Response | Promise<Response> {
  const page = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<body><div id="app"></div><script>${raw(FRAME_SCRIPTS.bridge)}</script></body>
</html>`;
  const policy = `sandbox ${FRAME_SANDBOX}; frame-ancestors 'self'`;
  return c.html(page, 200, { ...COMMON, "content-security-policy": policy, "referrer-policy": "no-referrer" });
}

/** A dead end, with the way back to the app. */
export function noticePage(c: AppContext, status: ContentfulStatusCode, text: string): Response | Promise<Response> {
  const page = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign-in</title>
<body style="margin:30vh 2rem;text-align:center;font:1rem system-ui,sans-serif"><p>${text}</p><a href="${baseOf(c)}">Back to the app</a></body>
</html>`;
  return c.html(page, status, {
    ...COMMON,
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
  });
}
