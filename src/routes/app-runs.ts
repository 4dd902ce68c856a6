import { Hono } from "hono";
import { noSuchRun } from "../agent/records/runs.ts";
import { readJson } from "../http/body.ts";
import { randomId, sha256Hex } from "../lib/digest.ts";
import { AppBody, type AppRunIds, type AppRunPage, AppRunsQuery, IdempotencyKey } from "../protocol/app-runs.ts";
import { parseInput } from "../protocol/errors.ts";
import { modelKeyOf } from "./chats.ts";
import { accountOf, type SignedIn } from "./env.ts";
import { findStarter, newProjectFields } from "./projects.ts";

/** /v1/apps: one request, one deployed app. */
export const appRuns = new Hono<SignedIn>()
  .post("/", async (c) => {
    const { caller } = c.var;
    const body = await readJson(c, AppBody);
    // The key names the project. So racing requests meet in one Session, and no table of keys is needed.
    const key = parseInput(IdempotencyKey, c.req.header("idempotency-key")) ?? randomId(16);
    const projectId = sha256Hex(`${caller.id}\0${key}`).slice(0, 20);
    const { title, files } = await findStarter();
    const given = { id: projectId, name: body.name ?? title, target: body.target ?? c.var.settings.DEPLOY_TARGET };
    const request = { caller, body, digest: sha256Hex(JSON.stringify(body)), modelKey: modelKeyOf(c) };
    const runId = await c.env.SESSIONS.getByName(projectId).startApp(newProjectFields(c, given), files, request);
    return c.json({ runId, projectId } satisfies AppRunIds, 202, { location: `/v1/apps/${runId}` });
  })
  .get("/", async (c) => {
    const { ids, next } = await accountOf(c).appRunProjects(parseInput(AppRunsQuery, c.req.query()).before);
    const found = await Promise.all(ids.map((id) => c.env.SESSIONS.getByName(id).appRun(c.var.caller.id)));
    return c.json({ runs: found.filter((run) => run !== undefined), next } satisfies AppRunPage);
  })
  .get("/:runId", async (c) => {
    const runId = c.req.param("runId");
    const projectId = /^[0-9a-f]{20}(?=-)/.exec(runId)?.[0];
    const run = projectId && (await c.env.SESSIONS.getByName(projectId).appRun(c.var.caller.id));
    if (!run || run.runId !== runId) throw noSuchRun();
    return c.json(run);
  });
