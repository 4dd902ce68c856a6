import { type Context, Hono } from "hono";
import { readJson } from "../protocol/body.ts";
import { AppKind, LogsQuery, RowBody, RowsQuery } from "../protocol/data.ts";
import { parseInput } from "../protocol/errors.ts";
import { appHostName } from "../protocol/objects.ts";
import type { InProject } from "./env.ts";

const LOG_ENTRIES = 500;

const hostOf = (c: Context<InProject>) =>
  c.env.APP_HOSTS.getByName(appHostName(c.req.param("id") ?? "", parseInput(AppKind, c.req.param("app"))));

/** The rows and the log of a project's Preview, or of its live app. */
export const appData = new Hono<InProject>()
  .get("/logs", async (c) => {
    const { after } = parseInput(LogsQuery, c.req.query());
    return c.json({ entries: await hostOf(c).logs(after, LOG_ENTRIES) });
  })
  .get("/tables", async (c) => c.json({ tables: await hostOf(c).describeTables() }))
  .get("/tables/:table", async (c) => {
    const { cursor, limit } = parseInput(RowsQuery, c.req.query());
    const { page, continueCursor } = await hostOf(c).rows(c.req.param("table"), cursor || null, limit);
    return c.json({ rows: page, next: continueCursor });
  })
  .patch("/tables/:table/:row", async (c) => {
    await hostOf(c).changeRow(c.req.param("table"), c.req.param("row"), (await readJson(c, RowBody)).values);
    return c.body(null, 204);
  })
  .delete("/tables/:table/:row", async (c) => {
    await hostOf(c).changeRow(c.req.param("table"), c.req.param("row"), null);
    return c.body(null, 204);
  });
