import { Hono } from "hono";
import { randomId } from "../lib/digest.ts";
import { ApiError } from "../protocol/errors.ts";
import { MAX_UPLOAD_BYTES } from "../protocol/limits.ts";
import { changeOfUpload } from "../services/uploads.ts";
import { streamBlob } from "../storage/blob-stream.ts";
import { baseOf, type InApp } from "./context.ts";
import { identify, visitOf } from "./identity.ts";
import { IMMUTABLE, UNTRUSTED } from "./responses.ts";
import { admitUpload, checkDelete, checkGuestShare, checkRead, hasRule, requireUploader } from "./upload-access.ts";
import { addUpload, checkUploadType, deleteUpload, describeUpload, findUpload, UPLOAD_KEY } from "./uploads.ts";

const KEY = `/:key{${UPLOAD_KEY}}`;

/** `/storage`. An upload's body is the file itself. */
export const uploadRoutes = new Hono<InApp>()
  .post("/", async (c) => {
    const { app } = c.env;
    const visit = await visitOf(c);
    const who = requireUploader(app, visit?.identity ?? null);
    const type = c.req.header("content-type")?.split(";")[0]?.trim().toLowerCase() || "application/octet-stream";
    checkUploadType(type);
    const isPublic = c.req.query("public") === "true";
    const key = `${isPublic ? "public" : "private"}/${randomId(16)}`;
    const isRuled = hasRule(app, "canUpload");
    const admitted = isRuled && (await admitUpload(app, who, { type, isPublic }, c.req.header("content-length")));
    return app.bodies.read(c.req.raw, MAX_UPLOAD_BYTES, "One upload", async (bytes) => {
      if (isRuled && bytes.length !== admitted)
        throw new ApiError("bad_request", "This upload is not as long as its Content-Length header says");
      // The sender decides how long a body takes.
      if (visit && !(await app.accounts.current(visit)))
        throw new ApiError("unauthorized", "This session ended during the upload. Sign in again");
      await app.data.changeUploads(async (transaction, space) => {
        // Others may have been let in since.
        if (isRuled) await checkGuestShare(transaction, space, who, bytes.length);
        await addUpload(transaction, space, { key, type, uploader: who.userId }, bytes);
      });
      return c.json({ key, url: `${baseOf(c)}storage/${key}`, size: bytes.length }, 200, UNTRUSTED);
    });
  })
  .get(KEY, async (c) => {
    const { app } = c.env;
    const key = c.req.param("key");
    const isPublic = key.startsWith("public/");
    const file = await describeUpload(app.store, key);
    if (!isPublic) await checkRead(app, await identify(c), file);
    // It may have been deleted while the rule ran.
    const { sql, space } = app.store;
    const found = file && (await findUpload(sql, space, key));
    if (!found) throw new ApiError("not_found", "There is no such upload");
    const headers = { ...UNTRUSTED, "content-type": found.type, "cache-control": isPublic ? IMMUTABLE : "no-store" };
    return c.body(await streamBlob(sql, found.hash), 200, headers);
  })
  .delete(KEY, async (c) => {
    const { app } = c.env;
    const key = c.req.param("key");
    const file = await describeUpload(app.store, key);
    await checkDelete(app, await identify(c), file);
    if (file) {
      await app.data.changeUploads((transaction, space) => deleteUpload(transaction, space, key));
      app.sockets.watches.invalidate([changeOfUpload(key)]);
    }
    return c.body(null, 204, UNTRUSTED);
  });
