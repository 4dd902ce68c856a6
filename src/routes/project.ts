import { Hono } from "hono";
import { readJson } from "../http/body.ts";
import { requireWebSocket } from "../http/web-socket.ts";
import { clip, slugOf } from "../lib/words.ts";
import {
  AllowedHostsBody,
  DeployBody,
  DuplicateBody,
  EventsQuery,
  MoveBody,
  RenameProjectBody,
  TargetBody,
} from "../protocol/api.ts";
import { noSuchProject, parseInput } from "../protocol/errors.ts";
import { CALLER_HEADER } from "../protocol/objects.ts";
import { chats } from "./chats.ts";
import { appData } from "./data.ts";
import { held, type InProject, ownerOnly } from "./env.ts";
import { exec } from "./exec.ts";
import { files } from "./files.ts";
import { git } from "./git.ts";
import { live, secrets } from "./hosting.ts";
import { members } from "./members.ts";
import { createProject } from "./projects.ts";
import { versions } from "./versions.ts";
import { noteVisit } from "./visits.ts";

/** Everything under /v1/projects/:id. The first middleware admits members alone. */
export const project = new Hono<InProject>()
  .use(async (c, next) => {
    const id = c.req.param("id") ?? "";
    if (!/^[0-9a-f]{20}$/.test(id)) throw noSuchProject();
    const session = c.env.SESSIONS.getByName(id);
    c.set("role", await session.admit(c.var.caller.id, new URL(c.req.url).origin));
    c.set("session", session);
    c.set("stubs", []);
    await next();
    for (const stub of c.var.stubs) stub[Symbol.dispose]();
  })
  .get("/", async (c) => {
    const detail = await c.var.session.detail(c.var.caller);
    await noteVisit(c);
    return c.json(detail);
  })
  .patch("/", ownerOnly, async (c) => {
    await c.var.session.rename((await readJson(c, RenameProjectBody)).name);
    return c.body(null, 204);
  })
  .delete("/", ownerOnly, async (c) => {
    await c.var.session.destroy();
    return c.body(null, 204);
  })
  .post("/duplicate", async (c) => {
    const { name: given } = await readJson(c, DuplicateBody);
    const { name, target, allowedHosts } = await c.var.session.state();
    const fields = { name: given ?? `${clip(name, 90)} (copy)`, target, allowedHosts };
    const original = await held(c, c.var.session.original());
    return c.json({ id: await createProject(c, fields, { kind: "copy", original }) }, 201);
  })
  .get("/export", async (c) =>
    c.body(await c.var.session.exportZip(), 200, {
      "content-type": "application/zip",
      "content-disposition": `attachment; filename="${slugOf((await c.var.session.state()).name)}.zip"`,
    }),
  )
  .get("/events", async (c) => {
    requireWebSocket(c.req.raw);
    await held(c, c.var.session.chats()).find(parseInput(EventsQuery, c.req.query()).chat);
    const headers = { upgrade: "websocket", [CALLER_HEADER]: JSON.stringify(c.var.caller) };
    const response = await c.var.session.fetch(c.req.url, { headers });
    await noteVisit(c);
    return response;
  })
  .route("/exec", exec)
  .post("/commands/build", async (c) => c.json(await c.var.session.build()))
  .post("/moves", async (c) => {
    const { from, to } = await readJson(c, MoveBody);
    await c.var.session.moveFile(from, to);
    return c.body(null, 204);
  })
  .post("/commands/lint", async (c) => c.json(await c.var.session.lint()))
  .post("/commands/deploy", async (c) =>
    c.json(await c.var.session.deploy(c.var.caller.id, await readJson(c, DeployBody))),
  )
  .get("/lakebed", ownerOnly, async (c) => c.json(await c.var.session.lakebed()))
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
  .route("/apps/:app", appData)
  .route("/secrets", secrets)
  .route("/live", live)
  .route("/files", files)
  .route("/versions", versions)
  .route("/git", git)
  .route("/", members)
  .route("/", chats);
