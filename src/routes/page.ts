import { type Context, Hono } from "hono";
import type { Public } from "./env.ts";

/** The model key is in this origin's localStorage, so nothing but the page's own files may run or be called. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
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
  .on("GET", ["/", "/projects/*"], (c) =>
    asset(c, "/index.html", {
      "content-security-policy": POLICY,
      "x-frame-options": "DENY",
      "cross-origin-opener-policy": "same-origin",
      "referrer-policy": "same-origin",
      "cache-control": "no-store",
    }),
  )
  .get("/ui/*", (c) => asset(c, c.req.path, { "cache-control": "public, max-age=31536000, immutable" }));
