import type { MiddlewareHandler } from "hono";
import { requireWebSocket } from "../http/web-socket.ts";
import { clip, slugOf } from "../lib/words.ts";
import {
  AllowedHostsBody,
  DuplicateBody,
  ProjectDetail,
  ProjectId,
  RenameProjectBody,
  TargetBody,
} from "../protocol/api.ts";
import { noSuchProject } from "../protocol/errors.ts";
import { EventsQuery } from "../protocol/events.ts";
import { LakebedState } from "../protocol/lakebed.ts";
import { CALLER_HEADER } from "../protocol/objects.ts";
import { held, type InProject, ownerOnly } from "./env.ts";
import { createProject } from "./projects.ts";
import { route, ZIP } from "./route.ts";
import { noteVisit } from "./visits.ts";

/** Stands before every route under /v1/projects/{id}. */
export const requireMember: MiddlewareHandler<InProject> = async (c, next) => {
  const id = c.req.param("id") ?? "";
  if (!/^[0-9a-f]{20}$/.test(id)) throw noSuchProject();
  const session = c.env.SESSIONS.getByName(id);
  c.set("role", await session.admit(c.var.caller.id, new URL(c.req.url).origin));
  c.set("session", session);
  c.set("stubs", []);
  await next();
  for (const stub of c.var.stubs) stub[Symbol.dispose]();
};

export const project = [
  route(
    "GET /v1/projects/{id}",
    { id: "getProject", summary: "The project's state, the caller's role and their Preview URL", reply: ProjectDetail },
    async (c) => {
      const detail = await c.var.session.detail(c.var.caller);
      await noteVisit(c);
      return detail;
    },
  ),
  route(
    "PATCH /v1/projects/{id}",
    { id: "renameProject", summary: "Rename the project", guard: ownerOnly, body: RenameProjectBody },
    (c, { body }) => c.var.session.rename(body.name),
  ),
  route(
    "DELETE /v1/projects/{id}",
    { id: "deleteProject", summary: "Delete the project, with its live app and all that they store", guard: ownerOnly },
    (c) => c.var.session.destroy(),
  ),
  route(
    "POST /v1/projects/{id}/duplicate",
    {
      id: "duplicateProject",
      summary: "Copy the files to a new project",
      body: DuplicateBody,
      status: 201,
      reply: ProjectId,
    },
    async (c, { body }) => {
      const { name, target, allowedHosts } = await c.var.session.state();
      const fields = { name: body.name ?? `${clip(name, 90)} (copy)`, target, allowedHosts };
      const original = await held(c, c.var.session.original());
      return { id: await createProject(c, fields, { kind: "copy", original }) };
    },
  ),
  route("GET /v1/projects/{id}/export", { id: "exportProject", summary: "The files as a zip", reply: ZIP }, async (c) =>
    c.body(await c.var.session.exportZip(), 200, {
      "content-type": "application/zip",
      "content-disposition": `attachment; filename="${slugOf((await c.var.session.state()).name)}.zip"`,
    }),
  ),
  route(
    "GET /v1/projects/{id}/events",
    {
      id: "watchProject",
      summary: "A WebSocket of changes",
      guard: (c) => requireWebSocket(c.req.raw),
      query: EventsQuery,
      status: 101,
    },
    async (c, { query }) => {
      await held(c, c.var.session.chats()).find(query.chat);
      const headers = { upgrade: "websocket", [CALLER_HEADER]: JSON.stringify(c.var.caller) };
      const response = await c.var.session.fetch(c.req.url, { headers });
      await noteVisit(c);
      return response;
    },
  ),
  route(
    "GET /v1/projects/{id}/lakebed",
    {
      id: "getLakebedDeploy",
      summary: "The app on Lakebed, with its claim link",
      guard: ownerOnly,
      reply: LakebedState,
    },
    (c) => c.var.session.lakebed(),
  ),
  route(
    "PUT /v1/projects/{id}/target",
    { id: "setTarget", summary: "Choose where deploys go", body: TargetBody },
    (c, { body }) => c.var.session.setTarget(body.target),
  ),
  route(
    "PUT /v1/projects/{id}/allowed-hosts",
    { id: "setAllowedHosts", summary: "Set the hosts that the app's server may call", body: AllowedHostsBody },
    (c, { body }) => c.var.session.setAllowedHosts(body.hosts),
  ),
  route(
    "POST /v1/projects/{id}/preview/reset",
    { id: "resetPreview", summary: "Delete Preview's rows, and run seed" },
    (c) => c.var.session.resetPreview(),
  ),
];
