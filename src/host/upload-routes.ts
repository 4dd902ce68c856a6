import { Hono } from "hono";
import { randomId } from "../lib/digest.ts";
import { APP_OWNER } from "../protocol/app.ts";
import { ApiError } from "../protocol/errors.ts";
import { MAX_UPLOAD_BYTES } from "../protocol/limits.ts";
import { streamBlob } from "../storage/blob-stream.ts";
import { type AppContext, baseOf, type InApp } from "./context.ts";
import { identify } from "./identity.ts";
import { IMMUTABLE, UNTRUSTED } from "./responses.ts";
import { addUpload, checkUploadType, deleteUpload, findUpload, UPLOAD_KEY } from "./uploads.ts";

const KEY = `/:key{${UPLOAD_KEY}}`;

/** Gives the caller's id. As in Lakebed's local development, a Preview's guest may use storage too. */
async function requireUser(c: AppContext): Promise<string> {
  const identity = await identify(c);
  if (identity?.kind === "account" || (identity && c.env.app.isPreview)) return identity.userId;
  throw new ApiError("unauthorized", "Sign in to use this app's storage");
}

/** `/storage`. An upload's body is the file itself. */
export const uploadRoutes = new Hono<InApp>()
  .post("/", async (c) => {
    const uploader = await requireUser(c);
    const type = c.req.header("content-type")?.split(";")[0]?.trim().toLowerCase() || "application/octet-stream";
    checkUploadType(type);
    const key = `${c.req.query("public") === "true" ? "public" : "private"}/${randomId(16)}`;
    const { bodies, data } = c.env.app;
    return bodies.read(c.req.raw, MAX_UPLOAD_BYTES, "One upload", async (bytes) => {
      await data.changeUploads((transaction, space) => addUpload(transaction, space, { key, type, uploader }, bytes));
      return c.json({ key, url: `${baseOf(c)}storage/${key}`, size: bytes.length }, 200, UNTRUSTED);
    });
  })
  .get(KEY, async (c) => {
    const key = c.req.param("key");
    const isPublic = key.startsWith("public/");
    if (!isPublic) await requireUser(c);
    const { sql, space } = c.env.app.store;
    const found = await findUpload(sql, space, key);
    if (!found) throw new ApiError("not_found", "There is no such upload");
    const headers = { ...UNTRUSTED, "content-type": found.type, "cache-control": isPublic ? IMMUTABLE : "no-store" };
    return c.body(await streamBlob(sql, found.hash), 200, headers);
  })
  .delete(KEY, async (c) => {
    const userId = await requireUser(c);
    const key = c.req.param("key");
    await c.env.app.data.changeUploads(async (transaction, space) => {
      const found = await findUpload(transaction, space, key);
      if (found && userId !== found.uploader && userId !== APP_OWNER.userId)
        throw new ApiError("forbidden", "Only the person who uploaded this file, or the app's owner, can delete it");
      await deleteUpload(transaction, space, key);
    });
    return c.body(null, 204, UNTRUSTED);
  });
