import type { Context } from "hono";
import * as z from "zod";
import { readCapped } from "../http/streams.ts";
import { requireWebSocket } from "../http/web-socket.ts";
import { IdempotencyKey } from "../protocol/app-runs.ts";
import { CsvChoices, CsvExportQuery, CsvImported, CsvImportQuery, CsvPreview } from "../protocol/csv.ts";
import {
  AppKind,
  LogsQuery,
  RowBody,
  RowEdit,
  RowsQuery,
  ShownRow,
  StoredLogEntry,
  TableInfo,
  TablePage,
} from "../protocol/data.ts";
import { ApiError } from "../protocol/errors.ts";
import { MAX_CSV_BYTES } from "../protocol/limits.ts";
import { CALLER_HEADER } from "../protocol/objects.ts";
import { hostOf, type InProject } from "./env.ts";
import { type Raw, route } from "./route.ts";
import { noteVisit } from "./visits.ts";

const LOG_ENTRIES = 500;
const CSV: Raw = { mediaType: "text/csv" };
const KEYED = { "Idempotency-Key": IdempotencyKey };

const csvIn = (c: Context<InProject>) => readCapped(c.req.raw, MAX_CSV_BYTES, "A CSV file");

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
      summary: "A page of rows, newest first or as asked",
      query: RowsQuery,
      params: { app: AppKind },
      reply: TablePage,
    },
    (c, { params, query }) => hostOf(c, params).browse(params.table, query),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/tables/{table}",
    {
      id: "addRow",
      summary: "Add a row",
      params: { app: AppKind },
      headers: KEYED,
      body: RowBody,
      status: 201,
      reply: ShownRow,
    },
    (c, { params, headers, body }) => hostOf(c, params).addRow(params.table, body.values, headers["Idempotency-Key"]),
  ),
  route(
    "PATCH /v1/projects/{id}/apps/{app}/tables/{table}/{row}",
    { id: "changeRow", summary: "Change a row", params: { app: AppKind }, body: RowEdit },
    (c, { params, body }) => hostOf(c, params).changeRow(params.table, params.row, body),
  ),
  route(
    "DELETE /v1/projects/{id}/apps/{app}/tables/{table}/{row}",
    { id: "deleteRow", summary: "Delete a row", params: { app: AppKind } },
    (c, { params }) => hostOf(c, params).changeRow(params.table, params.row, null),
  ),
  route(
    "GET /v1/projects/{id}/apps/{app}/csv/{table}",
    {
      id: "exportCsv",
      summary: "The rows that match, as CSV",
      params: { app: AppKind },
      query: CsvExportQuery,
      reply: CSV,
    },
    async (c, { params, query }) =>
      c.body(await hostOf(c, params).exportCsv(params.table, query), 200, {
        "content-type": "text/csv; charset=utf-8",
        // The table exists, so its name holds only letters, digits and _.
        "content-disposition": `attachment; filename="${params.table}.csv"`,
      }),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/csv/{table}/preview",
    {
      id: "previewCsv",
      summary: "What importing a CSV file would do",
      params: { app: AppKind },
      query: CsvChoices,
      body: CSV,
      reply: CsvPreview,
    },
    async (c, { params, query }) => hostOf(c, params).previewCsv(params.table, await csvIn(c), query),
  ),
  route(
    "POST /v1/projects/{id}/apps/{app}/csv/{table}",
    {
      id: "importCsv",
      summary: "Add every row of a CSV file, or none",
      params: { app: AppKind },
      query: CsvImportQuery,
      headers: KEYED,
      body: CSV,
      reply: CsvImported,
    },
    async (c, { params, query, headers }) =>
      hostOf(c, params).importCsv(params.table, await csvIn(c), query, headers["Idempotency-Key"]),
  ),
];
