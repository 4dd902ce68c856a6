import { Hono } from "hono";
import { AllowedHostsBody, DeployBody, ExecBody, TargetBody } from "../protocol/api.ts";
import { readJson } from "../protocol/body.ts";
import { MAIN_CHAT } from "../protocol/chat.ts";
import { ApiError } from "../protocol/errors.ts";
import { chats } from "./chats.ts";
import type { InProject } from "./env.ts";
import { files } from "./files.ts";
import { live, secrets } from "./hosting.ts";
import { versions } from "./versions.ts";

/** Everything under /v1/projects/:id. The first middleware admits members alone. */
export const project = new Hono<InProject>()
  .use(async (c, next) => {
    const id = c.req.param("id") ?? "";
    if (!/^[0-9a-f]{20}$/.test(id)) throw new ApiError("not_found", "There is no such project");
    const session = c.env.SESSIONS.getByName(id);
    await session.admit(c.var.accountId, new URL(c.req.url).origin);
    c.set("session", session);
    await next();
  })
  .get("/", async (c) => c.json(await c.var.session.detail(c.var.accountId)))
  .get("/events", async (c) => {
    if (c.req.header("upgrade")?.toLowerCase() !== "websocket") {
      throw new ApiError("bad_request", "This route is a WebSocket");
    }
    await c.var.session.chats().find(c.req.query("chat") ?? MAIN_CHAT);
    return c.var.session.fetch(c.req.raw);
  })
  .post("/exec", async (c) => {
    const { command } = await readJson(c, ExecBody);
    return c.json(await c.var.session.exec(c.var.accountId, command));
  })
  .post("/commands/build", async (c) => c.json(await c.var.session.build()))
  .post("/commands/deploy", async (c) => c.json(await c.var.session.deploy(await readJson(c, DeployBody))))
  .get("/lakebed", async (c) => c.json(await c.var.session.lakebed(c.var.accountId)))
  .put("/target", async (c) => {
    await c.var.session.setTarget((await readJson(c, TargetBody)).target);
    return c.body(null, 204);
  })
  .put("/allowed-hosts", async (c) => {
    await c.var.session.setAllowedHosts((await readJson(c, AllowedHostsBody)).hosts);
    return c.body(null, 204);
  })
  .post("/preview/reset", async (c) => {
    await c.var.session.resetPreview();
    return c.body(null, 204);
  })
  .route("/secrets", secrets)
  .route("/live", live)
  .route("/files", files)
  .route("/versions", versions)
  .route("/", chats);
