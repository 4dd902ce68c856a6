import { type Context, Hono } from "hono";
import { randomId } from "../lib/digest.ts";
import type { Public } from "./env.ts";

/** The model key is in this origin's localStorage, so nothing but the page's own files may run or be called. */
const policyOf = (styleNonce: string) =>
  [
    "default-src 'none'",
    "script-src 'self'",
    // CodeMirror writes its styles into the page.
    `style-src 'self' 'nonce-${styleNonce}'`,
    "font-src 'self'",
    "img-src 'self' data: blob:",
    "connect-src 'self'",
    "frame-src 'self'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");

async function asset(c: Context<Public>, path: string, headers: Record<string, string>): Promise<Response> {
  const found = await c.env.ASSETS.fetch(new URL(path, c.req.url));
  if (!found.ok) return c.notFound();
  const contentType = found.headers.get("content-type") ?? "application/octet-stream";
  return new Response(found.body, {
    headers: { "content-type": contentType, "x-content-type-options": "nosniff", ...headers },
  });
}

/** The builder's own page. */
export const page = new Hono<Public>()
  .on("GET", ["/", "/account", "/projects/*"], async (c) => {
    const nonce = randomId(16);
    const html = await asset(c, "/index.html", {
      "content-security-policy": policyOf(nonce),
      "x-frame-options": "DENY",
      "cross-origin-opener-policy": "same-origin",
      "referrer-policy": "same-origin",
      "cache-control": "no-store",
    });
    return new HTMLRewriter()
      .on("#style-nonce", { element: (meta) => void meta.setAttribute("nonce", nonce) })
      .transform(html);
  })
  .get("/robots.txt", (c) => c.text("User-agent: *\nAllow: /a/\nDisallow: /\n"))
  .get("/ui/*", (c) => asset(c, c.req.path, { "cache-control": "public, max-age=31536000, immutable" }));
