import type { Context } from "hono";
import * as z from "zod";
import {
  BookmarkBody,
  FileDiffs,
  NameVersionBody,
  PreviewVersionBody,
  RestoreBody,
  UndoEffects,
  Version,
  VersionDiffQuery,
} from "../protocol/versions.ts";
import { held, type InProject } from "./env.ts";
import { route } from "./route.ts";
import { noteVisit } from "./visits.ts";

const historyOf = (c: Context<InProject>) => held(c, c.var.session.history());

export const versions = [
  route(
    "GET /v1/projects/{id}/versions",
    { id: "listVersions", summary: "List the versions, newest first", reply: z.object({ versions: z.array(Version) }) },
    async (c) => ({ versions: await historyOf(c).list() }),
  ),
  route(
    "POST /v1/projects/{id}/versions",
    { id: "createVersion", summary: "Make a version now", body: NameVersionBody, status: 201, reply: Version },
    (c, { body }) => historyOf(c).save(body.name),
  ),
  route(
    "GET /v1/projects/{id}/versions/undone",
    {
      id: "listUndoneRuns",
      summary: "The runs whose changes a restore has taken back",
      reply: z.object({ runIds: z.array(z.string()) }),
    },
    async (c) => ({ runIds: await historyOf(c).undoneRuns() }),
  ),
  route(
    "PATCH /v1/projects/{id}/versions/{version}",
    { id: "nameVersion", summary: "Name a version", body: BookmarkBody, reply: Version },
    (c, { params, body }) => historyOf(c).bookmark(params.version, body.name, body.currentData),
  ),
  route(
    "GET /v1/projects/{id}/versions/{version}/diff",
    { id: "getVersionDiff", summary: "What a version changed", query: VersionDiffQuery, reply: FileDiffs },
    async (c, { params, query }) => ({ files: await historyOf(c).diff(params.version, query) }),
  ),
  route(
    "GET /v1/projects/{id}/versions/{version}/undo",
    { id: "getUndoEffects", summary: "What restoring it with keepEdits would keep and lose", reply: UndoEffects },
    (c, { params }) => historyOf(c).undoEffects(params.version),
  ),
  route(
    "POST /v1/projects/{id}/versions/{version}/preview",
    {
      id: "previewVersion",
      summary: "Run a version on a copy of the data",
      body: PreviewVersionBody,
      reply: z.object({ previewUrl: z.string() }),
    },
    async (c, { params, body }) => {
      const previewUrl = await historyOf(c).preview(c.var.caller, params.version, body.data);
      await noteVisit(c);
      return { previewUrl };
    },
  ),
  route(
    "POST /v1/projects/{id}/versions/{version}/restore",
    {
      id: "restoreVersion",
      summary: "Restore a version, as a new one",
      body: RestoreBody,
      status: 201,
      reply: Version,
    },
    (c, { params, body }) => historyOf(c).restore(params.version, body),
  ),
];
