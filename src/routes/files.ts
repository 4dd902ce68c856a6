import { posix } from "node:path";
import { type Context, Hono } from "hono";
import { mimes } from "mrmime";
import { readCapped } from "../http/streams.ts";
import { FilePath, FilesQuery } from "../protocol/api.ts";
import { parseInput } from "../protocol/errors.ts";
import { MAX_FILE_BYTES } from "../protocol/limits.ts";
import type { Precondition } from "../session/files.ts";
import type { InProject } from "./env.ts";

const pathOf = (c: Context) => parseInput(FilePath, c.req.param("path"));

function preconditionOf(c: Context): Precondition {
  if (c.req.header("if-none-match")?.trim() === "*") return "absent";
  const header = c.req.header("if-match")?.trim();
  if (header === undefined || header === "*") return header;
  // A proxy that compresses a response weakens its ETag, which still names the same file.
  return header.split(",").map((tag) => tag.trim().replace(/^(?:W\/)?"(.*)"$/, "$1"));
}

const MEDIA_TYPES = new Map(Object.entries(mimes));

/** `.ts` is a video to a table of media types. */
function contentTypeOf(path: string): string {
  if (/\.[cm]?tsx?$/.test(path)) return "text/plain; charset=utf-8";
  return MEDIA_TYPES.get(posix.extname(path).slice(1).toLowerCase()) ?? "application/octet-stream";
}

export const files = new Hono<InProject>()
  .get("/", async (c) => {
    const { full } = parseInput(FilesQuery, c.req.query());
    const list = await c.var.session.listFiles();
    return c.json(full ? list : { files: list.files.map(({ path, size }) => ({ path, size })) });
  })
  .get("/:path{[\\s\\S]+}", async (c) => {
    const path = pathOf(c);
    const { bytes, hash } = await c.var.session.readFile(path);
    return c.body(bytes, 200, { "content-type": contentTypeOf(path), etag: `"${hash}"` });
  })
  .put("/:path{[\\s\\S]+}", async (c) => {
    const path = pathOf(c);
    const bytes = await readCapped(c.req.raw, MAX_FILE_BYTES, "One file");
    const hash = await c.var.session.writeFile(path, bytes, preconditionOf(c));
    return c.json({ path, size: bytes.length }, 200, { etag: `"${hash}"` });
  })
  .delete("/:path{[\\s\\S]+}", async (c) => {
    await c.var.session.deleteFile(pathOf(c), preconditionOf(c));
    return c.body(null, 204);
  });
