import type { Context } from "hono";
import { html, raw } from "hono/html";
import { PAGE_SCRIPTS } from "../generated/browser.ts";
import { allowed } from "../host/pages.ts";

function scriptPage(c: Context, script: string, config: object, policy: string): Response | Promise<Response> {
  const page = html`<!doctype html>
<html lang="en" data-config="${JSON.stringify(config)}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Preview</title>
<body style="margin:30vh 2rem;text-align:center;font:1rem system-ui,sans-serif"><script>${raw(script)}</script></body>
</html>`;
  return c.html(page, 200, {
    "content-security-policy": `default-src 'none'; style-src 'unsafe-inline'; script-src ${allowed(script)}; ${policy}`,
    "cache-control": "no-store",
    "referrer-policy": "same-origin",
  });
}

/**
 * For an app's frame that has gone to a path that is not served to it. It has the trusted page restore the app there.
 * In a tab of its own, as from a copied link, it goes on to `opener`.
 */
export const strayPage = (c: Context, ancestors: "'self'" | "*", opener?: string): Response | Promise<Response> =>
  scriptPage(c, PAGE_SCRIPTS.stray, { opener }, `sandbox allow-scripts; frame-ancestors ${ancestors}`);

/** Takes a member from a link that has no secret in it to their own Preview. */
export const previewOpener = (c: Context, projectId: string, path: string): Response | Promise<Response> =>
  scriptPage(c, PAGE_SCRIPTS.opener, { projectId, path }, "connect-src 'self'; frame-ancestors 'none'");
