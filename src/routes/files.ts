import { posix } from "node:path";
import { mimes } from "mrmime";
import * as z from "zod";
import { readCapped } from "../http/streams.ts";
import { FileList, FilePath, FileSize, FilesQuery, MoveBody } from "../protocol/api.ts";
import { MAX_FILE_BYTES } from "../protocol/limits.ts";
import type { Precondition } from "../session/files.ts";
import { BYTES, route } from "./route.ts";

const Condition = z.string().trim().optional();
const CONDITIONS = { "If-Match": Condition, "If-None-Match": Condition };

function preconditionOf(headers: Partial<Record<keyof typeof CONDITIONS, string>>): Precondition {
  if (headers["If-None-Match"] === "*") return "absent";
  const header = headers["If-Match"];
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

export const files = [
  route(
    "GET /v1/projects/{id}/files",
    {
      id: "listFiles",
      summary: "List the files. With `full`, also their hashes and the empty folders",
      query: FilesQuery,
      reply: z.union([FileList, z.object({ files: z.array(FileSize) })]),
    },
    async (c, { query }) => {
      const list = await c.var.session.listFiles();
      return query.full ? list : { files: list.files.map(({ path, size }) => ({ path, size })) };
    },
  ),
  route(
    "GET /v1/projects/{id}/files/{path}",
    { id: "readFile", summary: "A file's bytes, with an ETag", params: { path: FilePath }, reply: BYTES },
    async (c, { params }) => {
      const { bytes, hash } = await c.var.session.readFile(params.path);
      return c.body(bytes, 200, { "content-type": contentTypeOf(params.path), etag: `"${hash}"` });
    },
  ),
  route(
    "PUT /v1/projects/{id}/files/{path}",
    {
      id: "writeFile",
      summary: "Write a file",
      params: { path: FilePath },
      body: BYTES,
      headers: CONDITIONS,
      reply: FileSize,
    },
    async (c, { params, headers }) => {
      const bytes = await readCapped(c.req.raw, MAX_FILE_BYTES, "One file");
      const hash = await c.var.session.writeFile(params.path, bytes, preconditionOf(headers));
      c.header("etag", `"${hash}"`);
      return { path: params.path, size: bytes.length };
    },
  ),
  route(
    "DELETE /v1/projects/{id}/files/{path}",
    { id: "deleteFile", summary: "Delete a file or a folder", params: { path: FilePath }, headers: CONDITIONS },
    (c, { params, headers }) => c.var.session.deleteFile(params.path, preconditionOf(headers)),
  ),
  route(
    "POST /v1/projects/{id}/moves",
    { id: "moveFile", summary: "Rename a file or a folder", body: MoveBody },
    (c, { body }) => c.var.session.moveFile(body.from, body.to),
  ),
];
