import { Hono } from "hono";
import { etag } from "hono/etag";
import { ASSET_ROUTE } from "../protocol/capsule.ts";
import { CHUNK_ROUTE } from "../protocol/frame.ts";
import { streamBlob } from "../storage/blob-stream.ts";
import { assetAt, serveAsset } from "./assets.ts";
import { clientBundleOf, clientVersionOf } from "./client-bundle.ts";
import { chunkInFrame } from "./client-chunks.ts";
import { clientFilesOf, FILES_ROUTE } from "./client-files.ts";
import { type InApp, kindOf } from "./context.ts";
import { framePage } from "./pages.ts";
import { isClientChunk } from "./releases.ts";
import { IMMUTABLE, UNTRUSTED } from "./responses.ts";

/** What a browser downloads to run a build. */
export const clientRoutes = new Hono<InApp>()
  .get("/__lakebed/frame", framePage)
  .get("/__lakebed/:form{client|index}/:file", async (c) => {
    const { build } = c.env.app;
    if (!build) return c.notFound();
    // A page that asks for an older build is given this one, and its socket then has it load again.
    const current = c.req.param("file") === `${clientVersionOf(build)}.json`;
    const bundle =
      c.req.param("form") === "client" ? await clientBundleOf(build) : (await clientFilesOf(build, kindOf(c))).index;
    return c.json(bundle, 200, { ...UNTRUSTED, "cache-control": current ? IMMUTABLE : "no-store" });
  })
  .get(`/${FILES_ROUTE}:hash/*`, async (c) => {
    const { build } = c.env.app;
    const file = build && (await clientFilesOf(build, kindOf(c))).contents.get(c.req.param("hash"));
    if (!file) return c.notFound();
    const headers = { ...UNTRUSTED, "content-type": `${file.type}; charset=utf-8`, "cache-control": IMMUTABLE };
    return c.body(file.text, 200, headers);
  })
  .get(`/${CHUNK_ROUTE}:hash/*`, async (c) => {
    const { sql, isPreview } = c.env.app;
    const hash = c.req.param("hash");
    if (!(await isClientChunk(sql, hash))) return c.notFound();
    const body = await (isPreview || kindOf(c) === "frame" ? chunkInFrame(sql, hash) : streamBlob(sql, hash));
    const headers = { ...UNTRUSTED, "content-type": "text/javascript; charset=utf-8", "cache-control": IMMUTABLE };
    return new Response(body, { headers });
  })
  .get(`/${ASSET_ROUTE}:path{.+}`, etag(), (c) => serveAsset(c, assetAt(c.env.app.build, c.req.param("path"))));
