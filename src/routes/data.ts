import type { Context } from "hono";
import * as z from "zod";
import { requireWebSocket } from "../http/web-socket.ts";
import { AppKind, LogsQuery, RowBody, RowsQuery, StoredLogEntry, TableInfo, TablePage } from "../protocol/data.ts";
import { ApiError } from "../protocol/errors.ts";
import { appHostName, CALLER_HEADER } from "../protocol/objects.ts";
import type { InProject } from "./env.ts";
import { route } from "./route.ts";
import { noteVisit } from "./visits.ts";

const LOG_ENTRIES = 500;

const hostOf = (c: Context<InProject>, { id, app }: { id: string; app: AppKind }) =>
  c.env.APP_HOSTS.getByName(appHostName(id, app));

/** The rows and the log of a project's Preview, or of its live app. */
export const appData = [
  route(
    "GET /v1/projects/{id}/apps/{app}/logs",
    {
      id: "getLogs",
      summary: "The log of the app `preview` or `live`",
      query: LogsQuery,
      params: { app: AppKind },
      reply: z.object({ entries: z.array(StoredLogEntry) }),
    },
    async (c, { params, query }) => ({ entries: await hostOf(c, params).logs(query.after, LOG_ENTRIES) }),
  ),
  route(
    "GET /v1/projects/{id}/apps/{app}/events",
    {
      id: "watchApp",
      summary: "A WebSocket that says when its rows or its log have changed",
      guard: (c) => requireWebSocket(c.req.raw),
      params: { app: AppKind },
      status: 101,
    },
    async (c, { params }) => {
      const headers = { upgrade: "websocket", [CALLER_HEADER]: JSON.stringify(c.var.caller) };
      const response = await hostOf(c, params).fetch(c.req.url, { headers });
      if (!response.webSocket) throw new ApiError("not_found", "This app has not been built or deployed yet");
      await noteVisit(c);
      return response;
    },
  ),
  route(
    "GET /v1/projects/{id}/apps/{app}/tables",
    {
      id: "listTables",
      summary: "Its tables, fields and numbers of rows",
      params: { app: AppKind },
      reply: z.object({ tables: z.array(TableInfo) }),
    },
    async (c, { params }) => ({ tables: await hostOf(c, params).describeTables() }),
  ),
  route(
    "GET /v1/projects/{id}/apps/{app}/tables/{table}",
    {
      id: "listRows",
      summary: "A page of rows, newest first",
      query: RowsQuery,
      params: { app: AppKind },
      reply: TablePage,
    },
    async (c, { params, query }) => {
      const host = hostOf(c, params);
      const { page, continueCursor } = await host.rows(params.table, query.cursor || null, query.limit);
      const newer = query.cursor && page[0] ? await host.countNewer(params.table, page[0]) : undefined;
      return { rows: page, next: continueCursor, newer };
    },
  ),
  route(
    "PATCH /v1/projects/{id}/apps/{app}/tables/{table}/{row}",
    { id: "changeRow", summary: "Change a row", params: { app: AppKind }, body: RowBody },
    (c, { params, body }) => hostOf(c, params).changeRow(params.table, params.row, body.values),
  ),
  route(
    "DELETE /v1/projects/{id}/apps/{app}/tables/{table}/{row}",
    { id: "deleteRow", summary: "Delete a row", params: { app: AppKind } },
    (c, { params }) => hostOf(c, params).changeRow(params.table, params.row, null),
  ),
];
