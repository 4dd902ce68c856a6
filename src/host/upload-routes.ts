import { Hono } from "hono";
import { randomId } from "../protocol/digest.ts";
import { ApiError } from "../protocol/errors.ts";
import { formatMegabytes } from "../protocol/limits.ts";
import { readCapped } from "../protocol/streams.ts";
import { putBlob, readBlob } from "../storage/blobs.ts";
import { type AppContext, baseOf, type InApp } from "./context.ts";
import { hold, letGo } from "./holds.ts";
import { identify } from "./identity.ts";
import { IMMUTABLE, UNTRUSTED } from "./responses.ts";

const MAX_UPLOAD_BYTES = 5 * 1024 * 1024;
const MAX_TOTAL_BYTES = 100 * 1024 * 1024;
const BLOCKED_TYPE =
  /html|javascript|ecmascript|x-(?:msdownload|msdos-program|executable|elf|mach-binary|sh$)|portable-executable/;
const KEY = "/:key{(?:public|private)/[0-9a-f]+}";

/** As in Lakebed's local development, a Preview's guest may use storage too. */
async function requireUser(c: AppContext): Promise<void> {
  const identity = await identify(c);
  if (identity?.kind === "account" || (identity && c.env.app.isPreview)) return;
  throw new ApiError("unauthorized", "Sign in to use this app's storage");
}

/** `/storage`. An upload's body is the file itself. */
export const uploadRoutes = new Hono<InApp>()
  .post("/", async (c) => {
    await requireUser(c);
    const type = c.req.header("content-type")?.split(";")[0]?.trim().toLowerCase() || "application/octet-stream";
    if (BLOCKED_TYPE.test(type))
      throw new ApiError("blocked_type", `Pages, scripts and programs cannot be uploaded (${type})`);
    const bytes = await readCapped(c.req.raw, MAX_UPLOAD_BYTES, "One upload");
    const key = `${c.req.query("public") === "true" ? "public" : "private"}/${randomId(16)}`;
    await c.env.app.sql.transaction(async (transaction) => {
      const used = await transaction.get<{ bytes: number }>("SELECT total(size) AS bytes FROM uploads");
      if ((used?.bytes ?? 0) + bytes.length > MAX_TOTAL_BYTES)
        throw new ApiError("too_large", `An app's uploads hold at most ${formatMegabytes(MAX_TOTAL_BYTES)}`);
      const hash = await putBlob(transaction, bytes);
      await hold(transaction, `upload:${key}`, hash);
      await transaction.run("INSERT INTO uploads VALUES (?, ?, ?, ?)", key, hash, bytes.length, type);
    });
    return c.json({ key, url: `${baseOf(c)}storage/${key}`, size: bytes.length }, 200, UNTRUSTED);
  })
  .get(KEY, async (c) => {
    const key = c.req.param("key");
    const isPublic = key.startsWith("public/");
    if (!isPublic) await requireUser(c);
    const { sql } = c.env.app;
    const found = await sql.get<{ hash: string; type: string }>("SELECT hash, type FROM uploads WHERE key = ?", key);
    if (!found) throw new ApiError("not_found", "There is no such upload");
    const headers = { ...UNTRUSTED, "content-type": found.type, "cache-control": isPublic ? IMMUTABLE : "no-store" };
    return c.body(await readBlob(sql, found.hash), 200, headers);
  })
  .delete(KEY, async (c) => {
    await requireUser(c);
    const key = c.req.param("key");
    await c.env.app.sql.transaction(async (transaction) => {
      await transaction.run("DELETE FROM uploads WHERE key = ?", key);
      await letGo(transaction, `upload:${key}`);
    });
    return c.body(null, 204, UNTRUSTED);
  });
