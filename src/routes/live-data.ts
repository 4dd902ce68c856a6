import type { Context } from "hono";
import {
  BackupList,
  ConsentBody,
  ConsentQuery,
  DataExport,
  ExportQuery,
  Replaced,
  SerialNumber,
} from "../protocol/hosting.ts";
import { type InProject, liveHostOf } from "./env.ts";
import { confirmed } from "./failures.ts";
import { type Raw, route } from "./route.ts";

const EXPORT: Raw = { mediaType: "application/json", schema: DataExport };

async function download(c: Context<InProject>, format: "1" | "2", backup?: number): Promise<Response> {
  return c.body(await liveHostOf(c).exportFile(format === "2" ? 2 : 1, backup), 200, {
    "content-type": "application/json",
    "content-disposition": `attachment; filename="${backup ? `backup-${backup}` : "data"}.json"`,
  });
}

/** The live app's data as a whole, and its backups. */
export const liveData = [
  route(
    "GET /v1/projects/{id}/live/data",
    { id: "exportData", summary: "Export the live app's data", query: ExportQuery, reply: EXPORT },
    (c, { query }) => download(c, query.format),
  ),
  route(
    "PUT /v1/projects/{id}/live/data",
    {
      id: "importData",
      summary: "Replace the live app's rows with an export",
      query: ConsentQuery,
      body: { mediaType: "application/json" },
      reply: Replaced,
    },
    async (c, { query }) => {
      const consent = { ask: query.ask === "true", confirm: query.confirm.split(",") };
      return confirmed(await liveHostOf(c).importFile(c.req.raw.body ?? new Blob().stream(), consent));
    },
  ),
  route(
    "GET /v1/projects/{id}/live/backups",
    { id: "listBackups", summary: "List the backups", reply: BackupList },
    (c) => liveHostOf(c).backups(),
  ),
  route(
    "GET /v1/projects/{id}/live/backups/{backup}",
    {
      id: "exportBackup",
      summary: "Export a backup",
      params: { backup: SerialNumber },
      query: ExportQuery,
      reply: EXPORT,
    },
    (c, { params, query }) => download(c, query.format, params.backup),
  ),
  route(
    "DELETE /v1/projects/{id}/live/backups/{backup}",
    { id: "deleteBackup", summary: "Delete a backup", params: { backup: SerialNumber } },
    (c, { params }) => liveHostOf(c).deleteBackup(params.backup),
  ),
  route(
    "POST /v1/projects/{id}/live/backups/{backup}/restore",
    {
      id: "restoreBackup",
      summary: "Restore a backup",
      params: { backup: SerialNumber },
      body: ConsentBody,
      reply: Replaced,
    },
    async (c, { params, body }) => confirmed(await c.var.session.restoreBackup(params.backup, body)),
  ),
];
