import { type Context, Hono } from "hono";
import { readJson } from "../http/body.ts";
import { requireWebSocket } from "../http/web-socket.ts";
import { AppKind, LogsQuery, RowBody, RowsQuery, type TablePage } from "../protocol/data.ts";
import { ApiError, parseInput } from "../protocol/errors.ts";
import { appHostName, CALLER_HEADER } from "../protocol/objects.ts";
import type { InProject } from "./env.ts";
import { noteVisit } from "./visits.ts";

const LOG_ENTRIES = 500;

const hostOf = (c: Context<InProject>) =>
  c.env.APP_HOSTS.getByName(appHostName(c.req.param("id") ?? "", parseInput(AppKind, c.req.param("app"))));

/** The rows and the log of a project's Preview, or of its live app. */
export const appData = new Hono<InProject>()
  .get("/events", async (c) => {
    requireWebSocket(c.req.raw);
    const headers = { upgrade: "websocket", [CALLER_HEADER]: JSON.stringify(c.var.caller) };
    const response = await hostOf(c).fetch(c.req.url, { headers });
    if (!response.webSocket) throw new ApiError("not_found", "This app has not been built or deployed yet");
    await noteVisit(c);
    return response;
  })
  .get("/logs", async (c) => {
    const { after } = parseInput(LogsQuery, c.req.query());
    return c.json({ entries: await hostOf(c).logs(after, LOG_ENTRIES) });
  })
  .get("/tables", async (c) => c.json({ tables: await hostOf(c).describeTables() }))
  .get("/tables/:table", async (c) => {
    const { cursor, limit } = parseInput(RowsQuery, c.req.query());
    const table = c.req.param("table");
    const { page, continueCursor } = await hostOf(c).rows(table, cursor || null, limit);
    const newer = cursor && page[0] ? await hostOf(c).countNewer(table, page[0]) : undefined;
    return c.json({ rows: page, next: continueCursor, newer } satisfies TablePage);
  })
  .patch("/tables/:table/:row", async (c) => {
    await hostOf(c).changeRow(c.req.param("table"), c.req.param("row"), (await readJson(c, RowBody)).values);
    return c.body(null, 204);
  })
  .delete("/tables/:table/:row", async (c) => {
    await hostOf(c).changeRow(c.req.param("table"), c.req.param("row"), null);
    return c.body(null, 204);
  });
